//! What people read and write.

pub mod conversations;
pub mod events;
pub mod messages;
