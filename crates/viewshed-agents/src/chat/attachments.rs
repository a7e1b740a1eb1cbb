//! Files that belong to one conversation. Until a message names one, it is its uploader's alone.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_catalogue::resources::artifact::Download;
use viewshed_core::{Id, Refusal, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_knowledge::documents::check_file;
use viewshed_knowledge::documents::unfiled::{self, Excerpt, Reading};
use viewshed_store::agents::attachments::{self, Attached, Attachment as Row, Passage};
use viewshed_store::agents::models;
use viewshed_store::contents::File;
use viewshed_store::{Db, Json};

use super::conversations::{hold, readable};

const PREFIX: &str = "att";
pub const MAX_IN_A_MESSAGE: usize = 20;
const MAX_FILES: usize = 200;
/// In one conversation, since each message may search them all.
pub(crate) const MAX_PASSAGES: usize = 10_000;
const MAX_CONVERSATION_BYTES: i64 = 500 << 20;
pub const MAX_IMAGE_BYTES: usize = 10 << 20;
const ABANDONED_AFTER: Duration = Duration::from_hours(24);
/// Those that models take. Other images are scans, whose text is read.
const SHOWN_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Debug, Serialize, ToSchema)]
pub struct Attachment {
    pub id: Id,
    pub name: String,
    /// Pages, counted from 1, that show something which has not been read, such as a scan.
    pub unread_pages: Vec<u32>,
}

/// What a citation of an attachment opens.
pub struct Quote {
    pub attachment: Id,
    pub name: String,
    pub location: Option<String>,
    pub text: String,
}

pub(crate) fn passage_id(attachment: &Id, position: i64) -> Result<Id> {
    Ok(Id::new(&format!("{attachment}.{position}"))?)
}

/// Whether this is a [`passage_id`].
pub(crate) fn has_passage(id: &str) -> bool {
    id.split_once('_').is_some_and(|(prefix, _)| prefix == PREFIX)
}

pub async fn add(
    caller: &Caller,
    conversation: &str,
    name: &str,
    file: Vec<u8>,
) -> Result<Attachment> {
    check_file(name, file.len() as u64)?;
    let id = readable(caller, caller.db(), conversation).await?.id;
    let image_type = unfiled::image_type(&file).filter(|kind| SHOWN_TYPES.contains(kind));
    let Reading { passages, unread_pages } = if image_type.is_some() {
        check_image(caller, &id, file.len()).await?;
        Reading { passages: Vec::new(), unread_pages: Vec::new() }
    } else {
        unfiled::read(caller.service(), name, &file, MAX_PASSAGES + 1).await?
    };

    let writer = hold(caller, &id).await?;
    let (db, org) = (writer.db(), writer.org());
    let row = Row {
        id: Id::random(PREFIX),
        conversation: readable(caller, db, &id).await?.id,
        added_by: caller.person().clone(),
        name: name.into(),
        size: file.len() as i64,
        image_type: image_type.map(Into::into),
        passages: passages.len() as i64,
        unread_pages: Json(unread_pages),
        created_at: writer.now(),
    };
    check_room(&attachments::of_conversation(db, org, &id).await?, &row)?;
    let passage = |(Excerpt { location, context, text }, position)| Passage {
        position,
        location,
        context,
        text,
    };
    let passages = passages.into_iter().zip(0..).map(passage).collect();
    attachments::create(db, org, &row, file, passages).await?;
    writer.note_made(&row.id);
    writer.commit().await?;
    Ok(Attachment { id: row.id, name: row.name, unread_pages: row.unread_pages.0 })
}

async fn check_image(caller: &Caller, conversation: &Id, size: usize) -> Result<()> {
    let model = models::of_conversation(caller.db(), caller.org(), conversation).await?;
    if !model.is_some_and(|model| model.vision) {
        let detail = "this agent cannot see images; attach a document, or type what the image says";
        return Err(Refusal::unprocessable("vision_required", detail).into());
    }
    if size > MAX_IMAGE_BYTES {
        let limit = MAX_IMAGE_BYTES >> 20;
        return Err(
            Refusal::too_large(format!("The file is over the limit of {limit} MiB.")).into()
        );
    }
    Ok(())
}

