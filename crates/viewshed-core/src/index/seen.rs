//! What a person has marked as seen, and the news that follows from it.
//!
//! The set is exact, and rules decide only how it is written down. Most of what a person sees is
//! granted to a large audience, so those resources are listed once, in a roster that many share.

use std::collections::HashMap;
use std::sync::PoisonError;

use fixedbitset::FixedBitSet;

use super::catalogue::Handle;
use super::listing::Part;
use super::postings::Tie;
use super::rosters::Roster;
use super::{Index, ResourceSet};
use crate::decision::Principal;
use crate::{Id, ResourceType};

/// An audience with fewer resources gets no roster.
const SMALLEST_ROSTER: usize = 64;

/// The `granted` rosters, less the `denied` ones, plus `resources`, less `excepted`. Each field
/// holds ids, with a space between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    pub granted: String,
    pub denied: String,
    pub resources: String,
    pub excepted: String,
}

impl Seen {
    pub fn rosters(&self) -> impl Iterator<Item = &str> {
        self.granted.split_ascii_whitespace().chain(self.denied.split_ascii_whitespace())
    }
}

/// Some rosters' resources, by the roster's id. Only those that the index lacks are needed.
pub type RosterTexts = HashMap<String, String>;

/// The ids of rosters to fetch before asking again.
#[derive(Debug)]
pub struct Lacking(pub Vec<String>);

pub struct NewRoster {
    pub id: Id,
    pub audience: String,
    pub resources: String,
}

pub struct Marking {
    pub seen: Seen,
    /// How many resources are marked that were not.
    pub marked: usize,
    pub new_rosters: Vec<NewRoster>,
}

/// The resources that are granted or denied to everyone, or to one of a person's principals.
#[derive(Clone, Copy)]
enum Audience {
    Everyone,
    Granted(Principal),
    Denied(Principal),
}

/// Some resources, by type and slot.
#[derive(Clone)]
struct Slots([FixedBitSet; 6]);

impl Slots {
    fn set(&mut self, handles: impl Iterator<Item = Handle>, on: bool) {
        handles.for_each(|handle| self.0[handle.kind() as usize].set(handle.slot(), on));
    }

    fn contains(&self, handle: Handle) -> bool {
        self.0[handle.kind() as usize].contains(handle.slot())
    }

    fn count(&self) -> usize {
        self.0.iter().map(|slots| slots.count_ones(..)).sum()
    }

    fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        rest.0.iter_mut().zip(&other.0).for_each(|(mine, theirs)| mine.difference_with(theirs));
        rest
    }

    fn ids<'a>(&self, index: &'a Index) -> Vec<&'a str> {
        let parts = self.0.iter().zip(ResourceType::ALL);
        let handles =
            parts.flat_map(|(slots, kind)| slots.ones().map(move |n| Handle::new(kind, n)));
        handles.map(|handle| index.entry(handle).id.as_str()).collect()
    }
}

