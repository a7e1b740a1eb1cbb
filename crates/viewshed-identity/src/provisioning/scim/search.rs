//! Lists of users and groups, by id. A filter with an `eq` on a name, email or id is a look-up;
//! any other is tried on every record.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use serde_json::{Map, Value};
use viewshed_core::{Id, Refusal, Source, Target, UnitKind};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::{Db, provisioning};

use super::filter::Test;
use super::values::value_fault;
use super::view::{self, Members, Projection, RECORDS_PER_READ, View};
use super::{Kind, bad, discovery, records};
use crate::provisioning::names;

const DEFAULT_COUNT: usize = 100;
pub(super) const MAX_RESULTS: usize = 1_000;

/// A list's parameters, from a query string or a POST to `.search`.
#[derive(Debug, Default)]
pub struct Search {
    filter: Option<String>,
    start: usize,
    count: usize,
    pub shown: Projection,
}

impl Search {
    pub fn read(mut given: Map<String, Value>) -> Result<Self, Refusal> {
        let mut number = |name: &str| match take(&mut given, name).unwrap_or_default() {
            Value::Null => Ok(None),
            value => (value.as_i64().or_else(|| value.as_str()?.parse().ok()))
                .map(|number| Some(usize::try_from(number).unwrap_or(0)))
                .ok_or_else(|| value_fault(format!("{name} must be a whole number"))),
        };
        let start = number("startIndex")?.unwrap_or(1).max(1);
        let count = number("count")?.unwrap_or(DEFAULT_COUNT).min(MAX_RESULTS);
        let mut names = |name: &str| {
            let lists = match take(&mut given, name).unwrap_or_default() {
                Value::Array(lists) => lists,
                list => vec![list],
            };
            let names = lists.iter().filter_map(Value::as_str).flat_map(|list| list.split(','));
            names.filter(|name| !name.is_empty()).take(200).map(String::from).collect()
        };
        let shown =
            Projection { attributes: names("attributes"), excluded: names("excludedAttributes") };
        let filter = match take(&mut given, "filter").unwrap_or_default() {
            Value::Null => None,
            Value::String(filter) => Some(filter),
            _ => return Err(bad("invalidFilter", "give one filter, as a string")),
        };
        Ok(Self { filter, start, count, shown })
    }
}

/// Lists the resources of each of `kinds` in turn. A filter need fit only one of them.
pub async fn search(operator: &Operator, kinds: &[Kind], search: &Search) -> Result<String> {
    let parse = |kind| search.filter.as_deref().map(|filter| Test::parse(kind, filter)).transpose();
    let tests: Vec<_> = kinds.iter().map(|&kind| Ok::<_, Refusal>((kind, parse(kind)?))).collect();
    if let Some(Err(refusal)) = tests.first().filter(|_| tests.iter().all(Result::is_err)) {
        return Err(refusal.clone().into());
    }
    let (db, mut total, mut page) = (operator.db(), 0, Vec::new());
    let mut is_full = false;
    for (kind, test) in tests.into_iter().flatten() {
        let start = (search.start - 1).saturating_sub(total);
        let window = start..start.saturating_add(search.count - page.len());
        let (found, wanted) = match test {
            Some(test) => {
                let ids = passing(operator, db, kind, &test).await?;
                (ids.len(), ids.into_iter().skip(start).take(window.len()).collect())
            }
            None => all(operator, db, kind, window).await?,
        };
        total += found;
        is_full = is_full
            || view::render(operator, kind, &wanted, &search.shown, &mut page, &mut total).await?;
    }
    Ok(discovery::list(&page, search.start, total))
}

async fn passing(operator: &Operator, db: &Db, kind: Kind, test: &Test) -> Result<Vec<Id>> {
    let equalities = test.equalities();
    let member = equalities.iter().find_map(|(path, value)| match path[..] {
        [list, part] if list.name == "members" && part.name == "value" => value.as_str(),
        _ => None,
    });
    let members = match (test.mentions("members"), member) {
        (0, _) => None,
        (1, Some(id)) => Some(Members::Only(id)),
        _ => Some(Members::All),
    };
    let candidates = match look_up(operator, db, kind, test).await? {
        Some(ids) => ids.into_iter().collect(),
        None => all(operator, db, kind, 0..usize::MAX).await?.1,
    };
    let (view, mut passing) = (View::new(operator, kind, members.is_some()).await?, Vec::new());
    for ids in candidates.chunks(RECORDS_PER_READ) {
        for (id, document) in view.documents(ids).await? {
            let Some(mut document) = document else { continue };
            if let Some(members) = members {
                document["members"] = view.members(id, members).collect();
            }
            passing.extend(test.passes(&document).then(|| id.clone()));
        }
    }
    Ok(passing)
}

/// A few ids that include all that pass, if an index can give them.
async fn look_up(
    operator: &Operator,
    db: &Db,
    kind: Kind,
    test: &Test,
) -> Result<Option<BTreeSet<Id>>> {
    for (path, value) in test.equalities() {
        let Some(value) = value.as_str() else { continue };
        if path[0].name == "id" {
            return Ok(Some(Id::new(value).into_iter().collect()));
        }
        let Some(term) = records::term(&path, value) else { continue };
        let sent = provisioning::with_term(db, operator.org(), kind, &term).await?;
        // Those whom SCIM has never written have no terms.
        let index = operator.index();
        let others = match (kind, path[0].name) {
            (Kind::User, "userName" | "emails") => index.people_with_email(value.trim()).collect(),
            (Kind::User, "displayName") => names::people_called(&index, value),
            _ => Vec::new(),
        };
        return Ok(Some(others.iter().map(|person| person.id.clone()).chain(sent).collect()));
    }
    Ok(None)
}

/// How many records SCIM sees, and the ids of those in `window`.
async fn all(
    operator: &Operator,
    db: &Db,
    kind: Kind,
    window: Range<usize>,
) -> Result<(usize, Vec<Id>)> {
    let (org, skip, most) = (operator.org(), window.start, window.len());
    match kind {
        Kind::User => {
            let mut left_out = {
                let index = operator.index();
                let admins = index.first_admins();
                let doubles = admins.by_id(0).filter(|person| names::is_stood_for(&index, person));
                doubles.map(|person| person.id.clone()).collect_vec()
            };
            let written = provisioning::sent(db, org, kind, &left_out).await?;
            left_out.retain(|id| written.iter().all(|it| it.id != *id));
            left_out.extend(provisioning::deleted_users(db, org).await?);
            let index = operator.index();
            let mut people = index.people();
            left_out.into_iter().for_each(|id| people.remove(&Target::Person(id)));
            Ok((people.total(), people.by_id(skip).take(most).map(|it| it.id.clone()).collect()))
        }
        Kind::Group => {
            let mapped = provisioning::user_types(db, org).await?;
            let index = operator.index();
            let mut groups = index.units(UnitKind::Group);
            groups.retain(|group| group.source == Source::Scim);
            mapped.into_iter().for_each(|(_, id)| groups.remove(&Target::Group(id)));
            Ok((groups.total(), groups.by_id(skip).take(most).map(|it| it.id.clone()).collect()))
        }
    }
}

/// Names are not case-sensitive anywhere in SCIM.
fn take(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    let spelt = fields.keys().find(|key| key.eq_ignore_ascii_case(name))?.clone();
    fields.remove(&spelt)
}
