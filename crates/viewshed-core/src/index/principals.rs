//! People, groups and departments, by slot.

use compact_str::CompactString;
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::FormerAddresses;
use super::blocks::Blocks;
use super::order::{Order, opening};
use super::postings::Postings;
use crate::decision::{Principal, Viewer};
use crate::{Id, Person, Target, Unit, UnitKind, fold};

pub(super) enum Record {
    /// Named by something, but not loaded yet. Its rules are in force all the same.
    Absent,
    Person(Box<Person>),
    Unit(Box<Unit>),
}

pub(super) struct Details {
    pub target: Target,
    pub record: Record,
    pub folded_name: CompactString,
    /// Of a group or department; of a deleted one, whoever was in it then.
    pub members: Vec<Principal>,
}

#[derive(Default)]
pub(super) struct Principals {
    pub details: Vec<Details>,
    pub postings: Blocks<[Postings; 6]>,
    pub active: FixedBitSet,
    /// The people who are not removed.
    pub people: FixedBitSet,
    pub first_admins: FixedBitSet,
    /// The departments and the groups that are not deleted, by [`UnitKind`].
    pub units: [FixedBitSet; 2],
    pub by_name: Order,
    pub by_id: Order,
    pub by_email: HashMap<String, SmallVec<[Principal; 4]>>,
    pub former_addresses: FormerAddresses,
    /// Held in the table itself, so that finding a person costs one trip to memory.
    viewers: HashMap<Id, Viewer>,
    unit_slots: HashMap<Target, Principal>,
}

impl Principals {
    pub fn find(&self, target: &Target) -> Option<Principal> {
        match target {
            Target::Person(id) => self.viewer(id).map(|viewer| viewer.me),
            _ => self.unit_slots.get(target).copied(),
        }
    }

    #[inline]
    pub fn viewer(&self, person: &str) -> Option<&Viewer> {
        self.viewers.get(person)
    }

    pub fn target(&self, principal: Principal) -> &Target {
        &self.details[principal.slot()].target
    }

    pub fn person(&self, principal: Principal) -> Option<&Person> {
        match &self.details[principal.slot()].record {
            Record::Person(person) => Some(person),
            _ => None,
        }
    }

    pub fn unit(&self, principal: Principal) -> Option<&Unit> {
        match &self.details[principal.slot()].record {
            Record::Unit(unit) => Some(unit),
            _ => None,
        }
    }

    pub fn name_key(&self, slot: usize) -> (&str, &Id) {
        (&self.details[slot].folded_name, self.details[slot].target.id())
    }

    pub fn intern(&mut self, target: Target) -> Principal {
        if let Some(principal) = self.find(&target) {
            return principal;
        }
        let me = Principal::at(self.details.len());
        if let Target::Person(id) = &target {
            self.viewers
                .insert(id.clone(), Viewer { me, active: false, principals: SmallVec::new() });
        } else {
            self.unit_slots.insert(target.clone(), me);
        }
        let (record, members) = (Record::Absent, Vec::new());
        self.details.push(Details { target, record, folded_name: "".into(), members });
        self.postings.push(Default::default());
        let people = [&mut self.active, &mut self.people, &mut self.first_admins];
        for set in people.into_iter().chain(&mut self.units) {
            set.grow(self.details.len());
        }
        self.by_name.mark_moved(me.slot());
        self.by_id.mark_moved(me.slot());
        me
    }

    pub fn put_person(&mut self, mut person: Person) {
        person.groups.shrink_to_fit();
        let me = self.intern(Target::Person(person.id.clone()));
        let units = person.units().chain(person.former.iter().cloned());
        let mut principals: Vec<_> = units.map(|unit| self.intern(unit)).chain([me]).collect();
        principals.sort_unstable();
        principals.dedup();
        let active = person.is_active();
        let viewer = Viewer { me, active, principals: principals.as_slice().into() };
        let old = self.viewers.insert(person.id.clone(), viewer);
        self.update_memberships(
            me,
            &old.map(|old| old.principals).unwrap_or_default(),
            &principals,
        );
        self.update_email(me, &person);
        self.active.set(me.slot(), active);
        self.people.set(me.slot(), !person.removed);
        self.first_admins.set(me.slot(), person.first_admin && !person.removed);
        self.set_record(me, fold(&person.name), Record::Person(Box::new(person)));
    }

    pub fn put_unit(&mut self, unit: Unit) -> Principal {
        let me = self.intern(unit.target());
        self.units[unit.kind as usize].set(me.slot(), !unit.deleted);
        self.set_record(me, fold(&unit.name), Record::Unit(Box::new(unit)));
        me
    }

    pub fn units_of(&self, kind: UnitKind) -> &FixedBitSet {
        &self.units[kind as usize]
    }

    pub fn settle(&mut self) {
        let mut by_name = std::mem::take(&mut self.by_name);
        let name = |slot| opening(self.name_key(slot).0);
        by_name.settle(|_| true, name, |a, b| self.name_key(a).cmp(&self.name_key(b)));
        self.by_name = by_name;
        let id = |slot: usize| self.details[slot].target.id();
        self.by_id.settle(|_| true, |slot| opening(id(slot)), |a, b| id(a).cmp(id(b)));
    }

    fn update_memberships(&mut self, me: Principal, old: &[Principal], new: &[Principal]) {
        for left in old.iter().filter(|unit| new.binary_search(unit).is_err()) {
            let members = &mut self.details[left.slot()].members;
            if let Some(place) = members.iter().position(|&member| member == me) {
                members.swap_remove(place);
            }
        }
        for joined in new.iter().filter(|&&unit| unit != me && old.binary_search(&unit).is_err()) {
            self.details[joined.slot()].members.push(me);
        }
    }

    fn update_email(&mut self, me: Principal, person: &Person) {
        if let Record::Person(old) = &self.details[me.slot()].record {
            self.former_addresses.forget(old);
        }
        self.former_addresses.add(person);
        if let Some(old) = self.person(me).map(|old| old.email.to_lowercase())
            && let Some(mut holders) = self.by_email.remove(&old)
        {
            holders.retain(|&mut holder| holder != me);
            if !holders.is_empty() {
                self.by_email.insert(old, holders);
            }
        }
        if !person.removed {
            self.by_email.entry(person.email.to_lowercase()).or_default().push(me);
        }
    }

    fn set_record(&mut self, me: Principal, folded_name: String, record: Record) {
        let details = &mut self.details[me.slot()];
        if details.folded_name != folded_name {
            details.folded_name = CompactString::new(folded_name);
            self.by_name.mark_moved(me.slot());
        }
        details.record = record;
    }
}
