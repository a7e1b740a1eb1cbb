//! One organisation in memory: everything that a check or a list needs.

mod ahead;
mod apply;
mod audience;
mod blocks;
mod catalogue;
mod check;
mod credentials;
mod directory;
mod ends;
mod former_addresses;
mod handles;
mod listing;
mod merge;
mod models;
mod order;
mod postings;
mod principals;
mod resource_ref;
mod rosters;
mod seen;
mod shelf;
mod standing;
mod words;

use std::collections::BTreeMap;

pub use apply::Batch;
pub use audience::{Listed, NameKey, PrincipalSet};
use catalogue::{Catalogue, Entry, Handle};
pub use check::Explanation;
pub(crate) use former_addresses::FormerAddresses;
pub use listing::{ResourceSet, Sort, SortKey};
pub use resource_ref::ResourceRef;
pub use seen::{Lacking, Marking, NewRoster, RosterTexts, Seen};
pub use standing::Loss;

use crate::decision::Principal;
use crate::{Capabilities, Id, ResourceType, Role, StandingDeny};

/// One organisation's people, resources, rules, library choices and credentials.
pub struct Index {
    principals: principals::Principals,
    /// One per resource type: dense numbering within a type is what keeps the bitsets small.
    catalogues: [Catalogue; 6],
    handles: handles::Handles,
    roles: BTreeMap<Id, Role>,
    /// What each group with roles gives its members. Few groups have any.
    group_capabilities: BTreeMap<Principal, Capabilities>,
    choices: shelf::Choices,
    credentials: credentials::Credentials,
    standing_denies: BTreeMap<Id, StandingDeny>,
    ends: ends::Ends,
    models: models::Models,
    /// Filled by readers.
    rosters: std::sync::Mutex<rosters::Rosters>,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            principals: Default::default(),
            catalogues: Default::default(),
            handles: Default::default(),
            roles: Role::built_in().into_iter().map(|role| (role.id.clone(), role)).collect(),
            group_capabilities: BTreeMap::new(),
            choices: Default::default(),
            credentials: Default::default(),
            standing_denies: BTreeMap::new(),
            ends: Default::default(),
            models: Default::default(),
            rosters: Default::default(),
        }
    }
}

impl Index {
    /// A resource, with no access check.
    #[inline]
    pub fn resource(&self, id: &str) -> Option<ResourceRef<'_>> {
        self.seek(id)()
    }

    /// [`Index::resource`] in two halves, so that its wait for memory can overlap another.
    #[inline]
    fn seek<'a>(&'a self, id: &str) -> impl FnOnce() -> Option<ResourceRef<'a>> {
        let handle = self.handles.seek(id, move |handle| self.entry(handle).id.as_str() == id);
        move || Some(self.resource_at(handle()?))
    }

    fn every_resource(&self) -> impl Iterator<Item = ResourceRef<'_>> {
        self.catalogues.iter().zip(ResourceType::ALL).flat_map(move |(catalogue, kind)| {
            catalogue.live.ones().map(move |slot| self.resource_at(Handle::new(kind, slot)))
        })
    }

    #[inline]
    fn entry(&self, handle: Handle) -> &Entry {
        handle.entry_in(&self.catalogues)
    }

    #[inline]
    fn resource_at(&self, handle: Handle) -> ResourceRef<'_> {
        ResourceRef { index: self, handle, entry: self.entry(handle) }
    }
}
