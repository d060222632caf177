//! The hard budget of the adapters: what to hold before a model call, and what to book after it.
//!
//! An adapter makes a [`ModelCall`] from a request or a description. It has that held, by
//! [`Machine::hold_call`] or by a server's `POST /runs/{id}/model-calls`, and gives the answer to
//! [`ModelCall::grant`]. It then tells the call what comes back, and books [`Meter::settle`].

use std::collections::BTreeMap;

use http::{HeaderMap, StatusCode};
use kedalio_core::metering::{Bound, CostBound, Fault, Price, Prompt};
use kedalio_core::{Command, DelayCause, Limit, Refusal, RunId, Timestamp, Usd};
use kedalio_meter::{
    Api, Description, ErrorResponse, Exchange, Failure, History, ModelRequest, Rejection,
    list_price,
};
use serde::Deserialize;
use serde_json::json;

use crate::json::{read, write};
use crate::{Error, ErrorClass, Machine, Result};

/// The Claude Agent SDK is the one framework whose calls must be read off the wire.
const API: Api = Api::Messages;

/// Meters one agent's model calls.
#[derive(Debug, Default)]
pub struct Meter {
    history: History,
    prices: BTreeMap<String, Price>,
}

/// One model call, from its bound to its cost.
#[derive(Debug)]
pub struct ModelCall {
    model: String,
    prompt: Prompt,
    cost_bound: CostBound,
    is_loose: bool,
    request: Option<ModelRequest<'static>>,
    body: Vec<u8>,
    exchange: Option<Exchange>,
}

/// What a team or a server says that a run can afford of a call.
#[derive(Deserialize)]
struct Allowance {
    output_tokens: Option<u64>,
    needs: Usd,
    price: Price,
}

impl Meter {
    /// `prices` is a JSON list of those that replace the built-in ones, on an embedded team.
    pub fn new(prices: &str) -> Result<Self> {
        let bad = |why: &dyn std::fmt::Display| Error::bad_value("prices", why);
        let prices: Vec<Price> = serde_json::from_str(prices).map_err(|why| bad(&why))?;
        prices.iter().try_for_each(Price::validate).map_err(|why| bad(&why))?;
        let prices = prices.into_iter().map(|price| (price.model.clone(), price)).collect();
        Ok(Self { history: History::default(), prices })
    }

    /// The price of a model.
    pub fn price(&self, model: &str, now: Timestamp) -> Result<Price> {
        let model = Price::name_of(model);
        let price = self.prices.get(model).cloned().or_else(|| list_price(model, now));
        Ok(price.ok_or_else(|| Refusal::UnknownPrice { model: model.to_owned() })?)
    }

    /// A call as a framework describes it: the JSON of a [`Description`].
    pub fn describe(&self, description: &str) -> Result<ModelCall> {
        let description: Description =
            serde_json::from_str(description).map_err(|why| Error::bad_value("prompt", why))?;
        let model = description.model.clone();
        let (prompt, cost_bound) = description.into_bound();
        self.call(model, prompt, cost_bound, None)
    }

    /// A request of Anthropic's Messages API. An error has the `status` and `body` to answer with.
    pub fn read_request(&self, body: &[u8]) -> Result<ModelCall> {
        let request = ModelRequest::read(API, body, &|json| Ok(json.into())).map_err(|why| {
            let mut error = Error::new(ErrorClass::Argument, "unbounded", &why, json!({}));
            let (status, body) = Rejection::from(why).answer(API);
            error.fields["status"] = status.as_u16().into();
            error.fields["body"] = body.to_string().into();
            error
        });
        let mut request = request?.into_owned();
        let prompt = std::mem::take(&mut request.prompt);
        self.call(request.model.clone(), prompt, request.cost_bound, Some(request))
    }

    /// The status and the body with which a proxy ends Claude Code's turn, for this `reason`.
    pub fn refusal(reason: &str) -> (u16, String) {
        let (status, body) = Rejection::permanent(reason).answer(API);
        (status.as_u16(), body.to_string())
    }

    fn call(
        &self,
        model: String,
        prompt: Prompt,
        mut cost_bound: CostBound,
        request: Option<ModelRequest<'static>>,
    ) -> Result<ModelCall> {
        if let Some(reason) = self.history.reason_to_stop() {
            return Err(Error::new(ErrorClass::Conflict, "uncounted", reason, json!({})));
        }
        let Bound { tokens, is_loose } = self.history.bound(&prompt);
        cost_bound.input_tokens = tokens;
        let (body, exchange) = (Vec::new(), None);
        Ok(ModelCall { model, prompt, cost_bound, is_loose, request, body, exchange })
    }

    /// The JSON of `cost`, `estimate` and `tokens` to book under the hold's id, however far the
    /// call got. One that was granted and has told nothing since is booked at its worst case.
    pub fn settle(&mut self, call: &mut ModelCall) -> Result<String> {
        let mut exchange = call.exchange.take().ok_or_else(not_granted)?;
        let booked = exchange.settle(&mut self.history);
        write(&json!({ "cost": booked.cost, "estimate": booked.estimate, "tokens": booked.tokens }))
    }
}

