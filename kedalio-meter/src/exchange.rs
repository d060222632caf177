//! Follows one model call's answer, and works out what to book for it.

use kedalio_core::metering::{Bound, CostBound, Fault, Price, Prompt, Sizes, Tokens, Usage};
use kedalio_core::{DelayCause, Usd};

use crate::failure::{self, Failure};
use crate::wire::ReportReader;
use crate::{Api, ReportedUsage};

/// A stream spends a few hundred bytes on each token, and may repeat the request three times.
const RESPONSE_BYTES_PER_TOKEN: u64 = 1_024;
const RESPONSE_BYTES_PER_REQUEST_BYTE: u64 = 4;
const RESPONSE_BYTES_SPARE: u64 = 1 << 20;
/// After this many whole responses in a row with no token count, each booked at its worst case, the
/// meter sends no more requests. An engine would retry until the budget is gone.
const UNCOUNTED_MAX: u32 = 4;

/// What the meter has learnt from one agent's responses.
#[derive(Debug, Default)]
pub struct History {
    sizes: Sizes,
    uncounted: u32,
}

impl History {
    /// The most tokens that `prompt` can be.
    pub fn bound(&self, prompt: &Prompt) -> Bound {
        self.sizes.bound(prompt)
    }

    /// Why no further request should be sent, if none should.
    pub fn reason_to_stop(&self) -> Option<String> {
        (self.uncounted >= UNCOUNTED_MAX).then(|| uncounted(self.uncounted))
    }
}

fn uncounted(responses: u32) -> String {
    format!(
        "the provider's last responses ({responses} in a row) did not say what they used. Each is \
         booked at the most that it can have cost, as an estimate. Check the provider's address"
    )
}

/// A call that is held, and may have reached the provider.
#[derive(Debug)]
pub struct Exchange {
    price: Price,
    output_tokens: u64,
    cost_bound: CostBound,
    prompt: Prompt,
    reader: Option<ReportReader>,
    bytes_left: u64,
    reported: Option<ReportedUsage>,
    /// Set if no answer began.
    failure: Option<Failure>,
}

/// A response that is longer than its output limit allows.
#[derive(Debug, thiserror::Error)]
#[error("the response is endless")]
pub struct EndlessResponse;

/// What to book for a call, and how it went.
#[derive(Debug, Default, PartialEq)]
pub struct Settlement {
    /// What it cost.
    pub cost: Usd,
    /// Whether that is the most that it can have cost, for lack of a count.
    pub estimate: bool,
    /// What it used, if that is known.
    pub tokens: Option<Tokens>,
    /// Why it failed.
    pub failure: Option<Failure>,
    /// Whether its answer stopped at the output limit.
    pub is_cut_short: bool,
    /// What to tell of a whole response that had no count.
    pub uncounted: Option<String>,
}

impl Exchange {
    /// A call that is held at `price`, and sent with the limit `output_tokens`.
    pub fn new(prompt: Prompt, cost_bound: CostBound, price: Price, output_tokens: u64) -> Self {
        let (reader, reported, failure) = (None, None, None);
        Self { price, output_tokens, cost_bound, prompt, reader, bytes_left: 0, reported, failure }
    }

    /// A successful response begins, to a request of `request_bytes`.
    pub fn begin(&mut self, api: Api, content_type: &[u8], request_bytes: usize) {
        let is_streamed = content_type.starts_with(b"text/event-stream");
        self.reader = Some(ReportReader::new(api.dialect(), is_streamed));
        self.bytes_left = RESPONSE_BYTES_SPARE
            + self.output_tokens.saturating_mul(RESPONSE_BYTES_PER_TOKEN).min(u32::MAX.into())
            + request_bytes as u64 * RESPONSE_BYTES_PER_REQUEST_BYTE;
    }

    /// Reads the next bytes of that response.
    pub fn read(&mut self, bytes: &[u8]) -> Result<(), EndlessResponse> {
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or(EndlessResponse)?;
        self.reader.iter_mut().for_each(|reader| reader.read(bytes));
        Ok(())
    }

    /// Whether the response has had its last event.
    pub fn has_ended(&self) -> bool {
        self.reader.as_ref().is_some_and(|reader| reader.report.has_ended)
    }

    /// A framework has read the response, and tells its final counts.
    pub fn report(&mut self, usage: ReportedUsage) {
        self.reported = Some(usage);
    }

    /// No answer began.
    pub fn fail(&mut self, failure: Failure) {
        self.failure = Some(failure);
    }

    /// No answer began, and a framework tells only the status.
    pub fn fail_with_status(&mut self, status: u16) {
        self.fail(failure::of_status(status));
    }

    /// What to book, however far the call got.
    pub fn settle(&mut self, history: &mut History) -> Settlement {
        let caching = self.cost_bound.caching;
        let (mut usage, mut report) =
            self.reader.take().map_or_else(Default::default, |mut reader| {
                reader.finish();
                (reader.usage(caching), reader.report)
            });
        if let Some(reported) = self.reported.take() {
            usage = reported.usage(caching);
            (report.is_final, report.encrypted_thinking) = (true, reported.seals);
        }
        let counted = usage.filter(|_| report.is_final);
        let failure = self.failure.take().or_else(|| match &report.error {
            Some(error) => Some(failure::of_event(error, report.has_output && counted.is_none())),
            None if report.is_final || report.has_ended => None,
            // It was cut, or the engine has given up on it.
            None => Some(Failure::Fault(Fault::costly(DelayCause::Gateway))),
        });
        let mut settlement = Settlement { failure, ..Settlement::default() };
        if let Some(usage) = counted {
            let prompt = std::mem::take(&mut self.prompt);
            history.sizes.learn(prompt, usage.all_input(), usage.output, report.encrypted_thinking);
            history.uncounted = 0;
            let (cost, tokens) = (self.price.cost(&usage), Some(usage.into()));
            return Settlement { cost, tokens, is_cut_short: report.is_cut_short, ..settlement };
        }
        match settlement.failure {
            Some(Failure::Fault(Fault { may_have_cost: true, .. })) => {}
            Some(Failure::Refusal { is_free: false }) | None => {
                history.uncounted += 1;
                settlement.uncounted = Some(uncounted(history.uncounted));
            }
            _ if report.has_output => {}
            _ => return Settlement { tokens: Some(Usage::default().into()), ..settlement },
        }
        let cost = self.cost_bound.unfinished(&self.price, self.output_tokens, usage);
        Settlement { cost, estimate: true, ..settlement }
    }
}
