//! Price tables, each provider's cache rules, and the one function that turns usage into a bill.

mod bill;
mod catalog;
mod names;
mod offer;
mod rules;
mod table;

pub use bill::{Bill, CacheUse, Rates, Usage};
#[cfg(feature = "built-in-tables")]
pub use catalog::built_in_table;
pub use catalog::{newest_table_date, table_dates};
pub use offer::{GLOBAL, Offer, OfferError, Period, STANDARD};
pub use rules::{Api, CacheId, CacheRule, Caveat, Expiry, PeakCalendar, Rules, Unset};
pub use table::{CachePrice, ExchangeRate, Model, PriceRow, Provider, Region, Table, TableError};
