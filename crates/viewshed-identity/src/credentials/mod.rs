//! Personal tokens, service keys, sign-in links and sessions.

pub mod keys;
pub mod links;
pub mod renewal;
pub mod sessions;
pub mod tokens;

use std::cmp::Reverse;

use viewshed_core::{Credential, Id, Timestamp};
use viewshed_kernel::{Page, Paging, Result};
use viewshed_store::{Db, credentials};

/// A page of credentials, newest first, each with its last use.
async fn page_of<T>(
    db: &Db,
    org: &Id,
    paging: &Paging,
    all: Vec<Credential>,
    view: impl Fn(Credential, Option<Timestamp>) -> T,
) -> Result<Page<T>> {
    let window = paging.window()?;
    let key = |credential: &Credential| Reverse((credential.created_at, credential.id.clone()));
    let ids: Vec<Id> = all.iter().map(|credential| credential.id.clone()).collect();
    let last_uses = credentials::last_uses(db, org, &ids).await?;
    Ok(window.of_all(all, key, |credential| {
        let last_use = last_uses.get(&credential.id).copied();
        view(credential, last_use)
    }))
}
