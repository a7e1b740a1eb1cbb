//! Agents, models, connected apps, conversations, deliveries and approvals.
//!
//! Set-up changes only under the organisation's exclusive lock. All that is within a conversation
//! changes under that, or under the conversation's hold.

pub mod approvals;
pub mod apps;
pub mod attachments;
pub mod cancel;
pub mod client_calls;
pub mod conversations;
pub mod deliveries;
pub mod drafts;
pub mod grants;
pub mod lineage;
pub mod manifests;
pub mod messages;
pub mod models;
pub mod outlets;
pub mod recall;
pub mod retention;
pub mod retries;
pub mod runs;
pub mod saved;
pub mod sources;
pub mod standing;
pub mod steps;
pub mod trouble;
pub mod usage;
pub mod words;

use viewshed_core::Id;

use crate::Json;
use crate::rows::IfTaken;

const BY_ID: IfTaken = IfTaken::Replace(&["org", "id"]);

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

unwrapped!(Json<Vec<Id>>);

/// A subquery that gives the ids in `column` of `rows` as a JSON list. No id needs escaping.
fn ids_of(column: &str, rows: &str) -> String {
    let item = format!("'\"' || {column} || '\"'");
    format!("(SELECT '[' || COALESCE(string_agg({item}, ','), '') || ']' FROM {rows})")
}
