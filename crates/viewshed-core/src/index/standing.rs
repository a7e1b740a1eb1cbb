//! Standing denies, and the resources that they have yet to reach.

use fixedbitset::FixedBitSet;

use super::catalogue::Handle;
use super::postings::Tie;
use super::{Index, ResourceRef};
use crate::decision::{Principal, Viewer, decide};
use crate::{Id, Level, Person, Resource, ResourceType, StandingDeny, Target, Timestamp};

/// What a deny rule on each of some resources would take from people.
pub struct Loss<'a> {
    /// Each resource, and how many people would lose it.
    pub resources: Vec<(ResourceRef<'a>, usize)>,
    /// Each person who would lose something, and how many resources.
    pub people: Vec<(&'a Person, usize)>,
}

impl Index {
    pub fn standing_deny(&self, id: &str) -> Option<&StandingDeny> {
        self.standing_denies.get(id)
    }

    /// By id.
    pub fn standing_denies(&self) -> impl Iterator<Item = &StandingDeny> {
        self.standing_denies.values()
    }

    /// Those whose rule `resource` must have whenever it is shared.
    pub fn standing_denies_on(&self, resource: &Resource) -> impl Iterator<Item = &StandingDeny> {
        self.standing_denies().filter(|standing| {
            let owner = resource.owner.as_ref().and_then(|owner| self.person(owner));
            standing.binds(&resource.id, resource.kind, owner)
        })
    }

    /// Gives an unsaved variant of a resource the rules that saving it would. A deny that the
    /// stored one has, and that it lacks, is being dropped.
    pub fn add_standing_rules(&self, resource: &mut Resource, now: Timestamp) {
        let stored = self.resource(&resource.id);
        let owner = resource.owner.as_ref().and_then(|owner| self.person(owner));
        for standing in self.standing_denies() {
            if stored.is_none_or(|stored| !stored.denies(&standing.deny)) {
                standing.write_on(resource, owner, now);
            }
        }
    }

    /// The shared resources that lack the rule of `standing`, and must have it.
    pub fn awaiting<'a>(
        &'a self,
        standing: &'a StandingDeny,
    ) -> impl Iterator<Item = ResourceRef<'a>> {
        self.shared_without(standing).filter(|it| standing.binds(it.id(), it.kind(), it.owner()))
    }

    /// The shared resources that it leaves without its rule, so that their owners keep them.
    pub fn skipped_by<'a>(
        &'a self,
        standing: &'a StandingDeny,
    ) -> impl Iterator<Item = ResourceRef<'a>> {
        self.shared_without(standing).filter(|it| {
            standing.would_hide_from(it.owner()) && standing.covers(it.kind(), it.owner())
        })
    }

    /// What the members of `unit` would lose if each of `resources` were denied to it.
    pub fn loss<'a>(
        &'a self,
        unit: &Target,
        resources: impl Iterator<Item = ResourceRef<'a>>,
    ) -> Loss<'a> {
        let members: Vec<(&Person, &Viewer)> = (self.members(unit).sorted(None))
            .filter_map(|person| Some((person, self.principals.viewer(&person.id)?)))
            .filter(|(_, viewer)| viewer.active)
            .collect();
        // By principal, the places in `members` of those whom it matches.
        let mut matched = vec![Vec::new(); self.principals.details.len()];
        for (place, (_, viewer)) in members.iter().enumerate() {
            viewer.principals.iter().for_each(|principal| matched[principal.slot()].push(place));
        }
        let (mut lost, mut lost_by_all) = (vec![0_isize; members.len()], 0);
        let (mut named, mut losses) = (FixedBitSet::with_capacity(members.len()), Vec::new());
        for resource in resources {
            let policy = &resource.entry.policy;
            let targets = policy.denies().iter().chain(policy.allows()).chain(&policy.owner);
            named.clear();
            named.extend(targets.flat_map(|target: &Principal| &matched[target.slot()]).copied());
            // For whoever it does not name, the switch alone decides.
            let usual = isize::from(policy.org_wide());
            let mut losers = usual * members.len().cast_signed();
            lost_by_all += usual;
            for place in named.ones() {
                let sees = decide(Some(members[place].1), || Some(policy)).is_visible();
                lost[place] += isize::from(sees) - usual;
                losers += isize::from(sees) - usual;
            }
            losses.push((resource, losers.unsigned_abs()));
        }
        let people = members.iter().zip(lost);
        let people = people.map(|((person, _), own)| (*person, (lost_by_all + own).unsigned_abs()));
        Loss { resources: losses, people: people.filter(|(_, count)| *count > 0).collect() }
    }

    pub(crate) fn owned_by(&self, person: &Id) -> impl Iterator<Item = ResourceRef<'_>> {
        let named = self.resources_naming(&Target::Person(person.clone())).collect::<Vec<_>>();
        named.into_iter().filter(|it| it.owner().is_some_and(|owner| owner.id == *person))
    }

    /// What the owners that it covers have shared without its rule.
    fn shared_without(
        &self,
        standing: &StandingDeny,
    ) -> impl Iterator<Item = ResourceRef<'_>> + use<'_> {
        let denied = self.principals.find(&standing.deny);
        let unit = standing.owners.as_ref().and_then(|unit| self.principals.find(unit));
        let owners = unit.into_iter().flat_map(|unit| self.matched_by(unit));
        let owned = owners.flat_map(move |owner| {
            ResourceType::ALL.into_iter().flat_map(move |kind| {
                let slots = self.tied(owner, kind, Tie::Owner);
                slots.map(move |slot| self.resource_at(Handle::new(kind, slot)))
            })
        });
        let anyones = standing.owners.is_none().then(|| self.every_resource());
        owned.chain(anyones.into_iter().flatten()).filter(move |it| {
            it.level() != Level::Private
                && denied.is_none_or(|denied| !it.entry.policy.denies().contains(&denied))
        })
    }
}

impl ResourceRef<'_> {
    /// Whether a deny rule names `target`.
    pub fn denies(self, target: &Target) -> bool {
        let found = self.index.principals.find(target);
        found.is_some_and(|target| self.entry.policy.denies().contains(&target))
    }
}
