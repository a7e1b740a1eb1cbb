use viewshed_core::{Change, Credential, Id, Person, Resource, Role, StandingDeny, Unit};

use crate::rows::{IfTaken, put, put_all};
use crate::{Json, Result, Transaction, Value, Word, sql};

/// A record's table. Every table also has the column `org`, which comes first.
pub(super) trait Table {
    const NAME: &str;
    const KEY: &[&str] = &["org", "id"];
    const COLUMNS: &[&str];

    fn of(change: &Change) -> Option<&Self>;
    fn row(&self, org: &Id) -> Vec<Value>;
}

macro_rules! table {
    ($record:ident, $name:literal, $(key $key:expr,)? |$it:ident| { $($column:ident: $value:expr),* $(,)? }) => {
        impl Table for $record {
            const NAME: &str = $name;
            $(const KEY: &[&str] = $key;)?
            const COLUMNS: &[&str] = &["org", $(stringify!($column)),*];

            fn of(change: &Change) -> Option<&Self> {
                if let Change::$record(record) = change { Some(record) } else { None }
            }

            fn row(&self, org: &Id) -> Vec<Value> {
                let $it = self;
                vec![org.into(), $($value.into()),*]
            }
        }
    };
}

table!(Role, "roles", |role| { id: &role.id, name: &role.name, capabilities: Json(role.capabilities) });

table!(Unit, "units", key &["org", "kind", "id"], |unit| {
    kind: Word(unit.kind),
    id: &unit.id,
    name: &unit.name,
    roles: Json(&unit.roles),
    source: Word(unit.source),
    deleted: unit.deleted,
});

table!(Person, "people", |person| {
    id: &person.id,
    name: &person.name,
    email: &person.email,
    locale: &person.locale,
    timezone: &person.timezone,
    department: person.department.as_ref(),
    group_ids: Json(&person.groups),
    roles: Json(&person.roles),
    former: Json(&person.former),
    suspended: person.suspended,
    disabled: person.disabled,
    removed: person.removed,
    first_admin: person.first_admin,
    claims_expire_at: person.claims_expire_at,
    ends_at: person.ends_at,
    past: person.past.as_ref().map(Json),
});

table!(Resource, "resources", |resource| {
    id: &resource.id,
    kind: resource.kind.as_str(),
    name: &resource.name,
    description: &resource.description,
    owner: resource.owner.as_ref(),
    created_at: resource.created_at,
    updated_at: resource.updated_at,
    edition: resource.edition,
    version: resource.version,
    org_wide: resource.sharing.org_wide,
    allow_rules: Json(&resource.sharing.allow),
    deny_rules: Json(&resource.sharing.deny),
});

table!(StandingDeny, "standing_denies", |standing| {
    id: &standing.id,
    owners: standing.owners.as_ref().map(Json),
    types: standing.types.as_ref().map(Json),
    deny: Json(&standing.deny),
    created_at: standing.created_at,
    created_by: standing.created_by.as_ref(),
    exceptions: Json(&standing.except),
});

table!(Credential, "credentials", |credential| {
    id: &credential.id,
    digest: &credential.digest,
    name: &credential.name,
    opens: Json(&credential.grant),
    created_at: credential.created_at,
    expires_at: credential.expires_at,
});

/// Writes the changes of a finished draft, in which a record comes at most once, after any
/// deletion of it.
pub async fn write(transaction: &Transaction, org: &Id, changes: &[Change]) -> Result<()> {
    for change in changes {
        let (statement, id) = match change {
            Change::RoleDeleted(id) => ("DELETE FROM roles WHERE org = $1 AND id = $2", id),
            Change::ResourceDeleted(id) => ("DELETE FROM resources WHERE org = $1 AND id = $2", id),
            Change::StandingDenyDeleted(id) => {
                ("DELETE FROM standing_denies WHERE org = $1 AND id = $2", id)
            }
            Change::CredentialDeleted(id) => {
                ("DELETE FROM credentials WHERE org = $1 AND id = $2", id)
            }
            _ => continue,
        };
        sql(statement).bind(org).bind(id).execute(transaction).await?;
    }
    put_records::<Role>(transaction, org, changes).await?;
    put_records::<Unit>(transaction, org, changes).await?;
    put_records::<Person>(transaction, org, changes).await?;
    put_records::<StandingDeny>(transaction, org, changes).await?;
    put_records::<Resource>(transaction, org, changes).await?;
    put_records::<Credential>(transaction, org, changes).await?;
    for change in changes {
        if let Change::ModelAudience { model, audience } = change {
            crate::agents::models::set_audience(transaction, org, model, audience.as_ref()).await?;
        }
        let Change::Choice { person, resource, choice } = change else { continue };
        if let Some(choice) = choice {
            put!(transaction, "library_choices", IfTaken::Replace(&["org", "resource", "person"]), {
                org: org,
                resource: resource,
                person: person,
                choice: Word(choice),
            })?;
        } else {
            let delete =
                sql("DELETE FROM library_choices WHERE org = $1 AND resource = $2 AND person = $3");
            delete.bind(org).bind(resource).bind(person).execute(transaction).await?;
        }
    }
    Ok(())
}

async fn put_records<T: Table>(
    transaction: &Transaction,
    org: &Id,
    changes: &[Change],
) -> Result<()> {
    let mut changes = changes.iter();
    let rows = std::iter::from_fn(move || changes.find_map(T::of).map(|record| record.row(org)));
    put_all(transaction, T::NAME, IfTaken::Replace(T::KEY), T::COLUMNS, rows).await
}