impl Index {
    /// What `person` can see, does not own and has not seen.
    pub fn news(
        &self,
        person: &str,
        kind: Option<ResourceType>,
        seen: &Seen,
        texts: &RosterTexts,
    ) -> Result<ResourceSet<'_>, Lacking> {
        let seen = self.seen_slots(seen, texts)?;
        let mut set = self.visible(person, kind);
        let Some(viewer) = self.principals.viewer(person) else { return Ok(set) };
        for part in &mut set.parts {
            let mut slots = std::mem::take(&mut part.slots);
            slots.difference_with(&seen.0[part.kind as usize]);
            self.tied(viewer.me.slot(), part.kind, Tie::Owner).for_each(|own| slots.remove(own));
            *part = Part::new(part.kind, slots);
        }
        Ok(set)
    }

    /// Adds those of `ids` that `person` can see, and forgets what they no longer can.
    pub fn mark_seen(
        &self,
        person: &str,
        ids: &[&str],
        before: &Seen,
        texts: &RosterTexts,
    ) -> Result<Marking, Lacking> {
        let visible = self.visible_slots(person);
        let mut unseen = visible.without(&self.seen_slots(before, texts)?);
        let unseen_before = unseen.count();
        unseen.set(self.handles_of(ids.iter().copied()), false);
        let seen = self.write_down(&visible.without(&unseen), before.clone(), texts)?;
        Ok(Marking { seen, marked: unseen_before - unseen.count(), new_rosters: Vec::new() })
    }

    /// The names of the audiences whose rosters [`Index::mark_all_seen`] would use.
    pub fn roster_audiences(&self, person: &str) -> Vec<String> {
        self.large_audiences(person).map(|audience| self.audience_name(audience)).collect()
    }

    /// Marks all that `person` can see. `latest` gives the id of an audience's newest roster.
    pub fn mark_all_seen(
        &self,
        person: &str,
        latest: &HashMap<String, String>,
        before: &Seen,
        texts: &RosterTexts,
    ) -> Result<Marking, Lacking> {
        self.each_roster(latest.values().map(String::as_str), texts, |_| ())?;
        let visible = self.visible_slots(person);
        let marked = visible.without(&self.seen_slots(before, texts)?).count();
        let (mut granted, mut denied, mut new_rosters) = (Vec::new(), Vec::new(), Vec::new());
        let mut texts = texts.clone();
        for audience in self.large_audiences(person) {
            let (now, name) = (self.audience_slots(audience), self.audience_name(audience));
            let id = match latest.get(&name) {
                Some(id) if self.is_close(id, &now, &texts)? => id.clone(),
                _ => {
                    let (id, resources) = (Id::random("ros"), now.ids(self).join(" "));
                    texts.insert(id.to_string(), resources.clone());
                    new_rosters.push(NewRoster { id: id.clone(), audience: name, resources });
                    id.to_string()
                }
            };
            match audience {
                Audience::Denied(_) => denied.push(id),
                _ => granted.push(id),
            }
        }
        let base = Seen { granted: granted.join(" "), denied: denied.join(" "), ..Seen::default() };
        Ok(Marking { seen: self.write_down(&visible, base, &texts)?, marked, new_rosters })
    }

    /// Whether a roster is worth using for `now`: each difference lengthens every row that does.
    fn is_close(&self, id: &str, now: &Slots, texts: &RosterTexts) -> Result<bool, Lacking> {
        let (mut kept, mut lost, count) = (0, 0, now.count());
        self.each_roster([id].into_iter(), texts, |roster| {
            kept = roster.handles(self).filter(|&handle| now.contains(handle)).count();
            lost = roster.handles(self).count() - kept + roster.missing(self).count();
        })?;
        Ok(lost + count - kept <= (count / 128).max(SMALLEST_ROSTER / 4))
    }

    /// Writes `set` as its differences from the rosters of `base`.
    fn write_down(&self, set: &Slots, base: Seen, texts: &RosterTexts) -> Result<Seen, Lacking> {
        let listed = self.listed_slots(&base, texts)?;
        let mut excepted = listed.without(set).ids(self).join(" ");
        self.each_roster(base.granted.split_ascii_whitespace(), texts, |roster| {
            excepted.extend(roster.missing(self).flat_map(|id| [" ", id]));
        })?;
        Ok(Seen { resources: set.without(&listed).ids(self).join(" "), excepted, ..base })
    }

    fn seen_slots(&self, seen: &Seen, texts: &RosterTexts) -> Result<Slots, Lacking> {
        let mut slots = self.listed_slots(seen, texts)?;
        slots.set(self.handles_of(seen.resources.split_ascii_whitespace()), true);
        slots.set(self.handles_of(seen.excepted.split_ascii_whitespace()), false);
        Ok(slots)
    }

    fn listed_slots(&self, seen: &Seen, texts: &RosterTexts) -> Result<Slots, Lacking> {
        let mut slots = self.no_slots();
        for (ids, on) in [(&seen.granted, true), (&seen.denied, false)] {
            let ids = ids.split_ascii_whitespace();
            self.each_roster(ids, texts, |roster| slots.set(roster.handles(self), on))?;
        }
        Ok(slots)
    }

    fn each_roster<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
        texts: &RosterTexts,
        mut take: impl FnMut(&Roster),
    ) -> Result<(), Lacking> {
        let mut rosters = self.rosters.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lacking = Vec::new();
        for id in ids {
            match rosters.get(self, id, texts.get(id).map(String::as_str)) {
                Some(roster) => take(roster),
                None => lacking.push(id.to_owned()),
            }
        }
        if lacking.is_empty() { Ok(()) } else { Err(Lacking(lacking)) }
    }

    fn large_audiences(&self, person: &str) -> impl Iterator<Item = Audience> {
        let principals = self.principals.viewer(person).into_iter().flat_map(|it| &it.principals);
        let named = principals.flat_map(|&one| [Audience::Granted(one), Audience::Denied(one)]);
        let audiences = [Audience::Everyone].into_iter().chain(named);
        audiences.filter(|&audience| self.resources_of(audience).nth(SMALLEST_ROSTER - 1).is_some())
    }

    fn resources_of(&self, audience: Audience) -> impl Iterator<Item = Handle> {
        ResourceType::ALL.into_iter().flat_map(move |kind| {
            let postings = |one: Principal| &self.principals.postings[one.slot()][kind as usize];
            let (org_wide, named) = match audience {
                Audience::Everyone => (Some(&self.catalogues[kind as usize].org_wide), &[][..]),
                Audience::Granted(one) => (None, postings(one).grants()),
                Audience::Denied(one) => (None, postings(one).denies()),
            };
            let org_wide = org_wide.into_iter().flat_map(FixedBitSet::ones);
            org_wide.chain(named.iter().map(|it| it.slot())).map(move |n| Handle::new(kind, n))
        })
    }

    fn audience_name(&self, audience: Audience) -> String {
        let (how, one) = match audience {
            Audience::Everyone => return "everyone".into(),
            Audience::Granted(one) => ("granted", self.principals.target(one)),
            Audience::Denied(one) => ("denied", self.principals.target(one)),
        };
        format!("{how} {} {}", one.noun(), one.id())
    }

    fn audience_slots(&self, audience: Audience) -> Slots {
        let mut slots = self.no_slots();
        slots.set(self.resources_of(audience), true);
        slots
    }

    fn visible_slots(&self, person: &str) -> Slots {
        let mut slots = self.no_slots();
        for part in self.visible(person, None).parts {
            slots.0[part.kind as usize] = part.slots;
        }
        slots
    }

    fn no_slots(&self) -> Slots {
        Slots(self.catalogues.each_ref().map(|it| FixedBitSet::with_capacity(it.live.len())))
    }

    fn handles_of<'a>(&self, ids: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Handle> {
        ids.filter_map(|id| Some(self.resource(id)?.handle))
    }
}