impl Machine {
    /// Holds a call's worst case under `id`, and gives the allowance for [`ModelCall::grant`].
    pub fn hold_call(
        &mut self,
        run: &str,
        id: &str,
        meter: &Meter,
        call: &ModelCall,
    ) -> Result<String> {
        let (run, bound): (RunId, _) = (run.parse()?, call.cost_bound);
        let price = meter.price(&call.model, self.now())?;
        let boxed = Box::new(price.clone());
        self.handle(Command::HoldCall { run: run.clone(), id: id.into(), bound, price: boxed })?;
        let limit = self.team().held(&run, id)?.and_then(|held| bound.output_within(&price, held));
        write(&json!({ "output_tokens": limit, "needs": bound.needs(&price), "price": price }))
    }
}

impl ModelCall {
    /// The JSON of its `model` and `demand`, which a server takes with an `id`.
    pub fn demand(&self) -> Result<String> {
        write(&json!({ "model": self.model, "demand": self.cost_bound }))
    }

    /// How many web searches it asks of the provider.
    pub fn searches(&self) -> u64 {
        self.cost_bound.searches
    }

    /// Whether its bound may be so far above the truth that the provider should count it first.
    pub fn is_loose(&self) -> bool {
        self.is_loose
    }

    /// The body that has the provider count a request's prompt.
    pub fn count_body(&self) -> Vec<u8> {
        self.request.as_ref().map(ModelRequest::to_count).unwrap_or_default()
    }

    /// Tightens its bound with the provider's count.
    pub fn counted(&mut self, tokens: u64) {
        let bounds = [Bound::counted(tokens).tokens, self.cost_bound.input_tokens];
        (self.cost_bound.input_tokens, self.is_loose) = (bounds.into_iter().flatten().min(), false);
    }

    /// Takes the JSON of an allowance for `run`, and gives the output limit to send the call with.
    /// It is a `LimitError` if nothing was held.
    pub fn grant(&mut self, run: &str, allowance: &str) -> Result<u64> {
        let Allowance { output_tokens, needs, price } = read(allowance)?;
        let Some(limit) = output_tokens else {
            let (limit, left) = if price.is_free() {
                (Limit::Tokens, "too few tokens".to_owned())
            } else {
                (Limit::Cost, format!("less than ${needs}"))
            };
            let message = format!("{run} has {left} left, so it cannot make its next model call");
            let fields = json!({ "limit": limit, "run": run, "left": left });
            return Err(Error::new(ErrorClass::Limit, limit.name(), message, fields));
        };
        if let Some(mut request) = self.request.take() {
            self.body = request.limited_to(limit);
        }
        let prompt = std::mem::take(&mut self.prompt);
        self.exchange = Some(Exchange::new(prompt, self.cost_bound, price, limit));
        Ok(limit)
    }

    /// What to send in place of a request that was granted.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// The provider's successful response begins.
    pub fn begin(&mut self, content_type: &str) -> Result<()> {
        let request_bytes = self.body.len();
        self.exchange()?.begin(API, content_type.as_bytes(), request_bytes);
        Ok(())
    }

    /// Reads the next bytes of it, and says whether it has had its last event.
    pub fn read(&mut self, bytes: &[u8]) -> Result<bool> {
        let exchange = self.exchange()?;
        exchange.read(bytes).map_err(|why| Error::bad_value("response", why))?;
        Ok(exchange.has_ended())
    }

    /// The provider has answered with an error. With no `body`, a framework has seen only its status.
    pub fn refused(&mut self, status: u16, body: Option<Vec<u8>>) -> Result<()> {
        let exchange = self.exchange()?;
        match (StatusCode::from_u16(status), body) {
            (Ok(status), Some(body)) => {
                let response = ErrorResponse { status, headers: HeaderMap::new(), body };
                // The time matters only to headers, and to pauses that the framework makes itself.
                exchange.fail(response.failure(Timestamp::UNIX_EPOCH, API, false));
            }
            _ => exchange.fail_with_status(status),
        }
        Ok(())
    }

    /// It never reached the provider, so it cost nothing.
    pub fn not_sent(&mut self) -> Result<()> {
        self.exchange()?.fail(Failure::Fault(Fault::free(DelayCause::Network)));
        Ok(())
    }

    /// A framework tells what it used: the JSON of a [`kedalio_meter::ReportedUsage`].
    pub fn report(&mut self, usage: &str) -> Result<()> {
        let usage = serde_json::from_str(usage).map_err(|why| Error::bad_value("usage", why))?;
        self.exchange()?.report(usage);
        Ok(())
    }

    fn exchange(&mut self) -> Result<&mut Exchange> {
        self.exchange.as_mut().ok_or_else(not_granted)
    }
}

fn not_granted() -> Error {
    Error::internal("a model call is not granted, or is settled already")
}
