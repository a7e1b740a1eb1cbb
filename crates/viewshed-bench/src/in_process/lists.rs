//! The other questions that the index answers, each checked against brute force.

use std::fmt::Debug;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::prelude::*;
use viewshed_core::{
    Index, Level, LibraryState, Person, PrincipalSet, Resource, ResourceType, Rule, Sort, fold,
};

use super::page;
use crate::race::race;
use crate::report::{Report, time};
use crate::workload::{Asker, PAGE, Page, TOPICS, Workload, pick};

const TIMED: usize = 2_200;
/// Brute force takes up to a second a question.
const CHECKED: usize = 3;
const AGENTS: Option<ResourceType> = Some(ResourceType::Agent);

pub fn measure(
    report: &Report,
    workload: &Workload,
    index: &Index,
    rng: &mut StdRng,
) -> Result<()> {
    let opens = workload.opens(TIMED * 100, rng);
    let ids = opens.iter().map(|(person, it)| (person.id.clone(), it.id.clone()));
    row(
        report,
        "A check",
        &ids.zip(&opens).collect_vec(),
        |((person, resource), _)| index.decide(person, resource).is_visible(),
        |(_, (person, resource))| Asker::new(person).sees(resource),
    )?;
    resource_lists(report, workload, index, rng)?;
    audiences(report, workload, index, rng)
}

fn resource_lists(
    report: &Report,
    workload: &Workload,
    index: &Index,
    rng: &mut StdRng,
) -> Result<()> {
    let people = (0..TIMED).map(|_| workload.active_person(rng)).collect_vec();
    let crowded = workload.people.iter().filter(|it| it.is_active() && it.groups.len() > 200);
    let crowded = crowded.collect_vec();
    let seen = |person, kind| workload.of_type(kind).filter(move |it| Asker::new(person).sees(it));
    let deep = workload.resources.len() / 125 / PAGE * PAGE;

    for (name, people, kind, skipped) in [
        ("A page of agents", &people, AGENTS, 0),
        ("A page of agents, for someone in over 200 groups", &crowded, AGENTS, 0),
        (&format!("Page {} of agents, by number", deep / PAGE + 1), &people, AGENTS, deep),
        ("A page of all six types", &people, None, 0),
        (&format!("Page {} of all six types, by number", deep / 10 + 1), &people, None, deep * 5),
    ] {
        row(
            report,
            name,
            people,
            |person| page(&index.visible(&person.id, kind), Sort::Newest, skipped),
            |person| Page::of(seen(person, kind), skipped),
        )?;
    }

    let cursor = |person: &Person| {
        let set = index.visible(&person.id, AGENTS);
        set.sorted(Sort::Newest, None).nth(deep - 1).map(|last| last.sort_key(Sort::Newest))
    };
    row(
        report,
        &format!("Page {} of agents, by cursor", deep / PAGE + 1),
        &people.iter().filter_map(|&person| Some((person, cursor(person)?))).collect_vec(),
        |(person, cursor)| {
            let set = index.visible(&person.id, AGENTS);
            Page::new(set.total(), set.sorted(Sort::Newest, Some(cursor)).map(|it| it.id()))
        },
        |(person, _)| Page::of(seen(person, AGENTS), deep),
    )?;
    row(
        report,
        "Agents by name",
        &people,
        |person| page(&index.visible(&person.id, AGENTS), Sort::Name, 0),
        |person| {
            Page::of(seen(person, AGENTS).sorted_by_cached_key(|it| (fold(&it.name), &it.id)), 0)
        },
    )?;
    row(
        report,
        "Agents whose name contains a word",
        &people.iter().map(|&person| (person, *pick(&TOPICS, rng))).collect_vec(),
        |(person, word)| {
            let mut set = index.visible(&person.id, AGENTS);
            set.retain_named(word);
            page(&set, Sort::Newest, 0)
        },
        |(person, word)| {
            Page::of(seen(person, AGENTS).filter(|it| fold(&it.name).contains(&fold(word))), 0)
        },
    )?;
    for (name, kind) in [("The shelf, agents", AGENTS), ("The shelf, all types", None)] {
        row(
            report,
            name,
            &people,
            |person| page(&index.library(&person.id, LibraryState::Shelf, kind), Sort::Newest, 0),
            |person| {
                Page::of(workload.of_type(kind).filter(|it| Asker::new(person).shelves(it)), 0)
            },
        )?;
    }
    Ok(())
}

fn audiences(report: &Report, workload: &Workload, index: &Index, rng: &mut StdRng) -> Result<()> {
    let at = |level| workload.resources.iter().filter(move |it| it.sharing.level() == level);
    let page =
        |set: PrincipalSet<Person>| Page::new(set.total(), set.sorted(None).map(|it| &it.id));
    let expected = |keep: &dyn Fn(Asker) -> bool| {
        let people = workload.people.iter().filter(|person| keep(Asker::new(person)));
        let people = people.sorted_by_cached_key(|person| (fold(&person.name), &person.id));
        Page::new(people.len(), people.map(|person| &person.id))
    };
    for (name, level) in [
        ("Who can see a restricted resource", Level::Restricted),
        ("Who can see an org-wide resource", Level::Everyone),
    ] {
        row(
            report,
            name,
            &at(level).take(TIMED).collect_vec(),
            |resource| page(index.audience(resource)),
            |resource| expected(&|asker| asker.sees(resource)),
        )?;
    }

    let change = |before| {
        let mut after = Resource::clone(before);
        let department = pick(&workload.departments, rng).target();
        after.sharing.allow[0] = Rule::new(department, None, after.created_at);
        (before, after)
    };
    row(
        report,
        "Who gains and who loses by a change",
        &at(Level::Restricted).take(TIMED).map(change).collect_vec(),
        |(before, after)| {
            let (before, after) = (index.audience(before), index.audience(after));
            [page(after.without(&before)), page(before.without(&after))]
        },
        |(before, after)| {
            [(after, *before), (*before, after)]
                .map(|(with, without)| expected(&|asker| asker.sees(with) && !asker.sees(without)))
        },
    )
}

fn row<Question, Answer: PartialEq + Debug>(
    report: &Report,
    name: &str,
    questions: &[Question],
    answer: impl Fn(&Question) -> Answer,
    expected: impl Fn(&Question) -> Answer,
) -> Result<()> {
    for question in questions.iter().take(CHECKED) {
        let (found, expected) = (answer(question), expected(question));
        ensure!(found == expected, "{name}: the index says {found:?}, brute force {expected:?}");
    }
    let [timings] = race(questions, [&mut |question| Ok(answer(question))])?;
    report.row(&[name, &time(timings.median()), &time(timings.p99())]);
    Ok(())
}
