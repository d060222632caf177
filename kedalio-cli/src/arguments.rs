//! Argument types and value parsers that several commands share.

use std::process::{ExitCode, Termination};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kedalio_api::RuleEdit;
use kedalio_core::{DataClass, Engine, Refusal, RunId, Verdict};
use serde::de::DeserializeOwned;

use crate::data_folder::DataOption;
use crate::session::OwnerSession;
use crate::terminal::Format;

/// A command that manages an installation: its own arguments, `--data` and `--json`.
#[derive(Debug, clap::Args)]
pub(crate) struct OwnerArgs<A: clap::Args> {
    #[command(flatten)]
    pub(crate) args: A,
    #[command(flatten)]
    pub(crate) data: DataOption,
    #[command(flatten)]
    pub(crate) format: Format,
}

/// The arguments of a command that has only an optional subcommand.
#[derive(Debug, clap::Args)]
pub(crate) struct Subcommands<C: clap::Subcommand> {
    #[command(subcommand)]
    pub(crate) command: Option<C>,
}

impl<A: clap::Args> OwnerArgs<A> {
    /// Runs the command in an owner's session.
    pub(crate) async fn run<T: Termination>(
        self,
        command: impl AsyncFnOnce(&mut OwnerSession, A, Format) -> Result<T>,
    ) -> Result<ExitCode> {
        let Self { args, data, format } = self;
        let run = async |session: &mut OwnerSession| command(session, args, format).await;
        Ok(OwnerSession::with(&data.installation()?, run).await?.report())
    }
}

/// A run's id, or a team's for its lead.
pub(crate) fn run_or_team(text: &str) -> Result<RunId, Refusal> {
    RunId::or_lead(text)
}

/// One of an enum's values, as JSON names them.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}

pub(crate) fn engine_among(
    engines: impl IntoIterator<Item = Engine>,
) -> impl TypedValueParser<Value = Engine> {
    let names = engines.into_iter().map(|engine| engine.info().name);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Engine>())
}

pub(crate) fn data_class() -> impl TypedValueParser<Value = DataClass> {
    one_of(&["public", "internal", "confidential"])
}

#[derive(Debug, clap::Args)]
pub(crate) struct RestrictiveRules {
    /// Ask about the calls that match, even where a rule allows them. Can be repeated
    #[arg(long, value_name = "RULE")]
    ask: Vec<String>,
    /// Treat the calls that match as serious. Can be repeated
    #[arg(long, value_name = "RULE")]
    serious: Vec<String>,
    /// Refuse the calls that match, such as 'Bash(git push:*)'. Can be repeated
    #[arg(long, value_name = "RULE")]
    deny: Vec<String>,
}

impl RestrictiveRules {
    /// The edit that adds these rules.
    pub(crate) fn edit(&self) -> RuleEdit {
        let lists = [
            (Verdict::Ask, &self.ask),
            (Verdict::Serious, &self.serious),
            (Verdict::Deny, &self.deny),
        ];
        RuleEdit {
            add: lists.map(|(list, rules)| (list, rules.clone())).into(),
            ..RuleEdit::default()
        }
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct Finishing {
    /// A command that must pass on the final work, such as 'cargo test'; '' for none [default: the project's]
    #[arg(long, value_name = "COMMAND")]
    pub(crate) check: Option<String>,
    /// Open a pull request when the work is done, and mend it on red CI, a conflict or a review
    #[arg(long)]
    pub(crate) pull_request: bool,
}
