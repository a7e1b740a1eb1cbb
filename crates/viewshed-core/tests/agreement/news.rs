//! However a person's row is written, their news is that of a plain set of ids.

use std::collections::{BTreeSet, HashMap};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use viewshed_core::*;

use super::id;

const PEOPLE: [&str; 3] = ["ana", "bo", "cy"];
const GROUPS: [&str; 3] = ["sales", "legal", "temps"];
const RESOURCES: usize = 1_000;

fn person(name: &str, rng: &mut StdRng) -> Change {
    let mut person = Person::new(id(name), name, format!("{name}@example.com"));
    person.groups = GROUPS.into_iter().filter(|_| rng.random_bool(0.6)).map(id).collect();
    Change::Person(person)
}

fn resource(name: &str, rng: &mut StdRng) -> Change {
    let (now, kind) = (Timestamp::default(), ResourceType::ALL[rng.random_range(0..6)]);
    let owner = rng.random_bool(0.1).then(|| id(PEOPLE[rng.random_range(0..3)]));
    let mut resource = Resource::new(id(name), kind, name, owner, now);
    resource.sharing.org_wide = rng.random_bool(0.4);
    for rule in GROUPS.map(|group| Rule::new(Target::Group(id(group)), None, now)) {
        match rng.random_range(0..10) {
            0 => resource.sharing.deny.push(rule),
            1 | 2 => resource.sharing.allow.push(rule),
            _ => {}
        }
    }
    Change::Resource(resource)
}

fn ids(set: &ResourceSet) -> BTreeSet<String> {
    set.unordered().map(|resource| resource.id().to_string()).collect()
}

/// The store's part.
#[derive(Default)]
struct Stored {
    rows: HashMap<&'static str, Seen>,
    rosters: RosterTexts,
    latest: HashMap<String, String>,
}

impl Stored {
    fn keep(&mut self, person: &'static str, marking: Marking) {
        for NewRoster { id, audience, resources } in marking.new_rosters {
            self.latest.insert(audience, id.to_string());
            self.rosters.insert(id.to_string(), resources);
        }
        self.rows.insert(person, marking.seen);
    }
}

#[test]
fn news_is_what_a_plain_set_of_ids_gives() {
    for seed in 0..4 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut log: Vec<_> = PEOPLE.map(|name| person(name, rng)).into();
        log.extend((0..RESOURCES).map(|n| resource(&format!("r{n}"), rng)));
        let (mut index, mut stored) = (Index::default(), Stored::default());
        index.apply(log.clone());
        let mut plain = HashMap::<&str, BTreeSet<String>>::new();
        for step in 0..300 {
            // Few ids change, so that deleted ones come back.
            let any = |rng: &mut StdRng| format!("r{}", rng.random_range(0..RESOURCES / 8));
            let change = match rng.random_range(0..30) {
                0 => person(PEOPLE[rng.random_range(0..3)], rng),
                1..12 => Change::ResourceDeleted(id(&any(rng))),
                _ => resource(&any(rng), rng),
            };
            log.push(change.clone());
            index.apply([change]);
            if rng.random_bool(0.02) {
                index = Index::default();
                index.apply(log.clone());
            }

            let who = PEOPLE[rng.random_range(0..3)];
            let (row, seen) =
                (stored.rows.entry(who).or_default().clone(), plain.entry(who).or_default());
            let visible = ids(&index.visible(who, None));
            let mut own = index.visible(who, None);
            own.retain_owned_by(who);
            let news = index.news(who, None, &row, &stored.rosters).unwrap();
            assert_eq!(ids(&news), &(&visible - seen) - &ids(&own), "seed {seed}, step {step}");
            assert_eq!(news.total(), ids(&news).len());

            let named = [any(rng), any(rng), any(rng)];
            let (marking, after) = match rng.random_range(0..8) {
                0 => (index.mark_all_seen(who, &stored.latest, &row, &stored.rosters), visible),
                1 => {
                    let after = &visible & &(&*seen | &named.iter().cloned().collect());
                    let named = named.each_ref().map(String::as_str);
                    (index.mark_seen(who, &named, &row, &stored.rosters), after)
                }
                _ => continue,
            };
            let marking = marking.unwrap();
            assert_eq!(marking.marked, after.difference(seen).count(), "seed {seed}, step {step}");
            stored.keep(who, marking);
            *seen = after;
        }
        assert!(stored.rosters.len() > stored.latest.len(), "some roster was replaced");
        assert!(stored.latest.keys().any(|audience| audience.starts_with("denied")));
    }
}
