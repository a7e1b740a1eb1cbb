//! Leads into the trail: for each group and department, where someone joined or left it. With them
//! a question about the past reads the changes that bear on it, and no others.
//!
//! They are worked out behind the writers. Past their mark, every change to a person is a lead.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Context;
use foldhash::HashSet;
use itertools::Itertools;
use viewshed_core::{Id, Person, Target};
use viewshed_store::Db;
use viewshed_store::audit_entries::{Selection, Stored};
use viewshed_store::audit_past::{self, Lead, Marks};

use crate::inside::*;
use crate::{Operator, Result, Service};

const PAUSE: Duration = Duration::from_mins(1);
const ENTRIES_AT_A_TIME: usize = 500;

/// The topic of a change to someone's name, email or being active.
pub(super) const STANDING: &str = "standing";

pub(super) fn topic(unit: &Target) -> String {
    format!("{}:{}", unit.noun(), unit.id())
}

pub fn keep_leads(service: &Service) {
    service.repeat(PAUSE, "indexing the audit trail", follow);
}

async fn follow(operator: Operator) -> Result<()> {
    let (db, org) = (operator.db(), operator.org());
    let Marks { mut led, written } = audit_past::marks(db, org).await?;
    while led < written {
        let leads;
        (leads, led) = next_leads(db, org, led, written).await?;
        audit_past::add_leads(operator.service().store(), org, leads, led).await?;
    }
    Ok(())
}

/// The first entry before the mark that a lead should point to, and none does. No seal covers the
/// leads, and a past audience would pass over that entry. A lead too many changes no answer.
pub(super) async fn first_unled(db: &Db, org: &Id) -> Result<Option<i64>> {
    let (Marks { led, written }, mut checked) = (audit_past::marks(db, org).await?, 0);
    while checked < led.min(written) {
        let (due, last) = next_leads(db, org, checked, led.min(written)).await?;
        let topics = due.iter().map(|lead| lead.topic.as_str()).unique().collect_vec();
        let stored = audit_past::leads(db, org, &topics, (checked + 1, last)).await?;
        let stored = HashSet::from_iter(stored);
        if let Some(missing) = due.iter().find(|lead| !stored.contains(*lead)) {
            return Ok(Some(missing.position));
        }
        checked = last;
    }
    Ok(None)
}

/// The leads of some entries past `after` and up to `end`, and the position that they reach.
async fn next_leads(db: &Db, org: &Id, after: i64, end: i64) -> Result<(Vec<Lead>, i64)> {
    let changes = Selection {
        actions: vec!["person.updated".into(), "person.deleted".into()],
        before: Some(end + 1),
        ..Selection::after(after)
    };
    let mut entries = Vec::new();
    changes.oldest(db, org, ENTRIES_AT_A_TIME, |entry| entries.push(entry)).await?;
    let leads = entries.iter().map(leads_of).flatten_ok().collect::<Result<_>>()?;
    Ok((leads, entries.last().map_or(end, |last| last.position)))
}

fn leads_of(entry: &Stored) -> Result<Vec<Lead>> {
    let read = |state: &Option<String>| {
        let person = state.as_deref().map(serde_json::from_str::<Person>).transpose();
        person.with_context(|| format!("audit entry {} is unreadable", entry.position))
    };
    let (Some(old), new) = (read(&entry.state_before)?, read(&entry.state_after)?) else {
        return Ok(Vec::new());
    };
    let (was_in, is_in) = (units(&old), new.as_ref().map(units).unwrap_or_default());
    let stands = new.is_some_and(|new| standing(&new) == standing(&old));
    let topics = was_in.symmetric_difference(&is_in).map(topic);
    let topics = topics.chain((!stands).then(|| STANDING.to_owned()));
    Ok(topics
        .map(|topic| Lead { topic, position: entry.position, person: old.id.clone() })
        .collect())
}

fn units(person: &Person) -> BTreeSet<Target> {
    person.units().chain(person.former.iter().cloned()).collect()
}

/// A record without its units, and without what no audience depends on.
fn standing(person: &Person) -> Person {
    Person {
        locale: String::new(),
        timezone: String::new(),
        department: None,
        groups: Vec::new(),
        roles: Vec::new(),
        former: Vec::new(),
        claims_expire_at: None,
        past: None,
        ..person.clone()
    }
}
