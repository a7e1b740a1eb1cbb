//! What each line of an import does.

use itertools::Itertools;
use viewshed_core::{
    Draft, Person, Refusal, Resource, Role, Rule, Source, StandingDeny, Target, Timestamp,
    UnitKind, Wanted, limits, merge_rules,
};

use super::ImportOptions;
use super::allowance::{self, RECORD_BYTES};
use super::line::{Line, PersonLine, ResourceLine, RoleLine, StandingLine, UnitLine};
use crate::directory::people::PersonFields;
use crate::directory::roles::RoleFields;
use crate::directory::units::UnitFields;

const PAST_ITEM_BYTES: usize = 128;

/// Returns about how many bytes the draft grew by. A person or a resource that is in step adds none.
pub(super) fn apply(
    draft: &mut Draft,
    line: Line,
    options: ImportOptions,
    now: Timestamp,
) -> Result<usize, Refusal> {
    match line {
        Line::Unit(kind, line) => unit(draft, kind, *line),
        Line::Role(line) => role(draft, *line),
        Line::Person(mut line) => {
            let (id, past) = (line.id.clone(), line.past.take());
            let bytes = person(draft, *line, now)?;
            let Some(past) = past else { return Ok(bytes) };
            let bytes = bytes + PAST_ITEM_BYTES * (past.addresses.len() + past.units.len());
            draft.add_past(&id, past).map(|()| bytes)
        }
        Line::Resource(line) => resource(draft, *line, options, now),
        Line::StandingDeny(line) => standing_deny(draft, *line, now),
    }
}

/// An import can add one. Changing or deleting one would be a way round it.
fn standing_deny(draft: &mut Draft, line: StandingLine, now: Timestamp) -> Result<usize, Refusal> {
    let StandingLine { id, deleted, owners, types, deny, except, .. } = line;
    match (draft.standing_deny(&id), owners, deny) {
        (None, ..) if deleted => Ok(0),
        (None, Some(owners), Some(deny)) => {
            let (created_at, except) = (now, except.unwrap_or_default());
            let new =
                StandingDeny { id, owners, types, deny, created_at, created_by: None, except };
            draft.add_standing_deny(new.clone())?;
            Ok(RECORD_BYTES * (1 + new.except.len() + draft.spread(&new)))
        }
        (None, ..) => Err(Refusal::invalid("a new standing deny needs owners and deny")),
        (Some(old), owners, deny) => {
            let is_same = owners.is_none_or(|owners| owners == old.owners)
                && deny.is_none_or(|deny| deny == old.deny)
                && (types.is_none() || types == old.types);
            if is_same && !deleted {
                return Ok(0);
            }
            Err(Refusal::invalid(format!(
                "an import cannot change or delete the standing deny {id:?}; \
                 delete it in the portal, or at /v1/standing-denies"
            )))
        }
    }
}

fn unit(draft: &mut Draft, kind: UnitKind, line: UnitLine) -> Result<usize, Refusal> {
    let UnitLine { id, deleted, name, roles, former_members, .. } = line;
    let target = kind.target(id.clone());
    let mut bytes = RECORD_BYTES + 2 * id.len() + name.as_ref().map_or(0, String::len);
    bytes += allowance::of_ids(roles.as_deref().unwrap_or_default());
    // An export names a deleted unit that a new organisation has never had.
    let brings_a_deleted_one = name.is_some() && draft.unit_or_deleted(&target).is_none();
    if !deleted || brings_a_deleted_one {
        draft.put_unit(UnitFields { name, roles }.onto(
            kind,
            &id,
            draft.unit_or_deleted(&target),
        )?)?;
    }
    if deleted {
        draft.delete_unit(&target)?;
    }
    for person in former_members.iter().flatten() {
        let was_one = |person: &Person| person.former.contains(&target);
        if !(deleted && draft.person_or_removed(person).is_some_and(was_one)) {
            draft.add_former_member(&target, person)?;
            bytes += draft.person_or_removed(person).map_or(0, allowance::of_person);
        }
    }
    Ok(bytes)
}

fn role(
    draft: &mut Draft,
    RoleLine { id, deleted, name, capabilities, .. }: RoleLine,
) -> Result<usize, Refusal> {
    if deleted {
        return draft.delete_role(&id).map(|()| RECORD_BYTES);
    }
    // A `finance` of the directory's own takes nothing from the built-in one.
    let old = draft.role(&id).filter(|old| old.id != Role::FINANCE || !old.is_built_in());
    let role = RoleFields { name, capabilities }.onto(&id, old)?;
    let bytes = RECORD_BYTES + role.name.len();
    draft.import_role(role).map(|()| bytes)
}

