//! A conversation's attachments, as its agent reads them. That needs no scope.

use itertools::Itertools;
use viewshed_core::fold;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Named, Operator, Result};
use viewshed_knowledge::Passage;
use viewshed_knowledge::documents::reading::Part;
use viewshed_knowledge::passages::PassageKind;
use viewshed_store::Db;
use viewshed_store::agents::attachments::{self, Attachment};

use crate::chat::attachments::{MAX_PASSAGES, passage_id};
use crate::runs::authority::Authority;

/// Stands where a base's address would. No base can have it.
pub(crate) const ATTACHED: &str = "";
const PASSAGES_AT_A_TIME: usize = 100;

/// Those that the delivery may read, newest first.
pub(crate) async fn all(
    operator: &Operator,
    db: &Db,
    authority: &Authority,
) -> Result<Vec<Attachment>> {
    if !authority.standing.has_attachments {
        return Ok(Vec::new());
    }
    let (org, delivery) = (operator.org(), authority.delivery());
    let named = attachments::up_to(db, org, delivery).await?;
    let rows = attachments::of_conversation(db, org, &delivery.conversation).await?;
    let ids = named.iter().map(|it| &it.id).unique();
    Ok(ids.filter_map(|id| rows.iter().find(|row| row.id == *id)).cloned().collect())
}

pub(crate) async fn whole(operator: &Operator, db: &Db, row: &Attachment) -> Result<Vec<Passage>> {
    passages(operator, db, row, 0, MAX_PASSAGES).await
}

async fn passages(
    operator: &Operator,
    db: &Db,
    row: &Attachment,
    from: u32,
    limit: usize,
) -> Result<Vec<Passage>> {
    let passage = |it: attachments::Passage| {
        Ok(Passage {
            id: passage_id(&row.id, it.position)?,
            kind: PassageKind::Excerpt,
            knowledge_base: ATTACHED.into(),
            document: Some(Named::new(&row.id, &row.name)),
            location: it.location,
            context: [&row.name, &it.context].into_iter().filter(|it| !it.is_empty()).join(" > "),
            text: it.text,
            created_at: row.created_at,
            expires_at: None,
            conversation: None,
            by_agent: false,
            agent: None,
            sources: Vec::new(),
        })
    };
    let rows = attachments::passages(db, operator.org(), &row.id, from.into(), limit).await?;
    rows.into_iter().map(passage).collect()
}

/// About `bytes` of the newest with this name, in any case and with or without its extension.
pub(crate) async fn part(
    operator: &Operator,
    authority: &Authority,
    name: &str,
    from: u32,
    bytes: usize,
) -> Result<Option<Part>> {
    let wanted = fold(name.trim());
    let is_wanted = |row: &Attachment| {
        let name = fold(&row.name);
        name == wanted || name.rsplit_once('.').is_some_and(|(title, _)| title == wanted)
    };
    let all = all(operator, operator.db(), authority).await?;
    let Some(row) = all.into_iter().filter(|row| row.passages > 0).find(is_wanted) else {
        return Ok(None);
    };
    part_of(operator, operator.db(), row, from, bytes).await.map(Some)
}

pub(crate) async fn part_of(
    operator: &Operator,
    db: &Db,
    row: Attachment,
    from: u32,
    bytes: usize,
) -> Result<Part> {
    let (mut some, mut taken) = (Vec::new(), 0);
    while taken <= bytes {
        let next = from.saturating_add(some.len() as u32);
        let more = passages(operator, db, &row, next, PASSAGES_AT_A_TIME).await?;
        let is_last = more.len() < PASSAGES_AT_A_TIME;
        taken += more.iter().map(|passage| passage.text.len()).sum::<usize>();
        some.extend(more);
        if is_last {
            break;
        }
    }
    Ok(Part::of(ATTACHED, row.name, some, (from, row.passages), bytes))
}
