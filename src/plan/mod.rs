//! From a description of the traffic to a bill for each policy.

mod advice;
mod compare;
mod curves;
mod difference;
mod forecast;
mod link;
mod misses;
mod planner;
mod policies;
mod presets;
mod scenario;
mod timeline;
mod traffic;

pub use advice::{Advice, Lever, MissCause, Reversal};
pub use compare::{Comparison, ModelCost};
pub use curves::{BreakEvenLine, Crossover, FrequencyCurve};
pub use difference::Difference;
pub use forecast::{Forecast, PaysFrom, PolicyForecast, Verdict};
pub(crate) use link::Reader;
pub use link::{Fault, Key, Pairs, Problem, page_address};
pub use planner::Planner;
pub(crate) use policies::{cheapest, recommended};
pub use presets::Preset;
pub use scenario::{Arrivals, CustomModel, ModelChoice, Scenario};
pub use traffic::{Pauses, Traffic};
