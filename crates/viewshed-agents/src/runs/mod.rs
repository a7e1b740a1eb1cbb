//! From a message to its answer: deliveries, what they allow, and the actions that they ask for.

pub(crate) mod act;
pub mod approvals;
pub(crate) mod authority;
pub mod calls;
pub(crate) mod deliver;
pub(crate) mod endings;
pub(crate) mod queue;
pub(crate) mod work;
