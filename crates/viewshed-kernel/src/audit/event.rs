//! An entry on its way into the trail.

use std::borrow::Cow;

use serde::Serialize;
use viewshed_core::{Id, Timestamp};
use viewshed_store::{Transaction, audit};

use crate::Result;

/// Why a reviewer should look at an entry.
#[derive(Clone, Copy)]
pub enum Flag {
    /// The actor widened their own access.
    SelfGrant,
    /// It decides who can sign in as whom.
    SignInControl,
    /// A command or a key gave everyone a capability.
    EveryoneGrant,
    /// The store went back to a backup.
    Restored,
    /// Entries that had been sealed are gone.
    TrailCut,
}

/// Something that happened. Its states hold no content, query, message text or secret.
#[derive(Default)]
pub struct Event {
    pub action: Cow<'static, str>,
    resource: Option<Id>,
    subject: Option<Id>,
    flag: Option<Flag>,
    before: Option<String>,
    after: Option<String>,
}

impl Event {
    /// `action` is a noun and a past participle, such as `grant.changed`.
    pub fn new(action: impl Into<Cow<'static, str>>) -> Self {
        Self { action: action.into(), ..Self::default() }
    }

    pub fn resource(self, id: &Id) -> Self {
        Self { resource: Some(id.clone()), ..self }
    }

    pub fn subject(self, id: &Id) -> Self {
        Self { subject: Some(id.clone()), ..self }
    }

    pub fn flag(self, flag: impl Into<Option<Flag>>) -> Self {
        Self { flag: flag.into(), ..self }
    }

    pub fn before(self, state: impl Serialize) -> Self {
        Self { before: json_unless_null(state), ..self }
    }

    pub fn after(self, state: impl Serialize) -> Self {
        Self { after: json_unless_null(state), ..self }
    }

    pub(super) fn state_bytes(&self) -> usize {
        self.before.iter().chain(&self.after).map(String::len).sum()
    }
}

fn json_unless_null(state: impl Serialize) -> Option<String> {
    serde_json::to_string(&state).ok().filter(|json| json != "null")
}

/// Who is acting, through what, and when.
pub struct Author<'a> {
    pub person: Option<&'a Id>,
    pub credential: Option<&'a Id>,
    pub at: Timestamp,
}

impl Author<'_> {
    pub async fn record(
        &self,
        transaction: &Transaction,
        org: &Id,
        events: Vec<Event>,
    ) -> Result<()> {
        let entry = |event: Event| audit::Entry {
            at: self.at,
            actor: self.person.cloned(),
            credential: self.credential.cloned(),
            action: event.action.into_owned(),
            resource: event.resource,
            subject: event.subject,
            flag: event.flag.map(|flag| match flag {
                Flag::SelfGrant => "self_grant".into(),
                Flag::SignInControl => "sign_in_control".into(),
                Flag::EveryoneGrant => "everyone_grant".into(),
                Flag::Restored => "restored".into(),
                Flag::TrailCut => "trail_cut".into(),
            }),
            state_before: event.before,
            state_after: event.after,
        };
        Ok(audit::append(transaction, org, events.into_iter().map(entry).collect()).await?)
    }
}
