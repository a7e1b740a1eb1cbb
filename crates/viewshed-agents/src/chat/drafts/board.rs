//! The drafts in this node's memory.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::AccessVersion;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::standing::Standing;

use super::Checked;

/// Past this, the half that were written longest ago are dropped.
const MAX_BYTES: usize = 64 << 20;
/// About what an entry takes besides its text, and so does each passage that it may cite.
const ENTRY_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Board(Mutex<State>);

#[derive(Default)]
struct State {
    /// By organisation and draft.
    entries: HashMap<(Id, Id), Entry>,
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub delivery: Id,
    pub text: Arc<str>,
    pub citable: Arc<[Cited]>,
    /// Only while this node plays the delivery, whose sources then stay as they are.
    pub checked: Option<(Arc<Standing>, AccessVersion)>,
    written_at: Timestamp,
    expires_at: Option<Timestamp>,
}

impl Entry {
    fn bytes(&self) -> usize {
        self.text.len() + ENTRY_BYTES * (1 + self.citable.len())
    }
}

impl State {
    fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        self.entries.retain(|_, entry| keep(entry));
        self.bytes = self.entries.values().map(Entry::bytes).sum();
    }
}

impl Board {
    pub(super) fn get(&self, org: &Id, draft: &Id) -> Option<Entry> {
        self.0.lock().entries.get(&(org.clone(), draft.clone())).cloned()
    }

    pub(super) fn put(&self, org: &Id, draft: &Checked, is_played_here: bool) {
        let delivery = &draft.standing.delivery;
        let entry = Entry {
            delivery: delivery.id.clone(),
            text: draft.text.clone(),
            citable: draft.citable.clone(),
            checked: is_played_here.then(|| (draft.standing.clone(), draft.version)),
            written_at: Timestamp::now(),
            expires_at: delivery.expires_at,
        };
        let mut state = self.0.lock();
        state.bytes += entry.bytes();
        let old = state.entries.insert((org.clone(), delivery.draft.clone()), entry);
        state.bytes -= old.as_ref().map_or(0, Entry::bytes);
        if state.bytes > MAX_BYTES {
            let times = state.entries.values().map(|entry| entry.written_at).sorted().collect_vec();
            state.retain(|entry| entry.written_at > times[times.len() / 2]);
        }
    }

    /// Keeps the text, and has each later read ask the store about it.
    pub(super) fn end_play(&self, org: &Id, draft: &Id) {
        if let Some(entry) = self.0.lock().entries.get_mut(&(org.clone(), draft.clone())) {
            entry.checked = None;
        }
    }

    /// For when another node has a newer one.
    pub fn forget(&self, org: &Id, draft: &Id) {
        let mut state = self.0.lock();
        let old = state.entries.remove(&(org.clone(), draft.clone()));
        state.bytes -= old.as_ref().map_or(0, Entry::bytes);
    }

    pub(super) fn drop_expired(&self, now: Timestamp) {
        self.0.lock().retain(|entry| entry.expires_at.is_some_and(|end| end > now));
    }
}
