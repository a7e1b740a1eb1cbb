//! A made-up organisation, and the right answers about it.

mod generate;
mod import;
mod reference;
mod words;

use clap::ValueEnum;
pub use generate::zipf;
pub use import::wanted;
use rand::prelude::*;
pub use reference::{Asker, PAGE, Page};
use viewshed_core::{Change, Index, Person, Resource, ResourceType, Unit};
pub use words::{TOPICS, sentence};

#[derive(Clone, Copy, ValueEnum)]
pub enum Preset {
    /// 10,000 people and 100,000 resources.
    #[value(name = "org-10k")]
    Org10k,
    /// 100,000 people and 1,000,000 resources.
    #[value(name = "org-100k")]
    Org100k,
    /// `org-100k`, but a rule is as likely to name a group as the group is large.
    Skewed,
}

impl Preset {
    pub fn shape(self) -> Shape {
        match self {
            Self::Org10k => Shape { people: 10_000, skewed: false },
            Self::Org100k => Shape { people: 100_000, skewed: false },
            Self::Skewed => Shape { people: 100_000, skewed: true },
        }
    }
}

/// Every other count follows from the number of people.
#[derive(Clone, Copy)]
pub struct Shape {
    pub people: usize,
    pub skewed: bool,
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let skewed = if self.skewed { ", skewed" } else { "" };
        write!(f, "{} people{skewed}", self.people)
    }
}

pub struct Workload {
    pub departments: Vec<Unit>,
    pub groups: Vec<Unit>,
    pub people: Vec<Person>,
    /// Oldest first, and no two of one age.
    pub resources: Vec<Resource>,
}

impl Workload {
    pub fn index(&self) -> Index {
        let units = self.departments.iter().chain(&self.groups).cloned().map(Change::Unit);
        let people = self.people.iter().cloned().map(Change::Person);
        let resources = self.resources.iter().cloned().map(Change::Resource);
        let mut index = Index::default();
        index.apply(units.chain(people).chain(resources));
        index
    }

    pub fn active_person(&self, rng: &mut StdRng) -> &Person {
        loop {
            let person = pick(&self.people, rng);
            if person.is_active() {
                return person;
            }
        }
    }

    /// People and what they open: by turns an agent that they can see, and any resource at all.
    pub fn opens(&self, count: usize, rng: &mut StdRng) -> Vec<(&Person, &Resource)> {
        let agents: Vec<_> = self.of_type(Some(ResourceType::Agent)).collect();
        let open = |number| {
            let person = self.active_person(rng);
            if number % 2 == 1 {
                return (person, pick(&self.resources, rng));
            }
            let asker = Asker::new(person);
            loop {
                let agent = *pick(&agents, rng);
                if asker.sees(agent) {
                    return (person, agent);
                }
            }
        };
        (0..count).map(open).collect()
    }

    /// Newest first.
    pub fn of_type(&self, kind: Option<ResourceType>) -> impl Iterator<Item = &Resource> {
        self.resources.iter().rev().filter(move |it| kind.is_none_or(|kind| kind == it.kind))
    }
}

pub fn pick<'a, T>(items: &'a [T], rng: &mut StdRng) -> &'a T {
    &items[rng.random_range(..items.len())]
}

#[cfg(test)]
mod tests {
    use viewshed_core::Level;

    use super::*;

    fn import_file(seed: u64) -> Vec<u8> {
        let mut file = Vec::new();
        let workload = Workload::generate(Shape { people: 50, skewed: false }, seed).unwrap();
        workload.write_import(&mut file).unwrap();
        file
    }

    #[test]
    fn the_seed_alone_decides_the_import_file() {
        assert_eq!(import_file(1), import_file(1));
        assert_ne!(import_file(1), import_file(2));
    }

    #[test]
    fn org_10k_has_the_stated_shape() {
        let Workload { people, resources, .. } =
            Workload::generate(Preset::Org10k.shape(), 1).unwrap();
        let near = |found: usize, stated: usize| {
            assert!(found.abs_diff(stated) <= stated / 10, "{found} is far from {stated}");
        };
        near(people.iter().map(|person| person.groups.len()).sum(), 80_000);
        near(people.iter().filter(|person| person.groups.len() > 200).count(), 100);
        near(resources.iter().filter(|it| it.sharing.level() == Level::Private).count(), 60_000);
        near(resources.iter().filter(|it| it.sharing.org_wide).count(), 5_000);
        near(resources.iter().filter(|it| !it.sharing.deny.is_empty()).count(), 4_000);
    }
}
