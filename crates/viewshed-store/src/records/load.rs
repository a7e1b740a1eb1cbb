use serde::Deserialize;
use viewshed_core::{
    Change, Credential, Id, Past, Person, Resource, ResourceType, Role, Rule, Sharing,
    StandingDeny, Target, Timestamp, Unit,
};

use super::scan;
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
    scan::each::<Person, PersonRow>(snapshot, org, |row| take(Change::Person(row.into()))).await?;
    scan::each::<Resource, ResourceRow>(snapshot, org, |row| take(Change::Resource(row.into())))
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

#[derive(sqlx::FromRow, Deserialize)]
struct PersonRow {
    id: Id,
    name: String,
    email: String,
    locale: String,
    timezone: String,
    department: Option<Id>,
    group_ids: Json<Vec<Id>>,
    roles: Json<Vec<Id>>,
    former: Json<Vec<Target>>,
    #[serde(deserialize_with = "scan::flag")]
    suspended: bool,
    #[serde(deserialize_with = "scan::flag")]
    disabled: bool,
    #[serde(deserialize_with = "scan::flag")]
    removed: bool,
    #[serde(deserialize_with = "scan::flag")]
    first_admin: bool,
    #[serde(deserialize_with = "scan::optional_time")]
    claims_expire_at: Option<Timestamp>,
    #[serde(deserialize_with = "scan::optional_time")]
    ends_at: Option<Timestamp>,
    past: Option<Json<Box<Past>>>,
}

impl From<PersonRow> for Person {
    fn from(row: PersonRow) -> Self {
        Self {
            id: row.id,
            name: row.name,
            email: row.email,
            locale: row.locale,
            timezone: row.timezone,
            department: row.department,
            groups: row.group_ids.0,
            roles: row.roles.0,
            former: row.former.0,
            suspended: row.suspended,
            disabled: row.disabled,
            removed: row.removed,
            first_admin: row.first_admin,
            claims_expire_at: row.claims_expire_at,
            ends_at: row.ends_at,
            past: row.past.map(|past| past.0),
        }
    }
}

#[derive(sqlx::FromRow, Deserialize)]
struct ResourceRow {
    id: Id,
    kind: Word<ResourceType>,
    name: String,
    description: String,
    owner: Option<Id>,
    #[serde(deserialize_with = "scan::time")]
    created_at: Timestamp,
    #[serde(deserialize_with = "scan::time")]
    updated_at: Timestamp,
    #[sqlx(try_from = "i64")]
    edition: u32,
    #[sqlx(try_from = "i64")]
    version: u32,
    #[serde(deserialize_with = "scan::flag")]
    org_wide: bool,
    allow_rules: Json<Vec<Rule>>,
    deny_rules: Json<Vec<Rule>>,
}

impl From<ResourceRow> for Resource {
    fn from(row: ResourceRow) -> Self {
        Self {
            id: row.id,
            kind: row.kind.0,
            name: row.name,
            description: row.description,
            owner: row.owner,
            created_at: row.created_at,
            updated_at: row.updated_at,
            edition: row.edition,
            version: row.version,
            sharing: Sharing {
                org_wide: row.org_wide,
                allow: row.allow_rules.0,
                deny: row.deny_rules.0,
            },
        }
    }
}
