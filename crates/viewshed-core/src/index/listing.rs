//! Lists of resources, as set arithmetic.

use std::hash::{DefaultHasher, Hash, Hasher};

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::catalogue::{Catalogue, Handle, signature};
use super::merge::Merge;
use super::postings::Tie;
use super::{Index, ResourceRef};
use crate::decision::{Principal, Viewer};
use crate::{Id, Level, ResourceType, Target, Timestamp, fold};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Sort {
    /// By `created_at`, then id, both descending.
    #[default]
    Newest,
    /// By name, ignoring case and accents, then id.
    Name,
}

/// A place in a sorted list. It holds nothing but one item's own values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SortKey {
    Newest(Timestamp, Id),
    Name(String, Id),
}

impl SortKey {
    pub fn sort(&self) -> Sort {
        match self {
            Self::Newest(..) => Sort::Newest,
            Self::Name(..) => Sort::Name,
        }
    }

    /// Whether `slot` comes at or before this place.
    fn covers(&self, catalogue: &Catalogue, slot: usize) -> bool {
        let entry = &catalogue.entries[slot];
        match self {
            Self::Newest(created_at, id) => (entry.created_at, &entry.id) >= (*created_at, id),
            Self::Name(name, id) => (entry.words.folded_name(), &entry.id) <= (name, id),
        }
    }
}

/// Some of an organisation's resources, to be narrowed, counted and paged.
pub struct ResourceSet<'a> {
    pub(super) index: &'a Index,
    pub(super) parts: Vec<Part>,
}

/// The members of one type.
pub(super) struct Part {
    pub kind: ResourceType,
    pub slots: FixedBitSet,
    pub count: usize,
}

impl Part {
    pub fn new(kind: ResourceType, slots: FixedBitSet) -> Self {
        Self { kind, count: slots.count_ones(..), slots }
    }

    /// Keeps the members that are among `slots` or, if that is not `wanted`, the others.
    fn retain_among(&mut self, slots: &FixedBitSet, wanted: bool) {
        if wanted {
            self.slots.intersect_with(slots);
        } else {
            self.slots.difference_with(slots);
        }
        self.count = self.slots.count_ones(..);
    }

    fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let mut kept = FixedBitSet::with_capacity(self.slots.len());
        self.count = 0;
        for slot in self.slots.ones().filter(|&slot| keep(slot)) {
            kept.insert(slot);
            self.count += 1;
        }
        self.slots = kept;
    }
}

impl ResourceSet<'_> {
    /// Differs, all but surely, from that of any other set of the same index.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for part in &self.parts {
            let words = part.slots.as_slice().iter().enumerate().filter(|(_, word)| **word != 0);
            words.for_each(|word| (part.kind as usize, word).hash(&mut hasher));
        }
        hasher.finish()
    }
}

fn kinds(only: Option<ResourceType>) -> impl Iterator<Item = ResourceType> {
    ResourceType::ALL.into_iter().filter(move |&kind| only.is_none_or(|only| only == kind))
}

impl Index {
    /// Everything that `person` can see, of one type or of all.
    pub fn visible(&self, person: &str, kind: Option<ResourceType>) -> ResourceSet<'_> {
        let parts = match self.principals.viewer(person).filter(|viewer| viewer.active) {
            Some(viewer) => kinds(kind).map(|kind| self.visible_part(viewer, kind)).collect(),
            None => Vec::new(),
        };
        ResourceSet { index: self, parts }
    }

    /// Every resource, with no access check.
    pub fn inventory(&self, kind: Option<ResourceType>) -> ResourceSet<'_> {
        let part = |kind| Part::new(kind, self.catalogues[kind as usize].live.clone());
        ResourceSet { index: self, parts: kinds(kind).map(part).collect() }
    }

    /// What is org-wide, or owned by or allowed to any of `targets`, whatever the denies say.
    pub fn granted_to(&self, targets: &[Target], kind: Option<ResourceType>) -> Vec<Id> {
        let part = |kind: ResourceType| {
            let mut slots = self.catalogues[kind as usize].org_wide.clone();
            for target in targets.iter().filter_map(|target| self.principals.find(target)) {
                let grants = self.principals.postings[target.slot()][kind as usize].grants();
                slots.extend(grants.iter().map(|grant| grant.slot()));
            }
            Part::new(kind, slots)
        };
        let granted = ResourceSet { index: self, parts: kinds(kind).map(part).collect() };
        granted.unordered().map(|resource| resource.id().clone()).collect()
    }

    /// The resources that `target` owns or that a rule names it in, perhaps with repeats.
    pub(crate) fn resources_naming(
        &self,
        target: &Target,
    ) -> impl Iterator<Item = ResourceRef<'_>> {
        let postings = self.principals.find(target).map(|me| &self.principals.postings[me.slot()]);
        postings.into_iter().flatten().zip(ResourceType::ALL).flat_map(move |(postings, kind)| {
            postings
                .all()
                .iter()
                .map(move |posting| self.resource_at(Handle::new(kind, posting.slot())))
        })
    }

    /// Starts from what is org-wide, adds what is owned or allowed, and takes out what is denied.
    fn visible_part(&self, viewer: &Viewer, kind: ResourceType) -> Part {
        let catalogue = &self.catalogues[kind as usize];
        let (mut slots, mut count) = (catalogue.org_wide.clone(), catalogue.org_wide_count);
        let postings = || {
            viewer.principals.iter().map(|me| &self.principals.postings[me.slot()][kind as usize])
        };
        for grants in postings().map(|postings| postings.grants()) {
            count += grants.iter().filter(|grant| !slots.put(grant.slot())).count();
        }
        for deny in postings().flat_map(|postings| postings.denies()) {
            count -= usize::from(slots.contains(deny.slot()));
            slots.remove(deny.slot());
        }
        Part { kind, slots, count }
    }

    /// The slots of one type that name `target` in one way.
    pub(super) fn tied(
        &self,
        target: usize,
        kind: ResourceType,
        tie: Tie,
    ) -> impl Iterator<Item = usize> {
        let postings = self.principals.postings[target][kind as usize].all();
        postings.iter().filter(move |posting| posting.is(tie)).map(|posting| posting.slot())
    }
}

