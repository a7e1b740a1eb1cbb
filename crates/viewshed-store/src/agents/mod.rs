//! Agents, models, connected apps, conversations, deliveries and approvals.
//!
//! A `put` writes a whole record, so its transaction must hold the organisation's lock.

pub mod approvals;
pub mod apps;
pub mod conversations;
pub mod deliveries;
pub mod drafts;
pub mod grants;
pub mod manifests;
pub mod messages;
pub mod models;
pub mod work;

/// Lets a record's field have the type that its `Json` or `Word` column wraps.
macro_rules! unwrapped {
    ($wrapper:ident<$inner:ty>) => {
        impl From<$wrapper<$inner>> for $inner {
            fn from(column: $wrapper<$inner>) -> Self {
                column.0
            }
        }
    };
}

use unwrapped;

const BY_ID: crate::rows::IfTaken = crate::rows::IfTaken::Replace(&["org", "id"]);
