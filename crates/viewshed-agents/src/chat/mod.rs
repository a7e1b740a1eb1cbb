//! What people read and write.

pub mod conversations;
pub mod drafts;
pub mod events;
pub mod messages;
pub mod steps;
pub mod stop;
