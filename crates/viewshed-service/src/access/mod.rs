//! Who is asking, and the proofs that they may.
//!
//! Only this module can make an [`Authorized`], and whatever loads or changes a resource's content
//! takes one. Changing takes a proof made under the organisation's lock, which borrows the
//! transaction, so the check and the change are one step.

mod authenticate;
mod caller;
mod proof;
mod rates;
mod writer;

pub use authenticate::Door;
pub(crate) use authenticate::has_stale_claims;
pub use caller::{Caller, Operator};
pub(crate) use proof::Locked;
pub use proof::{Action, Authorized, Read, Review, Share, Write};
pub(crate) use rates::Rates;
pub(crate) use writer::Writer;
