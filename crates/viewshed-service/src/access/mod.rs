//! Who is asking, and the proofs that they may.
//!
//! Only this module can make an [`Authorized`], and whatever loads or changes a resource's content
//! takes one. Changing takes a proof made under the organisation's lock, which borrows the
//! transaction, so the check and the change are one step.

mod authenticate;
mod caller;
pub(crate) mod claims;
mod once;
pub mod precondition;
mod proof;
mod rates;
mod writer;

pub use authenticate::Door;
pub use caller::{Caller, Operator};
pub use once::Once;
pub(crate) use proof::Locked;
pub use proof::{Action, Authorized, Read, Review, Share, Write};
pub(crate) use rates::Rates;
pub(crate) use writer::Writer;
