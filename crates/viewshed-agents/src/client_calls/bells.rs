//! Waking the calls that wait on this node. A bell says only that there is something to look at.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;
use viewshed_core::Id;

use crate::chat::events::Event;

/// By conversation.
#[derive(Default)]
pub(crate) struct Bells(Mutex<HashMap<Id, Arc<Bell>>>);

#[derive(Default)]
pub(super) struct Bell {
    wants_drafts: bool,
    has_moved: AtomicBool,
    pub rung: Notify,
}

impl Bells {
    pub(super) fn hang(&self, conversation: &Id, wants_drafts: bool) -> Arc<Bell> {
        let bell = Arc::new(Bell { wants_drafts, ..Bell::default() });
        self.0.lock().insert(conversation.clone(), bell.clone());
        bell
    }

    pub(super) fn take_down(&self, conversation: &Id) {
        self.0.lock().remove(conversation);
    }

    pub fn ring(&self, conversation: &Id, events: &[Event]) {
        let Some(bell) = self.0.lock().get(conversation).cloned() else { return };
        let has_moved = !matches!(events, [Event::DraftUpdated { .. }]);
        bell.has_moved.fetch_or(has_moved, Ordering::AcqRel);
        if has_moved || bell.wants_drafts {
            bell.rung.notify_one();
        }
    }
}

impl Bell {
    /// Whether more than a draft has changed since this was last asked.
    pub fn has_moved(&self) -> bool {
        self.has_moved.swap(false, Ordering::AcqRel)
    }
}