impl<'a> ResourceSet<'a> {
    pub fn total(&self) -> usize {
        self.parts.iter().map(|part| part.count).sum()
    }

    /// Keeps the names that contain `text`, ignoring case and accents.
    pub fn retain_named(&mut self, text: &str) {
        let text = fold(text);
        let needed = signature(&text);
        for part in &mut self.parts {
            let Catalogue { signatures, entries, .. } = &self.index.catalogues[part.kind as usize];
            part.retain(|slot| {
                signatures[slot] & needed == needed
                    && entries[slot].words.folded_name().contains(&text)
            });
        }
    }

    /// Keeps what `person` owns.
    pub fn retain_owned_by(&mut self, person: &str) {
        let owner = self.index.principals.viewer(person).map(|viewer| viewer.me);
        self.retain_tied(owner.as_slice(), Tie::Owner, true);
    }

    pub fn retain_level(&mut self, level: Level) {
        for part in &mut self.parts {
            let catalogue = &self.index.catalogues[part.kind as usize];
            part.retain_among(&catalogue.org_wide, level == Level::Everyone);
            if level != Level::Everyone {
                part.retain_among(&catalogue.with_allows, level == Level::Restricted);
            }
        }
    }

    /// Keeps what has no owner or, if that is not `wanted`, all else.
    pub fn retain_ownerless(&mut self, wanted: bool) {
        for part in &mut self.parts {
            part.retain_among(&self.index.catalogues[part.kind as usize].with_owner, !wanted);
        }
    }

    /// Keeps what has an inactive owner or, if that is not `wanted`, all else.
    pub fn retain_owner_inactive(&mut self, wanted: bool) {
        let principals = &self.index.principals;
        let inactive = principals.active.zeroes().map(Principal::at);
        let inactive = inactive.filter(|&it| principals.person(it).is_some());
        self.retain_tied(&Vec::from_iter(inactive), Tie::Owner, wanted);
    }

    /// Keeps what a deny rule hides from `person`, who must be active.
    pub fn retain_denied_to(&mut self, person: &str) {
        let viewer = self.index.principals.viewer(person).filter(|viewer| viewer.active);
        let targets = viewer.map_or(&[][..], |viewer| &viewer.principals[..]);
        self.retain_tied(targets, Tie::Deny, true);
    }

    fn retain_tied(&mut self, targets: &[Principal], tie: Tie, wanted: bool) {
        let index = self.index;
        for part in &mut self.parts {
            let mut tied = FixedBitSet::with_capacity(part.slots.len());
            tied.extend(targets.iter().flat_map(|it| index.tied(it.slot(), part.kind, tie)));
            part.retain_among(&tied, wanted);
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(ResourceRef<'a>) -> bool) {
        for part in &mut self.parts {
            let kind = part.kind;
            part.retain(|slot| keep(self.index.resource_at(Handle::new(kind, slot))));
        }
    }

    /// The members in no particular order, which is quicker than [`ResourceSet::sorted`].
    pub fn unordered(&self) -> impl Iterator<Item = ResourceRef<'a>> {
        self.parts.iter().flat_map(|part| {
            part.slots.ones().map(|slot| self.index.resource_at(Handle::new(part.kind, slot)))
        })
    }

    /// The members in order, from the one that follows `after`, which must be a key of `sort`.
    pub fn sorted(
        &self,
        sort: Sort,
        after: Option<&SortKey>,
    ) -> impl Iterator<Item = ResourceRef<'a>> {
        let index = self.index;
        let walks = self.parts.iter().map(|part| {
            let own = &index.catalogues[part.kind as usize];
            let seen = after.map(|key| |slot| key.covers(own, slot));
            let compare = |a, b| own.compare(sort, a, own, b);
            (part.kind, own.order(sort).walk(&part.slots, part.count, compare, seen))
        });
        Merge { index, sort, walks: walks.collect() }
    }
}
