//! A session that began with a link lasts while it is in use, since another takes another mail.

use std::time::Duration;

use viewshed_core::{Credential, Grant, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};

use super::sessions::SESSION_LIFE;
use crate::Identity;

pub const LONGEST_SESSION: Duration = Duration::from_hours(90 * 24);
/// A renewal is a change of access, so it is not made more often.
const RENEW_EVERY: Duration = Duration::from_hours(24);

/// Renews the caller's session if that is due, behind the request.
pub fn keep_alive(caller: &Caller) {
    let renewing = &caller.service().subject::<Identity>().renewing;
    let Some(session) = renewed(caller).filter(|it| renewing.lock().insert(it.id.clone())) else {
        return;
    };
    let caller = caller.clone();
    caller.service().clone().spawn_until_stopped(async move {
        if let Err(error) = renew(&caller).await {
            tracing::debug!(%error, "a session was not renewed; its next request tries again");
        }
        caller.service().subject::<Identity>().renewing.lock().remove(&session.id);
    });
}

async fn renew(caller: &Caller) -> Result<()> {
    let writer = caller.write().await?;
    let Some(session) = renewed(caller) else { return Ok(()) };
    writer.edit(|draft| draft.put_credential(session));
    writer.commit().await
}

fn renewed(caller: &Caller) -> Option<Credential> {
    let index = caller.index();
    let session = index.credential(caller.credential()?)?;
    let (wanted, last) = (Timestamp::now() + SESSION_LIFE, session.created_at + LONGEST_SESSION);
    let end = session.expires_at?;
    let is_due = end < last && wanted.since(end) >= RENEW_EVERY;
    (is_due && matches!(session.grant, Grant::Session { by_link: true, .. }))
        .then(|| Credential { expires_at: Some(wanted.min(last)), ..session.clone() })
}
