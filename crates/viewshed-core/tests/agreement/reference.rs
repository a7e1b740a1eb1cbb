//! A naive model of the six steps and the library table, and random changes to it. It shares no
//! code with the product.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};

pub const TYPES: [&str; 6] =
    ["agent", "skill", "prompt", "knowledge_base", "connected_app", "artifact"];
/// Each name with the form that it is sorted and searched by.
const NAMES: [(&str, &str); 6] = [
    ("Đồng", "dong"),
    ("dong", "dong"),
    ("Émile", "emile"),
    ("beta", "beta"),
    ("Alpha", "alpha"),
    ("ZONG", "zong"),
];

/// `("group", "g1")` and the like.
pub type Target = (&'static str, String);

#[derive(Clone, Debug)]
pub struct Person {
    pub name: (&'static str, &'static str),
    pub department: Option<String>,
    pub groups: BTreeSet<String>,
    pub suspended: bool,
    pub disabled: bool,
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub kind: &'static str,
    pub name: (&'static str, &'static str),
    /// Seconds into 2026. Few values, so that ties are common and arrivals out of order.
    pub created: u32,
    pub owner: Option<String>,
    pub org_wide: bool,
    /// Each with whether it is pushed.
    pub allow: BTreeMap<Target, bool>,
    pub deny: BTreeSet<Target>,
}

#[derive(Clone, Debug)]
pub enum Change {
    AddUnit(Target),
    DeleteUnit(Target),
    PutPerson(String, Person),
    RemovePerson(String),
    PutResource(String, Resource),
    DeleteResource(String),
    /// A person, a resource, and whether they add it or remove it.
    Shelve(String, String, bool),
}

#[derive(Default)]
pub struct World {
    pub people: BTreeMap<String, Person>,
    pub resources: BTreeMap<String, Resource>,
    units: BTreeSet<Target>,
    former_members: BTreeMap<Target, BTreeSet<String>>,
    added: BTreeMap<(String, String), bool>,
    made: usize,
}

impl World {
    fn matches(&self, id: &str, target: &Target) -> bool {
        let person = &self.people[id];
        let is_in = match target.0 {
            "person" => target.1 == id,
            "group" => person.groups.contains(&target.1),
            _ => person.department.as_ref() == Some(&target.1),
        };
        is_in || self.former_members.get(target).is_some_and(|members| members.contains(id))
    }

    /// The deciding step, and the targets of its matching rules.
    pub fn decide(&self, person: &str, resource: &str) -> (&'static str, Vec<Target>) {
        if self.people.get(person).is_none_or(|person| person.suspended || person.disabled) {
            return ("inactive", vec![]);
        }
        let Some(resource) = self.resources.get(resource) else { return ("missing", vec![]) };
        let denies: Vec<_> =
            resource.deny.iter().filter(|t| self.matches(person, t)).cloned().collect();
        let allows: Vec<_> =
            resource.allow.keys().filter(|t| self.matches(person, t)).cloned().collect();
        match () {
            () if !denies.is_empty() => ("deny", denies),
            () if resource.org_wide => ("org_wide", vec![]),
            () if resource.owner.as_deref() == Some(person) => ("owner", vec![]),
            () if !allows.is_empty() => ("allow", allows),
            () => ("no_match", vec![]),
        }
    }

    pub fn sees(&self, person: &str, resource: &str) -> bool {
        matches!(self.decide(person, resource).0, "org_wide" | "owner" | "allow")
    }

    pub fn library_state(&self, person: &str, id: &str) -> Option<&'static str> {
        let resource = self
            .resources
            .get(id)
            .filter(|r| r.kind != "knowledge_base" && self.sees(person, id))?;
        let added = self.added.get(&(person.into(), id.into()));
        let pushed =
            resource.allow.iter().any(|(target, &pushed)| pushed && self.matches(person, target));
        Some(match () {
            () if resource.owner.as_deref() == Some(person) => "shelf",
            () if added == Some(&false) => "removed",
            () if added == Some(&true) => "shelf",
            () if resource.kind == "artifact" => "offered",
            () if resource.org_wide || pushed => "shelf",
            () => "offered",
        })
    }

    /// The ids of the resources that `keep` holds for, newest first or by name.
    pub fn list(&self, by_name: bool, keep: impl Fn(&str, &Resource) -> bool) -> Vec<&str> {
        let mut list: Vec<_> =
            self.resources.iter().filter(|(id, resource)| keep(id, resource)).collect();
        if by_name {
            list.sort_by_key(|(id, resource)| (resource.name.1, *id));
        } else {
            list.sort_by_key(|(id, resource)| std::cmp::Reverse((resource.created, *id)));
        }
        list.into_iter().map(|(id, _)| id.as_str()).collect()
    }

    pub fn audience(&self, resource: &str) -> Vec<&str> {
        let mut people: Vec<_> =
            self.people.iter().filter(|(id, _)| self.sees(id, resource)).collect();
        people.sort_by_key(|(id, person)| (person.name.1, *id));
        people.into_iter().map(|(id, _)| id.as_str()).collect()
    }

    fn apply(&mut self, change: &Change) {
        match change.clone() {
            Change::AddUnit(unit) => drop(self.units.insert(unit)),
            Change::DeleteUnit(unit) => {
                let members =
                    self.people.keys().filter(|id| self.matches(id, &unit)).cloned().collect();
                for person in self.people.values_mut() {
                    person.groups.remove(&unit.1);
                    person.department.take_if(|department| *department == unit.1);
                }
                self.resources
                    .values_mut()
                    .for_each(|resource| resource.allow.retain(|t, _| *t != unit));
                self.units.remove(&unit);
                self.former_members.insert(unit, members);
            }
            Change::PutPerson(id, person) => drop(self.people.insert(id, person)),
            Change::RemovePerson(id) => {
                self.people.remove(&id);
                for resource in self.resources.values_mut() {
                    resource.owner.take_if(|owner| *owner == id);
                    resource.allow.remove(&("person", id.clone()));
                }
            }
            Change::PutResource(id, resource) => drop(self.resources.insert(id, resource)),
            Change::DeleteResource(id) => {
                self.resources.remove(&id);
                self.added.retain(|(_, resource), _| *resource != id);
            }
            Change::Shelve(person, resource, add) => {
                let key = (person.clone(), resource.clone());
                let before = self.added.remove(&key);
                if !add
                    || before == Some(true)
                    || self.library_state(&person, &resource) != Some("shelf")
                {
                    self.added.insert(key, add);
                }
            }
        }
    }

    /// Makes one valid random change. Resource ids come from `0..ids`, so deleted ones return.
    pub fn change(&mut self, random: &mut StdRng, ids: usize) -> Change {
        self.made += 1;
        let change = std::iter::repeat_with(|| self.propose(random, ids)).flatten().next().unwrap();
        self.apply(&change);
        change
    }

    fn propose(&self, random: &mut StdRng, ids: usize) -> Option<Change> {
        let person = self.people.keys().choose(random).cloned();
        let id = format!("r{}", random.random_range(0..ids));
        Some(match random.random_range(0..100) {
            _ if self.units.len() < 5 => {
                let kind = if random.random_bool(0.4) { "department" } else { "group" };
                Change::AddUnit((kind, format!("u{}", self.made)))
            }
            _ if self.people.len() < 7 => {
                Change::PutPerson(format!("p{}", self.made), self.any_person(random))
            }
            0..2 => Change::DeleteUnit(self.units.iter().choose(random)?.clone()),
            2..3 => Change::RemovePerson(person?),
            3..15 => Change::PutPerson(person?, self.any_person(random)),
            15..21 => Change::DeleteResource(id),
            21..70 => Change::PutResource(id.clone(), self.any_resource(random, &id, ids)),
            _ => {
                let (person, add) = (person?, random.random_bool(0.5));
                self.library_state(&person, &id)?;
                let owns = self.resources[&id].owner.as_ref() == Some(&person);
                (add || !owns).then_some(Change::Shelve(person, id, add))?
            }
        })
    }

    fn any_person(&self, random: &mut StdRng) -> Person {
        let of_kind =
            |kind| self.units.iter().filter(move |unit| unit.0 == kind).map(|unit| unit.1.clone());
        Person {
            name: *NAMES.choose(random).unwrap(),
            department: of_kind("department").choose(random).filter(|_| random.random_bool(0.8)),
            groups: of_kind("group").filter(|_| random.random_bool(0.35)).collect(),
            suspended: random.random_bool(0.08),
            disabled: random.random_bool(0.08),
        }
    }

    /// In a large world most resources are agents that almost nobody sees, as in a real one.
    fn any_resource(&self, random: &mut StdRng, id: &str, ids: usize) -> Resource {
        let (old, is_sparse) = (self.resources.get(id), ids > 100 && random.random_bool(0.97));
        let people = self.people.keys().map(|id| ("person", id.clone()));
        let targets: Vec<Target> =
            self.units.iter().cloned().chain(people).filter(|_| !is_sparse).collect();
        let kind = old
            .map_or(if is_sparse { "agent" } else { TYPES.choose(random).unwrap() }, |old| {
                old.kind
            });
        let org_wide = !is_sparse && random.random_bool(0.25);
        let allow: Vec<_> =
            targets.iter().filter(|_| !org_wide && random.random_bool(0.2)).cloned().collect();
        let kept_denies = old.iter().flat_map(|old| &old.deny).filter(|_| random.random_bool(0.7));
        let mut deny: BTreeSet<_> = kept_denies.cloned().collect();
        deny.extend(targets.iter().filter(|_| random.random_bool(0.07)).cloned());
        Resource {
            kind,
            name: *NAMES.choose(random).unwrap(),
            created: random.random_range(0..8),
            owner: self
                .people
                .keys()
                .choose(random)
                .filter(|_| !is_sparse && random.random_bool(0.8))
                .cloned(),
            org_wide,
            allow: allow.into_iter().map(|target| (target, random.random_bool(0.5))).collect(),
            deny,
        }
    }
}
