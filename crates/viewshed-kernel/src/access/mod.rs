//! Who is asking, and the proofs that they may.
//!
//! Only this module can make an [`Authorized`], and whatever loads or changes a resource's content
//! takes one. Changing takes a proof made under the organisation's lock, which borrows the
//! transaction, so the check and the change are one step.

mod authenticate;
mod caller;
pub mod claims;
pub(crate) mod ends;
mod kept;
mod once;
pub mod precondition;
mod proof;
mod rates;
pub mod secret;
mod shared;
mod uses;
mod version;
mod writer;

pub use authenticate::{Door, Identify};
pub use caller::{Caller, CallerInside, Operator, OperatorInside};
pub use kept::Kept;
pub use once::Once;
pub(crate) use once::forget_old_receipts;
pub use proof::{Action, Authorized, AuthorizedInside, Locked, Read, Review, Share, Write};
pub(crate) use rates::Rates;
pub use shared::SharedWriter;
pub(crate) use uses::Uses;
pub use version::AccessVersion;
pub use writer::{Tally, Writer, Writes};
