//! What models are used for and what that costs.
//!
//! A step writes only a row of its own, in `charges`, so no two steps queue on one row. Those are
//! moved to the ledger and added to the sums in batches.

pub mod allowance;
pub mod budgets;
pub mod ledger;
mod money;
mod periods;
pub mod sums;

pub use money::Money;
pub use periods::{Month, day_start};
