use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use viewshed_core::{Index, Person, Resource, Sort, StandingDeny, Target, UnitKind, Wanted};
use viewshed_kernel::inside::*;
use viewshed_kernel::node::PROGRESS_STEP;
use viewshed_kernel::{Operator, Progress};

/// Writes the directory, resources and rules in the import format, each line after those that it
/// refers to. Content, library choices and credentials are not part of it.
pub fn export(operator: &Operator, out: &mut impl Write, progress: Progress) -> io::Result<()> {
    let index = operator.index();
    for role in index.roles().filter(|role| role.is_editable()) {
        write_line(
            out,
            "role",
            &role.id,
            json!({"name": role.name, "capabilities": role.capabilities}),
        )?;
    }
    for department in index.units(UnitKind::Department).sorted(None) {
        write_line(out, "department", &department.id, json!({"name": department.name}))?;
    }
    for group in index.units(UnitKind::Group).sorted(None) {
        write_line(out, "group", &group.id, json!({"name": group.name, "roles": group.roles}))?;
    }
    for person in index.people().sorted(None) {
        write_line(out, "person", &person.id, person_fields(&index, person))?;
    }
    for target in index.retired().sorted() {
        if let Some(fields) = retired_fields(&index, target) {
            write_line(out, target.noun(), target.id(), fields)?;
        }
    }
    for standing in index.standing_denies() {
        let StandingDeny { id, owners, types, deny, except, .. } = standing;
        let fields = json!({"owners": owners, "types": types, "deny": deny, "except": except});
        write_line(out, "standing_deny", id, fields)?;
    }
    let resources = index.inventory(None);
    for (done, resource) in resources.sorted(Sort::Newest, None).enumerate() {
        if done % PROGRESS_STEP == 0 {
            progress("Exporting", done, resources.total());
        }
        write_line(out, "resource", resource.id(), resource_fields(resource.to_record()))?;
    }
    out.flush()
}

fn write_line(out: &mut impl Write, kind: &str, id: &str, fields: Value) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        kind: &'a str,
        id: &'a str,
        #[serde(flatten)]
        fields: Value,
    }

    serde_json::to_writer(&mut *out, &Line { kind, id, fields })?;
    out.write_all(b"\n")
}

fn person_fields(index: &Index, person: &Person) -> Value {
    let mut fields = json!({
        "name": person.name, "email": person.email,
        "department": person.department, "groups": person.groups, "roles": person.roles,
        "suspended": person.suspended, "disabled": person.disabled,
    });
    for (field, chosen) in
        [("locale", person.chosen_locale()), ("timezone", person.chosen_timezone())]
    {
        if let Some(chosen) = chosen {
            fields[field] = chosen.into();
        }
    }
    if let Some(end) = person.ends_at {
        fields["ends_at"] = json!(end);
    }
    if person.first_admin {
        fields["first_admin"] = true.into();
    }
    if let Some(past) = index.denied_past(&person.id) {
        fields["past"] = json!(past);
    }
    fields
}

/// Every deleted group and department, so that its id stays retired and its denies in force; and
/// a removed person only if a deny hid something from them.
fn retired_fields(index: &Index, target: &Target) -> Option<Value> {
    let name = index.name_of(target)?;
    if let Target::Person(id) = target {
        return Some(json!({"name": name, "deleted": true, "past": index.denied_past(id)?}));
    }
    let former_members: Vec<_> =
        index.members(target).sorted(None).map(|person| &person.id).collect();
    Some(json!({"name": name, "deleted": true, "former_members": former_members}))
}

fn resource_fields(resource: Resource) -> Value {
    let standing = resource.sharing.deny.iter().filter(|rule| rule.standing);
    let standing: Vec<_> = standing.map(|rule| rule.target.clone()).collect();
    let (allow, deny) = (resource.sharing.allow.into_iter(), resource.sharing.deny.into_iter());
    let allow: Vec<_> = allow
        .map(|rule| Wanted {
            target: rule.target,
            pushed: Some(rule.pushed),
            until: rule.until.map(Some),
        })
        .collect();
    let mut fields = json!({
        "type": resource.kind, "name": resource.name, "description": resource.description,
        "owner": resource.owner, "created_at": resource.created_at, "org_wide": resource.sharing.org_wide,
        "allow": allow, "deny": deny.map(|rule| rule.target).collect::<Vec<_>>(),
    });
    if !standing.is_empty() {
        fields["standing"] = json!(standing);
    }
    fields
}