fn check_room(others: &[Row], new: &Row) -> Result<(), Refusal> {
    let sum = |of: fn(&Row) -> i64| others.iter().chain([new]).map(of).sum::<i64>();
    if new.passages > MAX_PASSAGES as i64 {
        let detail = "this file has too much text to attach; put it in a knowledge base";
        return Err(Refusal::too_large(detail));
    }
    if others.len() >= MAX_FILES
        || sum(|row| row.passages) > MAX_PASSAGES as i64
        || sum(|row| row.size) > MAX_CONVERSATION_BYTES
    {
        let detail = "this conversation has no room for more attachments; start a new one";
        return Err(Refusal::conflict("too_many_attachments", detail));
    }
    Ok(())
}

async fn exists_for(caller: &Caller, db: &Db, row: &Row) -> Result<bool> {
    Ok(row.added_by == *caller.person() || attachments::is_sent(db, caller.org(), row).await?)
}

async fn find(caller: &Caller, db: &Db, conversation: &str, id: &str) -> Result<Row> {
    let conversation = readable(caller, db, conversation).await?;
    let all = attachments::of_conversation(db, caller.org(), &conversation.id).await?;
    let row = all.into_iter().find(|row| row.id.as_str() == id).ok_or(Error::NotFound)?;
    exists_for(caller, db, &row).await?.then_some(row).ok_or(Error::NotFound)
}

/// Those that a new message of a conversation that the caller can read names.
pub(super) async fn named(
    writer: &SharedWriter,
    caller: &Caller,
    conversation: &Id,
    ids: &[Id],
) -> Result<Vec<Attached>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    if ids.len() > MAX_IN_A_MESSAGE {
        let detail = format!("a message can have at most {MAX_IN_A_MESSAGE} attachments");
        return Err(Error::invalid(detail));
    }
    let all = attachments::of_conversation(writer.db(), writer.org(), conversation).await?;
    let mut named = Vec::new();
    for id in ids.iter().unique().collect_vec() {
        match all.iter().find(|row| row.id == *id) {
            Some(row) if exists_for(caller, writer.db(), row).await? => {
                named.push(Attached { id: id.clone(), name: row.name.clone() });
            }
            _ => {
                let detail = "an attachment is not in this conversation; attach the file again";
                return Err(Refusal::unprocessable("unknown_attachment", detail).into());
            }
        }
    }
    Ok(named)
}

pub async fn download(caller: &Caller, conversation: &str, id: &str) -> Result<Download> {
    let row = find(caller, caller.db(), conversation, id).await?;
    let bytes = attachments::file(caller.db(), caller.org(), &row.id).await?;
    Ok(File { path: row.name, bytes: bytes.ok_or(Error::NotFound)? }.into())
}

pub async fn quote(caller: &Caller, conversation: &str, passage: &str) -> Result<Quote> {
    let (id, position) = passage.split_once('.').ok_or(Error::NotFound)?;
    let position = position.parse().map_err(|_| Error::NotFound)?;
    let row = find(caller, caller.db(), conversation, id).await?;
    let mut found = attachments::passages(caller.db(), caller.org(), &row.id, position, 1).await?;
    let Passage { location, text, .. } = found.pop().ok_or(Error::NotFound)?;
    Ok(Quote { attachment: row.id, name: row.name, location, text })
}

/// Removes one that has not been sent.
pub async fn remove(caller: &Caller, conversation: &str, id: &str) -> Result<()> {
    let writer = hold(caller, conversation).await?;
    let (db, org) = (writer.db(), writer.org());
    let row = find(caller, db, conversation, id).await?;
    if attachments::is_sent(db, org, &row).await? {
        let detail = "this attachment has been sent, and goes when its conversation does";
        return Err(Refusal::conflict("attachment_sent", detail).into());
    }
    attachments::delete(db, org, &[&row.id]).await?;
    writer.commit().await
}

/// Deletes the conversations that were made to hold files, and in which nothing was then said.
pub(crate) async fn prune(operator: Operator) -> Result<()> {
    let until = Timestamp::now() - ABANDONED_AFTER;
    Ok(attachments::delete_abandoned(operator.service().store(), operator.org(), until).await?)
}
