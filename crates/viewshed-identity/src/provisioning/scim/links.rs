//! What the rest of the service asks of SCIM's records.

use serde::Serialize;
use serde_json::json;
use viewshed_core::{Capability, Change, Id, Refusal, Role, Timestamp};
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::{Event, Flag};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::{Db, provisioning};

use super::{Kind, patch, records};

/// What a provider has sent so far.
#[derive(Debug, Serialize)]
pub struct Activity {
    pub users: i64,
    pub groups: i64,
    pub last_change: Option<Timestamp>,
}

pub async fn activity(caller: &Caller) -> Result<Activity> {
    caller.require(Capability::SettingsManage, "seeing how provisioning stands")?;
    let (users, of_users) = provisioning::activity(caller.db(), caller.org(), Kind::User).await?;
    let (groups, of_groups) =
        provisioning::activity(caller.db(), caller.org(), Kind::Group).await?;
    Ok(Activity { users, groups, last_change: of_users.max(of_groups) })
}

/// The person whom the provider knows by exactly this `externalId`, unless it has deleted them.
pub(crate) async fn person_by_external_id(
    db: &Db,
    org: &Id,
    external_id: &str,
) -> Result<Option<Id>> {
    if external_id.contains('\0') {
        return Ok(None);
    }
    let found = records::having(db, org, Kind::User, ("externalId", external_id)).await?;
    Ok(found.into_iter().find(|sent| !sent.deleted).map(|sent| sent.id))
}

async fn external_id_of(db: &Db, org: &Id, person: &Id) -> Result<Option<String>> {
    let sent = records::one(db, org, Kind::User, person).await?.filter(|sent| !sent.deleted);
    Ok(sent.and_then(|sent| Some(sent.document.0["externalId"].as_str()?.into())))
}

/// Makes the provider's record of the first admin an admin too, so that they keep their rights
/// when they sign in through it. The writer's caller must hold every capability.
pub(crate) async fn link_first_admin(writer: &Writer, record: &Id) -> Result<()> {
    let mut person = writer.index().person(record).cloned().ok_or(Error::NotFound)?;
    if external_id_of(writer.db(), writer.org(), record).await?.is_none() {
        let detail = format!("SCIM has sent no externalId for {}", person.email);
        return Err(Refusal::conflict("not_provisioned", detail).into());
    }
    person.roles.push(Role::ADMIN);
    writer.edit(|draft| draft.put_person(person))?;
    writer.audit(Event::new("first_admin.linked").subject(record).flag(Flag::SignInControl));
    Ok(())
}

pub(in crate::provisioning) async fn with_user_type(
    db: &Db,
    org: &Id,
    user_type: &str,
) -> Result<Vec<Id>> {
    let found = records::having(db, org, Kind::User, ("userType", user_type)).await?;
    Ok(found.into_iter().map(|sent| sent.id).collect())
}

/// Removing a person erases what was sent about them, except the `externalId`: should the provider
/// create them again, the denies that name them must still hold.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let (mut removed, mut restored) = (Vec::new(), Vec::new());
    for change in changes {
        let Change::Person(new) = change else { continue };
        match (writer.index().person_or_removed(&new.id).map(|old| old.removed), new.removed) {
            (Some(false), true) => removed.push(new.id.clone()),
            (Some(true), false) => restored.push(new.id.clone()),
            _ => {}
        }
    }
    let (db, org) = (writer.db(), writer.org());
    for sent in provisioning::sent(db, org, Kind::User, &removed).await? {
        let mut kept = json!({"externalId": sent.document.0["externalId"]});
        patch::prune(&mut kept);
        records::save(writer, (Kind::User, &sent.id), Some(&sent), kept, true).await?;
    }
    // An import can bring a removed person back, and the provider must be able to disable them.
    for sent in provisioning::sent(db, org, Kind::User, &restored).await? {
        let document = sent.document.0.clone();
        records::save(writer, (Kind::User, &sent.id), Some(&sent), document, false).await?;
    }
    Ok(())
}
