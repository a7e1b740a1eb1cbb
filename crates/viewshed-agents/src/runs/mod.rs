//! From a message to its answer: deliveries, what they allow, and the actions that they ask for.

mod act;
pub mod approvals;
pub(crate) mod authority;
pub mod calls;
pub(crate) mod clearance;
pub(crate) mod deliver;
pub(crate) mod endings;
pub(crate) mod history;
mod permits;
pub(crate) mod queue;
pub(crate) mod waiting;
