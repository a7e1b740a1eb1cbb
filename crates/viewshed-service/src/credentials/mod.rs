//! Personal tokens, service keys, sign-in links and sessions.

pub mod keys;
pub(crate) mod secret;
pub mod sessions;
pub mod tokens;
mod uses;

pub(crate) use uses::Uses;
use viewshed_core::{Credential, Id, Timestamp};
use viewshed_store::{Db, credentials};

use crate::{Page, Paging, Result};

/// A page of credentials, newest first, each with its last use.
async fn page_of<T>(
    db: &Db,
    org: &Id,
    paging: &Paging,
    mut all: Vec<Credential>,
    view: impl Fn(Credential, Option<Timestamp>) -> T,
) -> Result<Page<T>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let key = |credential: &Credential| (credential.created_at, credential.id.clone());
    let ids: Vec<Id> = all.iter().map(|credential| credential.id.clone()).collect();
    let last_uses = credentials::last_uses(db, org, &ids).await?;
    all.sort_by_key(|credential| std::cmp::Reverse(key(credential)));
    let rest =
        all.into_iter().filter(|next| window.after.as_ref().is_none_or(|after| key(next) < *after));
    Ok(window.cut(ids.len(), rest, key, |credential| {
        let last_use = last_uses.get(&credential.id).copied();
        view(credential, last_use)
    }))
}
