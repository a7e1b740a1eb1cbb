//! Replies that are still being written. A draft is not worth a durable commit: it stays in this
//! node's memory, and reaches the other nodes of a PostgreSQL through an unlogged table.

mod board;
mod pacer;

use std::sync::Arc;

pub(crate) use board::Board;
use itertools::Itertools;
pub(crate) use pacer::{Pacers, Shape, Writing, interrupt, interrupt_in};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::{AccessVersion, SharedWriter};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result, Service};
use viewshed_store::Db;
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::drafts;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::standing::{self, Standing};

use super::conversations::may_read;
use super::events::{Announcement, Event, Recipients};
use crate::Agents;
use crate::runs::authority::reads_all;

/// A reply as far as it has been written.
#[derive(Serialize, ToSchema)]
#[schema(as = ReplyDraft)]
pub struct Draft {
    pub id: Id,
    pub conversation_id: Id,
    pub text: Option<String>,
    /// As on a message. A played agent's draft has none.
    pub links: Option<Vec<String>>,
    pub withheld: bool,
}

/// A draft's text, and its delivery as it was read after the text had been written.
struct Checked {
    text: Arc<str>,
    /// The passages that its numbers stand for, and whether the other nodes have yet to get them.
    citable: Arc<[Cited]>,
    is_first: bool,
    standing: Arc<Standing>,
    version: AccessVersion,
}

impl Checked {
    fn announcement(&self, org: &Id) -> Announcement {
        let delivery = &self.standing.delivery;
        let event = Event::DraftUpdated {
            conversation_id: delivery.conversation.clone(),
            draft_id: delivery.draft.clone(),
        };
        Announcement::new(org, self.version, Recipients::members(&self.standing), vec![event])
    }
}

fn board(service: &Service) -> &Board {
    &service.subject::<Agents>().drafts
}

pub async fn get(caller: &Caller, id: &str) -> Result<Draft> {
    let (db, org, id) = (caller.db(), caller.org(), id_or_missing(id)?);
    let shows = |standing: &Standing| {
        standing.delivery.is_live() && may_read(caller, &standing.members, &standing.delivery.agent)
    };
    let (delivery, text, checked) = match board(caller.service()).get(org, &id) {
        Some(entry) => (entry.delivery, entry.text.to_string(), entry.checked),
        None => drafts::get(db, org, &id)
            .await?
            .map(|(of, text)| (of, text, None))
            .ok_or(Error::NotFound)?,
    };
    let standing = match checked {
        Some((standing, version)) if version == caller.access_version() && shows(&standing) => {
            standing
        }
        _ => standing::get(db, org, &delivery).await?.filter(shows).ok_or(Error::NotFound)?.into(),
    };
    let withheld = !reads_all(&caller.index(), caller.person(), &standing.delivery.sources);
    let (conversation_id, text) =
        (standing.delivery.conversation.clone(), (!withheld).then_some(text));
    let links = standing.terms.relay.model().map(|_| Vec::new());
    Ok(Draft { id, conversation_id, text, links, withheld })
}

/// A draft's text, for a caller that checks access itself. It comes with its delivery if that was
/// read after the text, and access has stood still since.
pub(crate) async fn peek(
    caller: &Caller,
    draft: &Id,
) -> Result<Option<(Arc<str>, Option<Arc<Standing>>)>> {
    let (db, org) = (caller.db(), caller.org());
    Ok(match board(caller.service()).get(org, draft) {
        Some(entry) => {
            let checked = entry.checked.filter(|(_, version)| *version == caller.access_version());
            Some((entry.text, checked.map(|(standing, _)| standing)))
        }
        None if db.is_sqlite() => None,
        None => drafts::get(db, org, draft).await?.map(|(_, text)| (text.into(), None)),
    })
}

/// What has been shown of a draft, on any node, and the passages that its numbers stand for.
pub(super) async fn so_far(writer: &SharedWriter, of: &Delivery) -> Result<(String, Vec<Cited>)> {
    let (db, org) = (writer.db(), writer.org());
    if let Some(entry) = board(writer.service()).get(org, &of.draft) {
        return Ok((entry.text.to_string(), entry.citable.to_vec()));
    }
    let text = drafts::get(db, org, &of.draft).await?.unzip().1.unwrap_or_default();
    Ok((text, drafts::citable(db, org, of).await?))
}

/// The drafts whose reply may still come, as (conversation, draft), oldest first.
pub(crate) async fn open(caller: &Caller, db: &Db, conversations: &[Id]) -> Result<Vec<(Id, Id)>> {
    let (org, board) = (caller.org(), board(caller.service()));
    let awaited = drafts::awaited(db, org, conversations).await?.into_iter();
    let begun = awaited.filter(|it| it.is_stored || board.get(org, &it.draft).is_some());
    Ok(begun.map(|it| (it.conversation, it.draft)).collect())
}

/// Takes a webhook agent's draft. Its next may come to another node, so where there can be others,
/// this one keeps no copy.
pub(crate) async fn post(
    operator: &Operator,
    version: AccessVersion,
    standing: Standing,
    text: String,
) -> Result<()> {
    let (text, standing) = (text.into(), standing.into());
    let draft = Checked { text, citable: Arc::default(), is_first: false, standing, version };
    if operator.db().is_sqlite() {
        board(operator.service()).put(operator.org(), &draft, false);
    }
    pass_to_other_nodes(operator, std::slice::from_ref(&draft)).await?;
    draft.announcement(operator.org()).offer(operator.service());
    Ok(())
}

async fn pass_to_other_nodes(operator: &Operator, checked: &[Checked]) -> Result<()> {
    if operator.db().is_sqlite() || checked.is_empty() {
        return Ok(());
    }
    let (writer, org) = (operator.write_shared(&[]).await?, operator.org());
    let row = |draft: &Checked| (draft.standing.delivery.id.to_string(), draft.text.to_string());
    drafts::put_all(writer.db(), org, checked.iter().map(row).collect_vec()).await?;
    let citing = checked.iter().filter(|draft| draft.is_first && !draft.citable.is_empty());
    let lists = citing
        .map(|it| (it.standing.delivery.id.to_string(), json!(it.citable).to_string()))
        .collect_vec();
    if !lists.is_empty() {
        drafts::put_citable(writer.db(), org, lists).await?;
    }
    for draft in checked {
        draft.announcement(org).signal(&writer).await?;
    }
    writer.commit().await
}

/// Drops what belonged to deliveries that have expired.
pub(crate) async fn prune(operator: Operator) -> Result<()> {
    let (service, now) = (operator.service(), Timestamp::now());
    board(service).drop_expired(now);
    Ok(drafts::prune(service.store(), operator.org(), now).await?)
}
