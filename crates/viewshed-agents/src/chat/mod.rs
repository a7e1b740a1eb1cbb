//! What people read and write.

pub mod acting;
pub mod attachments;
pub mod conversations;
pub mod drafts;
pub mod events;
pub mod messages;
pub mod retry;
pub(crate) mod search;
pub mod sending;
pub mod steps;
pub mod stop;
