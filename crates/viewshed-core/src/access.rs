use crate::{Capabilities, Capability, ResourceType, Step};

/// What one person may do with one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub read: bool,
    /// Edit and delete.
    pub write: bool,
    /// Read and change the sharing. It does not imply `read`.
    pub share: bool,
    /// Ask who can see it and why. It does not imply `read`.
    pub review: bool,
}

impl Access {
    /// The one place where visibility and capabilities meet.
    pub(crate) fn compose(step: Step, owns: bool, kind: ResourceType, holds: Capabilities) -> Self {
        if matches!(step, Step::Inactive | Step::Missing) {
            return Self::default();
        }
        let visible = step.is_visible();
        let share = (owns && visible) || holds.has(Capability::VisibilityManage);
        Self {
            read: visible,
            write: visible && (owns || holds.has(Capability::Manage(kind))),
            share,
            review: share || holds.has(Capability::AuditRead),
        }
    }
}
