use serde::{Deserialize, Serialize};

use crate::Query;

/// What a search must meet for a statement to exist in it, in results and statistics alike.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    /// The first instant, on the clock of [`Query::now`], at which it is gone.
    pub expires_at: Option<i64>,
    /// Only searches that name this conversation find it.
    pub conversation: Option<String>,
    /// Each must pass [`Query::source_is_readable`].
    pub sources: Vec<String>,
}

impl Conditions {
    pub(crate) fn are_met_by(&self, query: &Query<'_>) -> bool {
        self.expires_at.is_none_or(|expiry| query.now < expiry)
            && self.conversation.as_deref().is_none_or(|own| query.conversation == Some(own))
            && self.sources.iter().all(|source| (query.source_is_readable)(source))
    }
}
