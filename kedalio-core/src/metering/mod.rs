//! Prices and bounds that keep a model call under a cap.
//!
//! [`Sizes`] bounds a request's [`Prompt`] in tokens. With what else it asks for, that is a
//! [`CostBound`], whose worst case at a [`Price`] is held before it is sent. The response's
//! [`Usage`] then gives the true cost. An engine that is not metered reports its own totals, which
//! [`RunningTotal`] turns into amounts to book.
//!
//! ```
//! use kedalio_core::metering::{CostBound, Price, Rates};
//! use kedalio_core::Usd;
//!
//! let price = Price::new("example", Rates::new(Usd::dollars(2), Usd::dollars(10)));
//! let bound = CostBound::new(100_000, 32_000);
//! assert_eq!(bound.output_within(&price, Usd::dollars(1)), Some(32_000));
//! assert_eq!(bound.output_within(&price, "0.30".parse()?), Some(10_000));
//! assert_eq!(bound.output_within(&price, "0.22".parse()?), None);
//! # Ok::<(), kedalio_core::Refusal>(())
//! ```

mod backoff;
mod cost_bound;
mod price;
mod running_total;
mod size;

pub use self::backoff::{Backoff, Fault};
pub use self::cost_bound::{Caching, CostBound, OUTPUT_TOKENS_MAX, OUTPUT_TOKENS_MIN};
pub use self::price::{LongContext, Price, Rates, Tokens, Usage};
pub use self::running_total::{Reading, RunningTotal};
pub use self::size::{Bound, Piece, Prompt, Size, Sizes};
