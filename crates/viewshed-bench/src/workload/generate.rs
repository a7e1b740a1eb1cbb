//! The proportions of the workload.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;
use viewshed_core::{Id, Person, Resource, ResourceType, Rule, Target, Timestamp, Unit, UnitKind};

use super::{Shape, Workload, pick, words};

/// The start of 2025.
const FOUNDED_MICROS: i64 = 1_735_689_600_000_000;

/// Picks rank `r`, from 0, in proportion to `1 / (r + 1)`.
pub fn zipf(ranks: usize) -> Result<WeightedIndex<f64>> {
    Ok(WeightedIndex::new((1..=ranks).map(|rank| 1.0 / rank as f64))?)
}

impl Workload {
    pub fn generate(shape: Shape, seed: u64) -> Result<Self> {
        let rng = &mut StdRng::seed_from_u64(seed);
        let contractors = Unit::new(UnitKind::Group, Id::new("contractors")?, "Contractors");
        let mut workload = Self {
            departments: units(UnitKind::Department, "dep", shape.people.div_ceil(500), rng)?,
            groups: units(UnitKind::Group, "grp", (shape.people / 20).max(4) - 1, rng)?,
            people: Vec::new(),
            resources: Vec::new(),
        };
        let sizes = zipf(workload.groups.len())?;
        for number in 0..shape.people {
            let mut person = workload.person(number, &sizes, rng)?;
            person.groups.extend(rng.random_bool(0.1).then(|| contractors.id.clone()));
            workload.people.push(person);
        }
        let named_groups = if shape.skewed {
            workload.people.iter().flat_map(|person| person.groups.clone()).collect()
        } else {
            workload.groups.iter().map(|group| group.id.clone()).collect_vec()
        };
        let targets = Targets { workload: &workload, groups: &named_groups };
        workload.resources = (0..shape.people * 10)
            .map(|number| targets.resource(number, &contractors, rng))
            .collect::<Result<_>>()?;
        workload.groups.push(contractors);
        Ok(workload)
    }

    fn person(
        &self,
        number: usize,
        sizes: &WeightedIndex<f64>,
        rng: &mut StdRng,
    ) -> Result<Person> {
        let email = format!("person{number}@example.com");
        let mut person = Person::new(id("per", rng)?, words::person_name(rng), email);
        person.suspended = rng.random_bool(0.02);
        person.department = Some(pick(&self.departments, rng).id.clone());
        let count = rng.random_range(if number % 100 == 99 { 201..=220 } else { 1..=11 });
        let ranks = sizes.sample_iter(rng).unique().take(self.groups.len().min(count));
        person.groups = ranks.map(|rank| self.groups[rank].id.clone()).collect();
        Ok(person)
    }
}

/// Whom rules may name.
struct Targets<'a> {
    workload: &'a Workload,
    groups: &'a [Id],
}

impl Targets<'_> {
    fn any(&self, rng: &mut StdRng) -> Target {
        match rng.random_range(0..100) {
            0..20 => pick(&self.workload.departments, rng).target(),
            20..70 => Target::Group(pick(self.groups, rng).clone()),
            _ => Target::Person(pick(&self.workload.people, rng).id.clone()),
        }
    }

    fn resource(&self, number: usize, contractors: &Unit, rng: &mut StdRng) -> Result<Resource> {
        let created = Timestamp::from_micros(FOUNDED_MICROS) + Duration::from_secs(number as u64);
        let kind = *pick(&ResourceType::ALL, rng);
        let owner = Some(pick(&self.workload.people, rng).id.clone());
        let mut resource =
            Resource::new(id("res", rng)?, kind, words::resource_name(rng), owner, created);
        resource.description = words::description(rng);

        let rule = |target| Rule::new(target, None, created);
        let sharing = &mut resource.sharing;
        match rng.random_range(0..100) {
            0..60 => return Ok(resource),
            60..95 => {
                let targets = (0..rng.random_range(1..=8)).map(|_| self.any(rng));
                sharing.allow = targets.unique().map(rule).collect();
                for rule in &mut sharing.allow {
                    rule.pushed = kind.can_be_pushed() && rng.random_bool(0.2);
                }
            }
            _ => sharing.org_wide = true,
        }
        if rng.random_bool(0.1) {
            let targets = (0..rng.random_range(1..=2))
                .map(|_| if rng.random_bool(0.5) { contractors.target() } else { self.any(rng) });
            sharing.deny = targets.unique().map(rule).collect();
        }
        Ok(resource)
    }
}

fn units(kind: UnitKind, prefix: &str, count: usize, rng: &mut StdRng) -> Result<Vec<Unit>> {
    (0..count).map(|n| Ok(Unit::new(kind, id(prefix, rng)?, format!("{kind:?} {n}")))).collect()
}

/// As long as the ids that the server makes.
fn id(prefix: &str, rng: &mut StdRng) -> Result<Id> {
    Ok(Id::new(&format!("{prefix}_{:020x}", rng.random::<u128>() >> 48))?)
}
