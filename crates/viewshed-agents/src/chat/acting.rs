//! Auditing a key that reaches someone's conversations or memory by acting as them.

use std::sync::LazyLock;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use viewshed_core::{Grant, Id, Timestamp};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_store::credentials;

const ONCE_IN: Duration = Duration::from_hours(1);

/// An organisation, a key and a person.
type Actor = (Id, Id, Id);

/// When each was last audited, as far as this node has seen.
static AUDITED: LazyLock<Mutex<HashMap<Actor, Timestamp>>> = LazyLock::new(Mutex::default);

/// Does nothing for a person's own credential. Nothing private may be served before it succeeds.
pub async fn audit_private_access(caller: &Caller) -> Result<()> {
    let is_key = |id: &&Id| {
        caller.index().credential(id).is_some_and(|it| matches!(it.grant, Grant::Key { .. }))
    };
    let Some(key) = caller.credential().filter(is_key) else { return Ok(()) };
    let who = (caller.org().clone(), key.clone(), caller.person().clone());
    let since = Timestamp::now() - ONCE_IN;
    if AUDITED.lock().get(&who).is_some_and(|at| *at > since) {
        return Ok(());
    }
    let writer = caller.write_shared(&[]).await?;
    let (pair, times) = ((key, caller.person()), (since, writer.now()));
    let (at, is_new) = credentials::note_acting(writer.db(), writer.org(), pair, times).await?;
    if is_new {
        writer.audit(Event::new("act_as.used").subject(caller.person()));
    }
    writer.commit().await?;
    let mut audited = AUDITED.lock();
    if audited.len() == audited.capacity() {
        audited.retain(|_, at| *at > since);
    }
    audited.insert(who, at);
    Ok(())
}
