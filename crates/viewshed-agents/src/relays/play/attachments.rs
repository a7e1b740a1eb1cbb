//! What a model is given of a conversation's attachments.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use serde_json::{Value, json};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_knowledge::documents::reading::Part;
use viewshed_knowledge::{MAX_QUERY_CHARS, Passage, rank};
use viewshed_store::agents::attachments::{self, Attachment};
use viewshed_store::agents::models::Model;

use super::fit;
use crate::runs::calls::attached::{self, ATTACHED};

/// A passage's number and place, and the space around it.
const LABEL_BYTES: usize = 48;
/// What an image takes of a prompt's room: some 1,000 tokens.
const IMAGE_ROOM: usize = 3_000;
const MAX_IMAGES: usize = 20;
const MAX_IMAGE_BYTES: i64 = 20 << 20;
const PAGES_NAMED: usize = 20;

#[derive(Default)]
pub(super) struct Texts {
    pub parts: Vec<Part>,
    pub bytes: usize,
    /// For the model, about what it has not been given.
    pub notes: Vec<String>,
    pub is_partial: bool,
}

fn size(passage: &Passage) -> usize {
    passage.text.len() + passage.context.len() + LABEL_BYTES
}

/// Each that fits, newest first, goes whole. The others share what is left, and give the passages
/// that best match the question.
pub(super) async fn texts(
    operator: &Operator,
    all: &[Attachment],
    question: &str,
    room: usize,
) -> Result<Texts> {
    let mut files = Vec::new();
    for row in all.iter().filter(|row| row.passages > 0).collect_vec() {
        files.push((row.clone(), attached::whole(operator, operator.db(), row).await?));
    }
    if files.is_empty() {
        return Ok(Texts::default());
    }
    let question: String = question.chars().take(MAX_QUERY_CHARS).collect();
    Ok(tokio::task::spawn_blocking(move || choose(files, &question, room)).await?)
}

fn choose(files: Vec<(Attachment, Vec<Passage>)>, question: &str, room: usize) -> Texts {
    let sizes = files.iter().map(|(_, it)| it.iter().map(size).sum::<usize>()).collect_vec();
    // A long file that has just come must not lose all of its room to earlier ones.
    let mut left = if sizes[0] > room { room / 2 } else { room };
    let mut fits = |bytes: usize| left.checked_sub(bytes).map(|rest| left = rest).is_some();
    let is_whole = sizes.iter().map(|size| fits(*size)).collect_vec();
    let taken: usize = sizes.iter().zip(&is_whole).filter(|it| *it.1).map(|it| it.0).sum();

    let others = files.iter().zip(&is_whole).filter(|(_, is_whole)| !**is_whole);
    let others = others.flat_map(|((_, passages), _)| passages).collect_vec();
    let best = rank(others.iter().map(|it| format!("{}\n{}", it.context, it.text)), question);
    let mut left = room - taken;
    let chosen: foldhash::HashSet<_> = (best.into_iter().chain(0..others.len()).unique())
        .filter(|at| left.checked_sub(size(others[*at])).map(|rest| left = rest).is_some())
        .map(|at| others[at].id.clone())
        .collect();

    let mut texts = Texts { bytes: room - left, ..Texts::default() };
    for ((row, mut passages), is_whole) in files.into_iter().zip(is_whole) {
        let name = row.name;
        if !is_whole {
            passages.retain(|passage| chosen.contains(&passage.id));
            texts.is_partial = true;
            texts.notes.push(format!(
                "The attachment {name} is too long to give whole: {} of its {} passages are here. \
                 Do not answer as if you had read all of it.",
                passages.len(),
                row.passages
            ));
        }
        if !row.unread_pages.0.is_empty() {
            let pages = row.unread_pages.0.iter().take(PAGES_NAMED).join(", ");
            texts.notes.push(format!("Some pages of {name} could not be read: {pages}."));
        }
        if !passages.is_empty() {
            texts.parts.push(Part { base: ATTACHED.into(), name, passages, next: None });
        }
    }
    texts
}

#[derive(Default)]
pub(super) struct Images {
    /// Parts of a message's content: each image after its name.
    parts: Vec<Value>,
    pub left_out: Vec<String>,
}

impl Images {
    /// The newest that `model` has room for.
    pub async fn of(operator: &Operator, all: &[Attachment], model: &Model) -> Result<Self> {
        let fitting = (fit::room(model.context_tokens) / 2 / IMAGE_ROOM).clamp(1, MAX_IMAGES);
        let (mut images, mut bytes) = (Self::default(), 0);
        for row in all {
            let Some(media_type) = &row.image_type else { continue };
            bytes += row.size;
            let mut file = None;
            if model.vision && images.count() < fitting && bytes <= MAX_IMAGE_BYTES {
                file = attachments::file(operator.db(), operator.org(), &row.id).await?;
            }
            let Some(file) = file else {
                images.left_out.push(row.name.clone());
                continue;
            };
            let mut url = format!("data:{media_type};base64,");
            BASE64_STANDARD.encode_string(file, &mut url);
            images.parts.push(json!({"type": "text", "text": format!("{}:", row.name)}));
            images.parts.push(json!({"type": "image_url", "image_url": {"url": url}}));
        }
        Ok(images)
    }

    pub fn count(&self) -> usize {
        self.parts.len() / 2
    }

    /// How much of a prompt's `room` is left for text.
    pub fn room_beside(&self, room: usize) -> usize {
        room.saturating_sub(self.count() * IMAGE_ROOM).max(room / 2)
    }

    /// Puts them before the text of the last message that is the person's.
    pub fn show_in(mut self, messages: &mut [Value]) {
        let last = messages.iter_mut().rfind(|message| message["role"] == "user");
        if let Some(message) = last.filter(|_| !self.parts.is_empty()) {
            self.parts.push(json!({"type": "text", "text": message["content"].take()}));
            message["content"] = self.parts.into();
        }
    }
}
