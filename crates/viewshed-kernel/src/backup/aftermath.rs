//! A backup cannot know what ended or ran after it was taken. So a restore ends every credential and
//! all waiting work, in the transaction that brings the rows back.

use serde::Serialize;
use serde_json::json;
use viewshed_core::{Change, Timestamp};
use viewshed_store::backup::aftermath;
use viewshed_store::organisations::{self, Organisation};
use viewshed_store::{Transaction, log};

use crate::audit::{Author, Event, Flag};
use crate::{Result, Subjects};

/// Why a backup is being restored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To go back to an earlier moment.
    Recovery,
    /// To carry on elsewhere from a stopped server's last backup, after which nothing happened.
    Move,
}

#[derive(Debug, Default, Serialize)]
pub struct Ended {
    pub credentials: usize,
    pub deliveries: u64,
    pub approvals_cancelled: usize,
    pub approvals_unknown: usize,
    pub app_connections: usize,
}

/// What the subjects ended in one organisation, and the audit entries that say so.
#[derive(Default)]
pub struct Cutoff {
    pub ended: Ended,
    pub events: Vec<Event>,
}

/// What a restore did to one organisation, and how its admin gets back in.
#[derive(Debug, Serialize)]
pub struct Reset {
    pub org: String,
    #[serde(flatten)]
    pub ended: Ended,
    pub sign_in: String,
}

/// Records the restore in the organisation's trail. Returns none for a move.
pub(super) async fn settle(
    transaction: &Transaction,
    subjects: &Subjects,
    Organisation { id: org, slug }: &Organisation,
    (purpose, taken_at): (Purpose, Timestamp),
) -> Result<Option<Reset>> {
    let head = organisations::head(transaction, org).await?.unwrap_or_default();
    let now = Timestamp::now();
    let author = Author { person: None, credential: None, at: now };
    let entry = |mut state: serde_json::Value| {
        state["backup_taken_at"] = json!(taken_at);
        state["moved"] = json!(purpose == Purpose::Move);
        Event::new("store.restored").flag(Flag::Restored).after(state)
    };
    if purpose == Purpose::Move {
        return author.record(transaction, org, vec![entry(json!({}))]).await.map(|()| None);
    }

    let credentials = aftermath::end_credentials(transaction, org, now).await?;
    let mut cutoff = Cutoff::default();
    for subject in subjects {
        subject.on_restore(transaction, org, &mut cutoff).await?;
    }
    let Cutoff { mut ended, events } = cutoff;
    ended.credentials = credentials.len();
    // A node that is still running, and is at the backup's own head, must drop them too.
    let changes: Vec<_> = credentials.into_iter().map(Change::CredentialDeleted).collect();
    log::append(transaction, org, head, Some(&changes)).await?;
    let events = events.into_iter().chain([entry(json!(ended))]);
    author.record(transaction, org, events.collect()).await?;

    let admin = aftermath::an_admin(transaction, org).await?;
    let admin = admin.filter(|email| needs_no_quoting(email));
    let sign_in =
        format!("viewshed sign-in-link --org {slug} {}", admin.as_deref().unwrap_or("EMAIL"));
    Ok(Some(Reset { org: slug.clone(), ended, sign_in }))
}

/// The command is pasted into a shell, and an email is someone else's text.
fn needs_no_quoting(email: &str) -> bool {
    !email.starts_with('-') && email.chars().all(|c| c.is_alphanumeric() || "@._+-".contains(c))
}
