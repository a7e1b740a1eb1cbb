//! Sessions, however they began. No password is ever stored.

use std::time::Duration;

use viewshed_core::{Grant, Id};
use viewshed_kernel::access::{Writer, secret};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_store::credentials;

use super::links::end_links;

pub const SESSION_LIFE: Duration = Duration::from_hours(14 * 24);
/// Past this many, a person's oldest session ends.
const MAX_SESSIONS: usize = 50;

/// Starts a session for anyone, with no proof of who they are. Only the demo does this.
pub async fn begin_by_command(operator: &Operator, person: &str) -> Result<String> {
    let caller = operator.clone().acting_as(person)?;
    let writer = caller.write().await?;
    let session = begin(&writer, caller.person()).await?;
    writer.commit().await?;
    Ok(session)
}

/// Ends the session that the caller came with.
pub async fn end(caller: &Caller) -> Result<()> {
    let writer = caller.write().await?;
    let own = caller.credential().and_then(|id| writer.index().credential(id).cloned());
    let session =
        own.filter(|own| matches!(own.grant, Grant::Session { .. })).ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_credential(&session.id));
    writer.commit().await
}

/// Drafts a session for an active person, and returns its secret.
pub(crate) async fn begin(writer: &Writer, person: &Id) -> Result<String> {
    begin_from(rand::random(), writer, person, false).await
}

pub(super) async fn begin_from(
    bits: [u8; 32],
    writer: &Writer,
    person: &Id,
    by_link: bool,
) -> Result<String> {
    let grant = Grant::Session { person: person.clone(), by_link };
    let (session, secret) =
        secret::mint_from(bits, writer.org(), "Session", grant, Some(writer.now() + SESSION_LIFE));
    writer.edit(|draft| {
        let held = draft.stored().credentials_of_person(person);
        let mut sessions: Vec<_> =
            held.filter(|held| matches!(held.grant, Grant::Session { .. })).collect();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.created_at));
        sessions
            .iter()
            .skip(MAX_SESSIONS - 1)
            .for_each(|oldest| draft.delete_credential(&oldest.id));
        draft.put_credential(session);
    });
    note_sign_in(writer, person).await?;
    Ok(secret)
}

/// From now on no invitation opens this account: its unspent links end, and no new one is made.
pub(crate) async fn note_sign_in(writer: &Writer, person: &Id) -> Result<()> {
    end_links(writer, person);
    Ok(credentials::note_sign_in(writer.db(), writer.org(), person, writer.now()).await?)
}
