//! After any sequence of changes, every answer of the index is the naive model's, in order.

#![expect(clippy::unwrap_used, reason = "a test stops at its first surprise")]

mod news;
mod reference;

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use reference::{Change as Modelled, TYPES, World};
use serde_json::{from_value, json};
use viewshed_core::*;

fn id(text: &str) -> Id {
    Id::new(text).unwrap()
}

fn target((kind, id): &reference::Target) -> Target {
    from_value(json!({*kind: id})).unwrap()
}

fn draft(draft: &mut Draft, change: Modelled) -> Result<(), Refusal> {
    match change {
        Modelled::AddUnit((kind, unit)) => {
            draft.put_unit(Unit::new(from_value(json!(kind)).unwrap(), id(&unit), &unit))?
        }
        Modelled::DeleteUnit(unit) => draft.delete_unit(&target(&unit))?,
        Modelled::PutPerson(name, person) => draft.put_person(Person {
            department: person.department.as_deref().map(id),
            groups: person.groups.iter().map(|group| id(group)).collect(),
            suspended: person.suspended,
            disabled: person.disabled,
            ..Person::new(id(&name), person.name.0, format!("{name}@example.com"))
        })?,
        Modelled::RemovePerson(person) => draft.remove_person(&id(&person))?,
        Modelled::PutResource(name, resource) => {
            let created_at = Timestamp::from_micros(resource.created.into());
            let rule =
                |named, pushed| Rule { pushed, ..Rule::new(target(named), None, created_at) };
            let (kind, owner) =
                (ResourceType::parse(resource.kind).unwrap(), resource.owner.as_deref().map(id));
            let sharing = Sharing {
                org_wide: resource.org_wide,
                allow: resource.allow.iter().map(|(named, &pushed)| rule(named, pushed)).collect(),
                deny: resource.deny.iter().map(|named| rule(named, false)).collect(),
            };
            draft.put_resource(Resource {
                sharing,
                ..Resource::new(id(&name), kind, resource.name.0, owner, created_at)
            })?;
        }
        Modelled::DeleteResource(resource) => draft.delete_resource(&id(&resource)),
        Modelled::Shelve(person, resource, add) => {
            draft.shelve(
                &id(&person),
                &id(&resource),
                if add { Choice::Added } else { Choice::Removed },
            )?;
        }
    }
    Ok(())
}

/// The last state of each record, as a store would hold it.
#[derive(Default)]
struct Snapshot {
    records: BTreeMap<String, Change>,
    choices: BTreeMap<(Id, Id), Change>,
}

impl Snapshot {
    fn write(&mut self, change: &Change) {
        let key = match change {
            Change::Person(Person { id, .. })
            | Change::Unit(Unit { id, .. })
            | Change::Resource(Resource { id, .. }) => id,
            Change::ResourceDeleted(id) => {
                self.choices.retain(|(_, resource), _| resource != id);
                id
            }
            Change::Choice { person, resource, .. } => {
                return drop(
                    self.choices.insert((person.clone(), resource.clone()), change.clone()),
                );
            }
            _ => return,
        };
        self.records.insert(key.to_string(), change.clone());
    }

    fn load(&self) -> Index {
        let mut index = Index::default();
        index.apply(self.records.values().chain(self.choices.values()).cloned());
        index
    }
}

/// The whole set, read two at a time through its cursors.
fn paged(set: &ResourceSet, sort: Sort) -> Vec<String> {
    let (mut ids, mut after) = (Vec::new(), None);
    while let page @ [.., last] = &set.sorted(sort, after.as_ref()).take(2).collect::<Vec<_>>()[..]
    {
        ids.extend(page.iter().map(|resource| resource.id().to_string()));
        after = Some(last.sort_key(sort));
    }
    assert_eq!(set.total(), ids.len());
    ids
}

