//! An address that passes from a leaver's record to another takes the leaver's denies with it.
//! Otherwise removing someone and adding them again would lift those.

use std::collections::{BTreeMap, BTreeSet};

use super::{Draft, Pending, tidy};
use crate::{AddressHash, Id, Index, Past, Person, Refusal, Rule, Target};

/// Each costs one hash for every address that is added.
const MAX_KEYS: usize = 32;

/// What a record that takes an address is held to.
#[derive(Debug, Default)]
pub struct Inheritance {
    /// Whether a deny rule that hid something from an earlier holder follows the address.
    pub takes_denies: bool,
    /// The live groups and departments that a deny names, and that an earlier holder was in.
    pub units: Vec<Target>,
}

impl Draft<'_> {
    pub fn inheritance(&self, email: &str) -> Inheritance {
        let earlier = self.earlier_holders(email);
        let mut units: Vec<_> = earlier.iter().flat_map(|(_, one)| one.last_units()).collect();
        units.retain(|unit| self.unit(unit).is_some() && self.index.is_denied_anywhere(unit));
        tidy(&mut units);
        let takes_denies = earlier.iter().any(|(_, one)| self.leaves_denies(one));
        Inheritance { takes_denies, units }
    }

    /// Adds to what is remembered of a person, as an export gave it.
    pub fn add_past(&mut self, person: &Id, past: Past) -> Result<(), Refusal> {
        let found = self.person_or_removed(person).cloned();
        let mut person = found.ok_or_else(|| Refusal::unknown_target("person", person))?;
        let mut keys: BTreeSet<u128> = self.address_keys().collect();
        keys.extend(past.addresses.iter().map(|hash| hash.key));
        if keys.len() > MAX_KEYS {
            let most = MAX_KEYS;
            return Err(Refusal::invalid(format!(
                "past: addresses can come from at most {most} organisations' exports"
            )));
        }
        let known = person.past.get_or_insert_default();
        known.addresses.extend(past.addresses);
        known.units.extend(past.units.into_iter().filter(|_| person.removed));
        tidy(&mut known.addresses);
        tidy(&mut known.units);
        self.keep_person(person);
        Ok(())
    }

    /// Each person who has taken an earlier holder's denies here, and that holder.
    pub fn heirs(&self) -> impl Iterator<Item = (&Id, &Id)> {
        let heirs = self.pending.predecessors.iter();
        let pairs = heirs.flat_map(|(heir, all)| all.iter().map(move |one| (heir, one)));
        pairs
            .filter(|(_, one)| self.person_or_removed(one).is_some_and(|it| self.leaves_denies(it)))
    }

    pub(super) fn earlier_holders(&self, email: &str) -> Vec<(AddressHash, &Person)> {
        let stored = self.index.former_addresses().holders(email);
        let all: BTreeSet<_> = stored.chain(self.pending.former_addresses.holders(email)).collect();
        let records =
            all.into_iter().filter_map(|(hash, id)| Some((*hash, self.person_or_removed(id)?)));
        records.filter(|(hash, person)| person.former_addresses().contains(hash)).collect()
    }

    /// Gives `heir` the place of whoever gave up their address. [`Pending::finish`] adds the rules.
    pub(super) fn succeed(&mut self, heir: &mut Person) {
        let earlier = self.earlier_holders(&heir.email).into_iter();
        for (hash, mut one) in earlier.map(|(hash, one)| (hash, one.clone())).collect::<Vec<_>>() {
            if one.id == heir.id {
                heir.forget_address(hash);
                continue;
            }
            heir.former.extend(self.deleted_units_of(&one));
            let mut line = self.pending.predecessors.get(&one.id).cloned().unwrap_or_default();
            line.push(one.id.clone());
            self.pending.predecessors.entry(heir.id.clone()).or_default().extend(line);
            one.forget_address(hash);
            self.keep_person(one);
        }
    }

    /// Remembers that `person` had `email`.
    pub(super) fn give_up_address(&self, person: &mut Person, email: &str) {
        let key = self.address_keys().next().unwrap_or_else(rand::random);
        let addresses = &mut person.past.get_or_insert_default().addresses;
        addresses.push(AddressHash::new(key, email));
        tidy(addresses);
    }

    fn address_keys(&self) -> impl Iterator<Item = u128> {
        self.index.former_addresses().keys().chain(self.pending.former_addresses.keys())
    }

    /// The deleted groups and departments whose denies hid from them, or would have.
    pub(super) fn deleted_units_of(&self, person: &Person) -> Vec<Target> {
        let is_deleted = |unit: &Target| self.unit_or_deleted(unit).is_some_and(|it| it.deleted);
        person.former.iter().cloned().chain(person.last_units().filter(is_deleted)).collect()
    }

    fn leaves_denies(&self, person: &Person) -> bool {
        let own = Target::Person(person.id.clone());
        self.deleted_units_of(person)
            .iter()
            .chain([&own])
            .any(|it| self.index.is_denied_anywhere(it))
    }
}

impl Pending {
    /// Beside each deny that names an earlier holder goes one that names their heir.
    pub(super) fn pass_on_denies(&mut self, index: &Index) {
        let mut heirs: BTreeMap<Target, Vec<Id>> = BTreeMap::new();
        for (heir, all) in std::mem::take(&mut self.predecessors) {
            for one in all {
                heirs.entry(Target::Person(one)).or_default().push(heir.clone());
            }
        }
        if heirs.is_empty() {
            return;
        }
        self.draft_resources_naming(index, heirs.keys());
        for resource in self.resources.values_mut().flatten() {
            let deny = &mut resource.sharing.deny;
            let named: Vec<Rule> =
                deny.iter().filter(|rule| heirs.contains_key(&rule.target)).cloned().collect();
            for rule in named {
                for heir in heirs[&rule.target].iter().cloned().map(Target::Person) {
                    if deny.iter().all(|other| other.target != heir) {
                        deny.push(Rule::new(heir, rule.created_by.clone(), rule.created_at));
                    }
                }
            }
        }
    }
}

impl Index {
    /// What an export must carry of a person's past, which is nothing unless a deny concerns them.
    pub fn denied_past(&self, person: &str) -> Option<Past> {
        let person = self.person_or_removed(person)?;
        let addresses = person.past.as_ref()?.addresses.clone();
        let mut units: Vec<_> = person.last_units().chain(person.former.clone()).collect();
        units.retain(|unit| self.is_denied_anywhere(unit));
        tidy(&mut units);
        let is_denied =
            !units.is_empty() || self.is_denied_anywhere(&Target::Person(person.id.clone()));
        // The units of someone who is not removed are on their own line.
        units.retain(|_| person.removed);
        is_denied.then_some(Past { addresses, units })
    }
}
