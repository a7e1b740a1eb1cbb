//! Service keys. A command can make any; a holder of `settings.manage` only the narrow ones.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{
    Capability, Credential, Grant, Id, KeyScope, Refusal, Timestamp, check_line, limits,
};
use viewshed_kernel::access::{Writer, secret};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Page, Paging, Result};

use super::page_of;

/// Keeps every key on one page.
const MAX_KEYS: u32 = 200;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub name: String,
    pub scopes: Vec<KeyScope>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Key {
    pub id: Id,
    pub name: String,
    pub scopes: Vec<KeyScope>,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    /// The secret, only in the answer that creates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<Key>> {
    caller.require(Capability::SettingsManage, "listing service keys")?;
    let keys = caller.index().service_keys().cloned().collect();
    page_of(caller.db(), caller.org(), paging, keys, view).await
}

pub async fn create(caller: &Caller, new: NewKey) -> Result<Key> {
    new.check()?;
    let writer = caller.write().await?;
    caller.require(Capability::SettingsManage, "making a service key")?;
    if new.scopes.iter().any(|scope| matches!(scope, KeyScope::ActAs | KeyScope::Import)) {
        return Err(
            Refusal::forbidden("only `viewshed key create` makes act_as and import keys").into()
        );
    }
    insert(writer, new).await
}

pub async fn revoke(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    caller.require(Capability::SettingsManage, "revoking a service key")?;
    delete(writer, id).await
}

pub async fn list_by_command(operator: &Operator) -> Result<Vec<Key>> {
    let keys = operator.index().service_keys().cloned().collect();
    Ok(page_of(operator.db(), operator.org(), &Paging::first(MAX_KEYS), keys, view).await?.items)
}

pub async fn create_by_command(operator: &Operator, new: NewKey) -> Result<Key> {
    new.check()?;
    insert(operator.write().await?, new).await
}

pub async fn revoke_by_command(operator: &Operator, id: &str) -> Result<()> {
    delete(operator.write().await?, id).await
}

impl NewKey {
    fn check(&self) -> Result<()> {
        check_line("name", &self.name, limits::NAME)?;
        if self.scopes.is_empty() {
            Err(Error::invalid("a key needs at least one scope"))
        } else {
            Ok(())
        }
    }
}

fn view(credential: Credential, last_used_at: Option<Timestamp>) -> Key {
    let Credential { id, name, grant, created_at, .. } = credential;
    let scopes = if let Grant::Key { scopes } = grant { scopes } else { Vec::new() };
    Key { id, name, scopes, created_at, last_used_at, key: None }
}

async fn insert(writer: Writer, NewKey { name, mut scopes }: NewKey) -> Result<Key> {
    if writer.index().service_keys().count() >= MAX_KEYS as usize {
        let detail =
            format!("there are {MAX_KEYS} service keys, which is the limit; revoke one first");
        return Err(Refusal::conflict("too_many_keys", detail).into());
    }
    scopes.sort_unstable();
    scopes.dedup();
    let (credential, key) = secret::mint(writer.org(), &name, Grant::Key { scopes }, None);
    writer.edit(|draft| draft.put_credential(credential.clone()));
    writer.commit().await?;
    Ok(Key { key: Some(key), ..view(credential, None) })
}

async fn delete(writer: Writer, id: &str) -> Result<()> {
    let found =
        writer.index().service_keys().map(|key| key.id.clone()).find(|key| key.as_str() == id);
    let id = found.ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_credential(&id));
    writer.commit().await
}