fn person(draft: &mut Draft, line: PersonLine, now: Timestamp) -> Result<usize, Refusal> {
    let PersonLine {
        id,
        name,
        email,
        locale,
        timezone,
        department,
        mut groups,
        roles,
        suspended,
        ends_at,
        ..
    } = line;
    if line.deleted {
        draft.remove_person(&id)?;
        return name
            .map_or(Ok(()), |name| draft.put_removed_person(id, &name))
            .map(|()| RECORD_BYTES);
    }
    let old = draft.person(&id);
    if let (Some(groups), Some(old)) = (&mut groups, old) {
        // The list replaces this source's groups only.
        let is_foreign = |group: &&_| {
            draft
                .unit(&Target::Group(Clone::clone(*group)))
                .is_some_and(|group| group.source != Source::Local)
        };
        groups.extend(old.groups.iter().filter(is_foreign).cloned());
    }
    let fields = PersonFields {
        name,
        email,
        locale,
        timezone,
        department,
        groups,
        roles,
        suspended,
        ends_at,
    };
    let mut person = fields.onto(&id, old)?;
    person.disabled = line.disabled.unwrap_or(person.disabled);
    person.first_admin = line.first_admin.unwrap_or(person.first_admin);
    person.end_by(now);
    person.groups.sort_unstable();
    person.roles.sort_unstable();
    if old == Some(&person) {
        return Ok(0);
    }
    let bytes = allowance::of_person(&person);
    draft.put_person(person).map(|()| bytes)
}

fn resource(
    draft: &mut Draft,
    line: ResourceLine,
    options: ImportOptions,
    now: Timestamp,
) -> Result<usize, Refusal> {
    if line.deleted {
        draft.delete_resource(&line.id);
        return Ok(RECORD_BYTES);
    }
    let standing = line.standing.unwrap_or_default();
    if standing.len() > limits::RULES {
        return Err(Refusal::invalid("standing lists more rules than a resource can have"));
    }
    // A full list keeps out no standing deny's rule.
    let chosen = line.deny.iter().flatten().filter(|rule| !standing.contains(&rule.target));
    Wanted::check_lists(line.allow.as_deref().unwrap_or_default(), &chosen.cloned().collect_vec())?;
    let old = draft.resource(&line.id);
    let mut resource = match (old.clone(), line.resource_type, line.name) {
        (Some(mut old), kind, name) => {
            let name = name.unwrap_or_else(|| old.name.clone());
            if name != old.name
                || line.description.as_ref().is_some_and(|new| *new != old.description)
            {
                old.touch(now);
            }
            Resource { kind: kind.unwrap_or(old.kind), name, ..old }
        }
        (None, Some(kind), Some(name)) => {
            Resource::new(line.id, kind, name, None, line.created_at.unwrap_or(now))
        }
        (None, None, _) => return Err(Refusal::invalid("a new resource needs a type")),
        (None, _, None) => return Err(Refusal::invalid("a new resource needs a name")),
    };
    resource.description = line.description.unwrap_or(resource.description);
    resource.owner = line.owner.unwrap_or(resource.owner);
    resource.created_at = line.created_at.unwrap_or(resource.created_at);

    let (sharing, new_rule) = (&mut resource.sharing, |target| Rule::new(target, None, now));
    sharing.org_wide = line.org_wide.unwrap_or(sharing.org_wide);
    if let Some(allow) = line.allow {
        sharing.allow = merge_rules(&sharing.allow, allow, new_rule);
        sharing.allow.iter_mut().for_each(|rule| rule.pushed &= resource.kind.can_be_pushed());
    }
    sharing.end_by(now);
    if let Some(deny) = line.deny {
        let stays = |rule: &&Rule| {
            rule.standing
                || old.as_ref().is_some_and(|old| draft.is_standing_rule(old, &rule.target))
        };
        let as_wanted = |rule: &Rule| Wanted::from(rule.target.clone());
        let wanted: Vec<_> = if options.replace_denies {
            deny.into_iter().chain(sharing.deny.iter().filter(stays).map(as_wanted)).collect()
        } else {
            sharing.deny.iter().map(as_wanted).chain(deny).collect()
        };
        sharing.deny = merge_rules(&sharing.deny, wanted, new_rule);
    }
    sharing.deny.iter_mut().for_each(|rule| rule.standing |= standing.contains(&rule.target));
    if old.as_ref() == Some(&resource) {
        return Ok(0);
    }
    resource.sharing.allow.shrink_to_fit();
    resource.sharing.deny.shrink_to_fit();
    let bytes = allowance::of_resource(&resource);
    draft.put_resource(resource).map(|()| bytes)
}