fn assert_agreement(index: &Index, world: &World) {
    for person in world.people.keys().map(String::as_str).chain(["nobody"]) {
        for (sort, by_name) in [(Sort::Newest, false), (Sort::Name, true)] {
            for kind in [None, Some(TYPES[0]), Some(TYPES[5])] {
                let seen = |id: &str, r: &reference::Resource| {
                    kind.is_none_or(|k| k == r.kind) && world.sees(person, id)
                };
                let mut set = index.visible(person, kind.and_then(ResourceType::parse));
                assert_eq!(paged(&set, sort), world.list(by_name, seen));
                set.retain_named("ÔNG");
                assert_eq!(
                    paged(&set, sort),
                    world.list(by_name, |id, r| seen(id, r) && r.name.1.contains("ong"))
                );
            }
        }
        for state in ["shelf", "offered", "removed"] {
            let set = index.library(person, from_value(json!(state)).unwrap(), None);
            assert_eq!(
                paged(&set, Sort::Newest),
                world.list(false, |id, _| world.library_state(person, id) == Some(state))
            );
        }
        let mut denied = index.inventory(None);
        denied.retain_denied_to(person);
        assert_eq!(
            paged(&denied, Sort::Newest),
            world.list(false, |id, _| world.decide(person, id).0 == "deny")
        );
        for resource in world.resources.keys().map(String::as_str).chain(["nothing"]) {
            let (step, targets) = world.decide(person, resource);
            assert_eq!(json!(index.decide(person, resource)), step, "{person} and {resource}");
            assert_eq!(index.access(person, resource).read, world.sees(person, resource));
            let Some(stored) = index.resource(resource) else { continue };
            assert_eq!(
                json!(index.library_state(person, stored)),
                json!(world.library_state(person, resource))
            );
            let explained = index.explain(person, &stored.to_record());
            assert_eq!(json!(explained.step), step);
            assert!(
                explained.rules.into_iter().map(|rule| rule.target).eq(targets.iter().map(target))
            );
        }
    }
    for resource in world.resources.keys() {
        let audience = index.audience(&index.resource(resource).unwrap().to_record());
        let people: Vec<_> = audience.sorted(None).map(|person| person.id.as_str()).collect();
        assert_eq!((audience.total(), &people), (people.len(), &world.audience(resource)));
        let mut people = people;
        people.sort_unstable();
        assert!(audience.by_id(1).map(|person| person.id.as_str()).eq(people.into_iter().skip(1)));
    }
    for wanted in [true, false] {
        let is_inactive = |owner: &String| index.person(owner).is_some_and(|it| !it.is_active());
        let mut set = index.inventory(None);
        set.retain_owner_inactive(wanted);
        assert_eq!(
            paged(&set, Sort::Newest),
            world.list(false, |_, it| it.owner.as_ref().is_some_and(is_inactive) == wanted)
        );
        let mut set = index.inventory(None);
        set.retain_ownerless(wanted);
        assert_eq!(
            paged(&set, Sort::Newest),
            world.list(false, |_, it| it.owner.is_none() == wanted)
        );
    }
    for level in [Level::Everyone, Level::Restricted, Level::Private] {
        let mut set = index.inventory(None);
        set.retain_level(level);
        let has_level = |id: &str| index.resource(id).unwrap().level() == level;
        assert_eq!(paged(&set, Sort::Newest), world.list(false, |id, _| has_level(id)));
    }
    let retired = Vec::from_iter(index.retired().cloned());
    assert!(!retired.iter().any(|target| index.exists(target)));
    for rule in world.resources.values().flat_map(|resource| &resource.deny).map(target) {
        assert_eq!(retired.contains(&rule), !index.exists(&rule));
    }
    let everything = index.inventory(None);
    let (groups, departments) = (index.units(UnitKind::Group), index.units(UnitKind::Department));
    let units = groups.by_id(0).chain(departments.by_id(0)).map(Unit::target);
    for owners in units.chain(retired).map(Some).chain([None]) {
        let standing = json!({
            "id": "std", "owners": owners, "deny": {"group": "unused"}, "except": [],
            "created_at": Timestamp::default(),
        });
        let standing: StandingDeny = from_value(standing).unwrap();
        let is_due = |it: &ResourceRef| {
            it.level() != Level::Private && standing.binds(it.id(), it.kind(), it.owner())
        };
        assert_eq!(
            BTreeSet::from_iter(index.awaiting(&standing).map(|it| it.id())),
            everything.unordered().filter(is_due).map(|it| it.id()).collect()
        );
    }
}

fn run(seed: u64, resource_ids: usize, commits: usize, check_every: usize) {
    println!("seed {seed}");
    let (mut random, mut world) = (StdRng::seed_from_u64(seed), World::default());
    let (mut index, mut snapshot, mut pending) =
        (Index::default(), Snapshot::default(), Pending::default());
    let mut commit = |index: &mut Index, pending: &mut Pending| {
        let changes = std::mem::take(pending).finish(index, viewshed_core::Timestamp::now());
        changes.iter().for_each(|change| snapshot.write(change));
        index.apply(changes);
        snapshot.load()
    };
    for number in 1..=commits {
        for _ in 0..random.random_range(1..=resource_ids / 4) {
            let change = world.change(&mut random, resource_ids);
            // A library choice is made on its own, about what is stored.
            let stands_alone = matches!(change, Modelled::Shelve(..));
            if stands_alone {
                commit(&mut index, &mut pending);
            }
            draft(
                &mut Draft::new(&index, &mut pending, Capabilities::all(), Source::Local),
                change,
            )
            .unwrap();
            if stands_alone {
                commit(&mut index, &mut pending);
            }
        }
        let built_afresh = commit(&mut index, &mut pending);
        if number % check_every == 0 {
            assert_agreement(&index, &world);
            assert_agreement(&built_afresh, &world);
        }
    }
}

#[test]
fn small_worlds_agree_with_the_reference() {
    (0..30).for_each(|seed| run(seed, 16, 60, 10));
}

/// Large enough that lists of the few things that someone sees take their other path.
#[test]
fn sparse_worlds_agree_with_the_reference() {
    (0..3).for_each(|seed| run(seed, 700, 24, 12));
}
