//! Finding entries by the name of a resource, a person, a group, a department or a role.

use itertools::Itertools;
use serde::Deserialize;
use viewshed_core::{Id, Index, Refusal, UnitKind, check_text, fold, limits};
use viewshed_store::audit_entries::{self, Involving};

use crate::inside::*;
use crate::{Caller, Result};

const MAX_MATCHES: usize = 10_000;
pub const TOO_MANY_NAMES: &str = "too_many_names";

/// All that has `text` in its name, deleted or not. A resource's earlier names count too.
pub(super) async fn named(caller: &Caller, text: &str) -> Result<Involving> {
    check_text("q", text, limits::NAME)?;
    let folded = fold(text);
    let matches = |name: &str| fold(name).contains(&folded);
    let mut found = named_today(&caller.index(), text, matches);
    let mut resources: foldhash::HashSet<String> = found.resources.drain(..).collect();
    let take = |(id, start): (String, String)| {
        if resources.len() <= MAX_MATCHES && name_in(&start).is_some_and(|name| matches(&name)) {
            resources.insert(id);
        }
    };
    audit_entries::outdated_resource_states(caller.db(), caller.org(), take).await?;
    found.resources.extend(resources);
    if found.resources.len() + found.people.len() + found.other_subjects.len() > MAX_MATCHES {
        let detail = format!("over {MAX_MATCHES} names match; give more of the name");
        return Err(Refusal::unprocessable(TOO_MANY_NAMES, detail).into());
    }
    Ok(found)
}

fn named_today(index: &Index, text: &str, matches: impl Fn(&str) -> bool) -> Involving {
    fn some<'a>(ids: impl Iterator<Item = &'a Id>) -> Vec<String> {
        ids.take(MAX_MATCHES + 1).map(Id::to_string).collect()
    }

    let (mut resources, mut people) = (index.inventory(None), index.people());
    resources.retain_named(text);
    people.retain_named(text);
    let retired = index.retired().filter(|target| index.name_of(target).is_some_and(&matches));
    let (removed, deleted): (Vec<_>, Vec<_>) =
        retired.partition(|target| target.noun() == "person");
    let units = [UnitKind::Group, UnitKind::Department].map(|kind| {
        let mut units = index.units(kind);
        units.retain_named(text);
        some(units.sorted(None).map(|unit| &unit.id))
    });
    let roles = index.roles().filter(|role| matches(&role.name)).map(|role| &role.id);
    let people = people.sorted(None).map(|person| &person.id);
    let others = some(roles.chain(deleted.into_iter().map(|target| target.id())));
    Involving {
        resources: some(resources.unordered().map(|resource| resource.id())),
        people: some(people.chain(removed.into_iter().map(|target| target.id()))),
        other_subjects: units.into_iter().chain([others]).concat(),
    }
}

/// The name in the start of a resource's state.
fn name_in(start: &str) -> Option<String> {
    let (_, name) = start.split_once("\"name\":")?;
    String::deserialize(&mut serde_json::Deserializer::from_str(name)).ok()
}
