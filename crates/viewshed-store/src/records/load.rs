use viewshed_core::{
    Change, Credential, Id, Person, Resource, ResourceType, Role, Sharing, StandingDeny, Unit,
};

use super::scan::{self, Cells};
use crate::log::Head;
use crate::{Json, Result, Snapshot, Word, sql};

/// Hands over every record of an organisation, and returns the head that they add up to. One that
/// cannot be read fails the whole load, because a skipped deny would reveal something.
pub async fn load(
    snapshot: &Snapshot,
    org: &Id,
    take: &mut (dyn FnMut(Change) + Send),
) -> Result<Head> {
    let of_org = |statement| sql(statement).bind(org);
    let head =
        of_org("SELECT revision, stamp FROM organisations WHERE id = $1").one(snapshot).await?;
    of_org("SELECT id, name, capabilities FROM roles WHERE org = $1")
        .each(snapshot, |(id, name, Json(capabilities))| {
            take(Change::Role(Role { id, name, capabilities }))
        })
        .await?;
    of_org("SELECT kind, id, name, roles, source, deleted FROM units WHERE org = $1")
        .each(snapshot, |(Word(kind), id, name, Json(roles), Word(source), deleted)| {
            take(Change::Unit(Unit { kind, id, name, roles, source, deleted }));
        })
        .await?;
    scan::each::<Person>(snapshot, org, |row| person(row).map(Change::Person).map(&mut *take))
        .await?;
    scan::each::<Resource>(snapshot, org, |row| {
        resource(row).map(Change::Resource).map(&mut *take)
    })
    .await?;
    of_org(
        "SELECT id, digest, name, opens, created_at, expires_at FROM credentials WHERE org = $1",
    )
    .each(snapshot, |(id, digest, name, Json(grant), created_at, expires_at)| {
        take(Change::Credential(Credential { id, digest, name, grant, created_at, expires_at }));
    })
    .await?;
    of_org(
        "SELECT id, owners, types, deny, created_at, created_by, exceptions
         FROM standing_denies WHERE org = $1",
    )
    .each(snapshot, |(id, owners, types, Json(deny), created_at, created_by, Json(except))| {
        let (owners, types) =
            (Option::map(owners, |Json(it)| it), Option::map(types, |Json(it)| it));
        let standing = StandingDeny { id, owners, types, deny, created_at, created_by, except };
        take(Change::StandingDeny(standing));
    })
    .await?;
    for (model, audience) in crate::agents::models::audiences(snapshot, org).await? {
        take(Change::ModelAudience { model, audience: Some(audience) });
    }
    of_org("SELECT person, resource, choice FROM library_choices WHERE org = $1")
        .each(snapshot, |(person, resource, Word(choice))| {
            take(Change::Choice { person, resource, choice: Some(choice) });
        })
        .await?;
    Ok(head)
}

fn person(mut row: Cells) -> Result<Person> {
    Ok(Person {
        id: row.parsed("id", Id::new)?,
        name: row.text("name")?.into(),
        email: row.text("email")?.into(),
        locale: row.text("locale")?.into(),
        timezone: row.text("timezone")?.into(),
        department: row.optional("department", Id::new)?,
        groups: row.list("group_ids")?,
        roles: row.list("roles")?,
        former: row.list("former")?,
        suspended: row.flag("suspended")?,
        disabled: row.flag("disabled")?,
        removed: row.flag("removed")?,
        first_admin: row.flag("first_admin")?,
        claims_expire_at: row.optional_time("claims_expire_at")?,
        ends_at: row.optional_time("ends_at")?,
        past: row.optional("past", |json| serde_json::from_str(json))?,
    })
}

fn resource(mut row: Cells) -> Result<Resource> {
    Ok(Resource {
        id: row.parsed("id", Id::new)?,
        kind: row.parsed("kind", |kind| ResourceType::parse(kind).ok_or("it is not a type"))?,
        name: row.text("name")?.into(),
        description: row.text("description")?.into(),
        owner: row.optional("owner", Id::new)?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
        edition: row.count("edition")?,
        version: row.count("version")?,
        sharing: Sharing {
            org_wide: row.flag("org_wide")?,
            allow: row.list("allow_rules")?,
            deny: row.list("deny_rules")?,
        },
    })
}
