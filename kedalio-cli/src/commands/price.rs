//! `kedalio price`: shows, saves and removes the prices of models.

use anyhow::Result;
use kedalio_api::Items;
use kedalio_core::Usd;
use kedalio_core::metering::{LongContext, Price, Rates};

use crate::arguments::Subcommands;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};

const NO_PRICES: &str =
    "You have saved no prices. `kedalio price show MODEL` gives a built-in one.";

#[derive(Debug, clap::Subcommand)]
pub(crate) enum PriceCommand {
    /// Show the prices that you have saved
    List,
    /// Show the price that a model's calls are booked at: yours, or else the built-in one
    Show { model: String },
    /// Save a model's price, in place of any other. Rates are dollars for a million tokens
    Add(Box<NewPrice>),
    /// Remove a price that you have saved
    Remove { model: String },
}

#[derive(Debug, clap::Args)]
pub(crate) struct NewPrice {
    /// The model's name at its provider, such as claude-sonnet-5-6
    model: String,
    /// The rate for input
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed)]
    input: Usd,
    /// The rate for output
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed)]
    output: Usd,
    /// The rate for input read from the cache [default: that for input]
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed)]
    cache_read: Option<Usd>,
    /// The rate for input written to the cache [default: a quarter more than for input]
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed)]
    cache_write: Option<Usd>,
    /// The rate for input written to the one-hour cache [default: twice that for input]
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed)]
    cache_write_1h: Option<Usd>,
    /// A call with more input tokens than this has the long rates
    #[arg(long, value_name = "TOKENS", requires_all = ["long_input", "long_output"])]
    long_above: Option<u64>,
    /// The long rate for input
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed, requires = "long_above")]
    long_input: Option<Usd>,
    /// The long rate for output
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed, requires = "long_above")]
    long_output: Option<Usd>,
    /// The long rate for input read from the cache [default: the long rate for input]
    #[arg(long, value_name = "RATE", value_parser = Usd::from_typed, requires = "long_above")]
    long_cache_read: Option<Usd>,
    /// The fee for one web search [default: 0.01]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed)]
    search: Option<Usd>,
    /// The most tokens that the model reads at once [default: 2000000]
    #[arg(long, value_name = "TOKENS")]
    context_window: Option<u64>,
}

impl From<NewPrice> for Price {
    fn from(new: NewPrice) -> Self {
        let NewPrice { input, output, cache_read, cache_write, cache_write_1h, .. } = new;
        let long = new.long_above.zip(new.long_input.zip(new.long_output));
        Self {
            model: new.model,
            rates: Rates { input, output, cache_read, cache_write, cache_write_1h },
            long_context: long.map(|(above, (input, output))| LongContext {
                above,
                rates: Rates { cache_read: new.long_cache_read, ..Rates::new(input, output) },
            }),
            search: new.search,
            context_window: new.context_window,
        }
    }
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<PriceCommand>,
    format: Format,
) -> Result<()> {
    let client = session.client().await?;
    let path = |model: &str| format!("/prices/{}", url_encode(model));
    let (verb, price): (_, Price) = match args.command.unwrap_or(PriceCommand::List) {
        PriceCommand::List => {
            let saved: Items<Price> = client.get("/prices").await?;
            return format.print(&saved.items, |text, saved| text.each(saved, NO_PRICES, describe));
        }
        PriceCommand::Show { model } => ("", client.get(&path(&model)).await?),
        PriceCommand::Add(new) => ("Saved ", client.post("/prices", &Price::from(*new)).await?),
        PriceCommand::Remove { model } => ("Removed ", client.delete(&path(&model)).await?),
    };
    format.print(&price, |text, price| describe(text.add(verb), price))
}

fn describe(text: &mut Text, price: &Price) {
    text.styled(Tone::Strong, &price.model).line(", for a million tokens:");
    text.field("rates", list_rates(&price.rates));
    if let Some(LongContext { above, rates }) = &price.long_context {
        text.field("long", format_args!("{}, above {above} input tokens", list_rates(rates)));
    }
    text.list("search", price.search.map(|fee| format!("${fee} each")));
    text.list("window", price.context_window.map(|tokens| format!("{tokens} tokens")));
}

fn list_rates(rates: &Rates) -> String {
    let [input, read, write, hour, output] = rates.all();
    format!("${input} in, ${output} out, cache ${read} read, ${write} written, ${hour} for an hour")
}
