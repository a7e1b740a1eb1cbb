//! The trail as a holder of `audit.read` lists it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Grant, Id, Index, Target, Timestamp};
use viewshed_store::audit_entries::{Selection, Stored};

use super::ExportFormat;
use crate::inside::*;
use crate::{Caller, Error, Page, Paging, Result};

const MAX_ACTIONS: usize = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    pub resource: Option<Id>,
    /// The person who acted.
    pub actor: Option<Id>,
    /// The person, group, role or credential that was changed.
    pub subject: Option<Id>,
    /// A part of the name of the resource, the actor or the subject, ignoring case and accents.
    pub q: Option<String>,
    /// Such as `sharing.changed`, or `person` for all of that noun's. Commas separate several.
    pub action: Option<String>,
    /// Whether the entry is flagged for review.
    pub flagged: Option<bool>,
    /// From this instant on.
    pub since: Option<Timestamp>,
    /// Before this instant.
    pub until: Option<Timestamp>,
    /// Only entries past this position, for a collector that polls.
    #[param(minimum = 0)]
    pub after: Option<i64>,
    /// Only entries before this position.
    #[param(minimum = 0)]
    pub before: Option<i64>,
    /// Export every match, oldest first, instead of a page.
    #[param(inline)]
    pub format: Option<ExportFormat>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AuditEntry {
    /// From 1, without gaps, in the order of commits.
    pub position: i64,
    pub at: Timestamp,
    pub action: String,
    /// The person who acted; null for a command, a key by itself or the server.
    pub actor: Option<String>,
    /// Names are today's, for convenience. The hash does not cover them.
    pub actor_name: Option<String>,
    /// The id of the token, session or key that was used.
    pub credential: Option<String>,
    pub resource: Option<String>,
    /// Its name in this entry, or else today.
    pub resource_name: Option<String>,
    pub subject: Option<String>,
    pub subject_name: Option<String>,
    /// `self_grant`, `everyone_grant`, `sign_in_control`, `restored` or `trail_cut`.
    pub flag: Option<String>,
    /// The whole state before; null if there was none.
    pub before: Value,
    pub after: Value,
    /// Its link in the chain, in hex; null until it is sealed.
    pub hash: Option<String>,
}

impl AuditFilter {
    /// Needs `audit.read`, once the filter itself is sound.
    pub(super) async fn selection(&self, caller: &Caller) -> Result<Selection> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            return Err(Error::invalid("since is later than until"));
        }
        let actions = self.action.iter().flat_map(|actions| actions.split(','));
        let actions: Vec<String> = actions.map(|action| action.trim().into()).collect();
        let is_name_byte = |byte: u8| byte.is_ascii_lowercase() || b"_.".contains(&byte);
        if actions.len() > MAX_ACTIONS || !actions.iter().all(|name| name.bytes().all(is_name_byte))
        {
            let detail = format!("action takes up to {MAX_ACTIONS} names like sharing.changed");
            return Err(Error::invalid(detail));
        }
        for (field, position) in [("after", self.after), ("before", self.before)] {
            if position.is_some_and(|position| position < 0) {
                return Err(Error::invalid(format!("{field} is a position, from 0")));
            }
        }
        super::require_auditor(caller)?;
        let involving = match self.q.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
            Some(text) => Some(super::names::named(caller, text).await?),
            None => None,
        };
        Ok(Selection {
            resource: self.resource.clone(),
            actor: self.actor.clone(),
            subject: self.subject.clone(),
            actions,
            involving,
            flagged: self.flagged,
            since: self.since,
            until: self.until,
            after: self.after,
            before: self.before,
        })
    }
}

/// Newest first. Needs `audit.read`.
pub async fn list(
    caller: &Caller,
    filter: &AuditFilter,
    paging: &Paging,
) -> Result<Page<AuditEntry>> {
    let (mut window, matches) = (paging.window::<i64>()?, filter.selection(caller).await?);
    let snapshot = caller.service().store.snapshot().await?;
    let total = matches.count(&snapshot, caller.org()).await?;
    let rest =
        Selection { before: window.after.into_iter().chain(matches.before).min(), ..matches };
    window.fit(rest.newest_sizes(&snapshot, caller.org(), window.skip, window.limit).await?);
    let rows = rest.newest(&snapshot, caller.org(), window.skip, window.limit + 1).await?;
    let index = caller.index();
    Ok(window.page(total, rows, |row| row.position, |row| AuditEntry::new(&index, row)))
}

impl AuditEntry {
    pub(super) fn new(index: &Index, row: Stored) -> Self {
        let state = |json: Option<String>| {
            json.map_or(Value::Null, |json| {
                serde_json::from_str(&json).unwrap_or(Value::String(json))
            })
        };
        let (before, after) = (state(row.state_before), state(row.state_after));
        let recorded_name = after["name"].as_str().or(before["name"].as_str());
        let person = |id: &str| index.name_of(&Target::Person(Id::new(id).ok()?));
        // A state is the subject's if there is one, and otherwise the resource's.
        let resource_name = row.resource.as_ref().and_then(|id| {
            let recorded = recorded_name.filter(|_| row.subject.is_none());
            recorded.or_else(|| Some(index.resource(id)?.name()))
        });
        // A session or a link has no name of its own, so it goes by its person's.
        let grant = after.get("grant").or(before.get("grant")).map(Grant::deserialize);
        let holder = match &grant {
            Some(Ok(Grant::Session { person: id, .. } | Grant::SignInLink { person: id, .. })) => {
                person(id)
            }
            _ => None,
        };
        let subject_name =
            row.subject.as_ref().and_then(|id| holder.or(recorded_name).or_else(|| person(id)));
        Self {
            actor_name: row.actor.as_deref().and_then(person).map(Into::into),
            resource_name: resource_name.map(Into::into),
            subject_name: subject_name.map(Into::into),
            position: row.position,
            at: row.at,
            action: row.action,
            actor: row.actor,
            credential: row.credential,
            resource: row.resource,
            subject: row.subject,
            flag: row.flag,
            hash: row.hash.map(hex::encode),
            before,
            after,
        }
    }
}
