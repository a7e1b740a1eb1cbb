//! The shelf: a preference that listings consult and access never does.

use serde::{Deserialize, Serialize};

use crate::ResourceType;

/// Where a visible resource stands in one person's library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum LibraryState {
    #[default]
    Shelf,
    Offered,
    Removed,
}

/// A person's departure from the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Added,
    Removed,
}

impl LibraryState {
    /// The first row that fits decides. `pushed` means org-wide, or a matching pushed allow rule.
    pub(crate) fn of(kind: ResourceType, owns: bool, choice: Option<Choice>, pushed: bool) -> Self {
        match choice {
            _ if owns => Self::Shelf,
            Some(Choice::Removed) => Self::Removed,
            Some(Choice::Added) => Self::Shelf,
            None if pushed && kind.can_be_pushed() => Self::Shelf,
            None => Self::Offered,
        }
    }
}
