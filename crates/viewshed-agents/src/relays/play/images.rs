//! Which of a conversation's images a model is shown.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::agents::attachments::{self, Attachment};
use viewshed_store::agents::models::Model;

use super::fit;

/// What an image takes of a prompt's room: some 1,000 tokens.
const IMAGE_ROOM: usize = 3_000;
const MAX_IMAGES: usize = 20;
const MAX_BYTES: i64 = 20 << 20;

#[derive(Default)]
pub(super) struct Images {
    shown: Vec<Attachment>,
    pub left_out: Vec<String>,
}

impl Images {
    /// The newest that `model` has room for.
    pub fn of(all: &[Attachment], model: &Model) -> Self {
        let fitting = (fit::room(model.context_tokens) / 2 / IMAGE_ROOM).clamp(1, MAX_IMAGES);
        let (mut images, mut bytes) = (Self::default(), 0);
        for row in all.iter().filter(|row| row.image_type.is_some()) {
            bytes += row.size;
            if model.vision && images.count() < fitting && bytes <= MAX_BYTES {
                images.shown.push(row.clone());
            } else {
                images.left_out.push(row.name.clone());
            }
        }
        images
    }

    pub fn count(&self) -> usize {
        self.shown.len()
    }

    /// How much of a prompt's `room` is left for text.
    pub fn room_beside(&self, room: usize) -> usize {
        room.saturating_sub(self.count() * IMAGE_ROOM).max(room / 2)
    }

    /// Reads them, and puts each after its name, before the text of the person's last message.
    pub async fn show_in(&self, operator: &Operator, messages: &mut [Value]) -> Result<()> {
        let mut parts = Vec::new();
        for Attachment { id, name, image_type, .. } in &self.shown {
            let file = attachments::file(operator.db(), operator.org(), id).await?;
            let (file, media_type) = file.zip(image_type.as_ref()).ok_or(Error::NotFound)?;
            let mut url = format!("data:{media_type};base64,");
            BASE64_STANDARD.encode_string(file, &mut url);
            parts.push(json!({"type": "text", "text": format!("{name}:")}));
            parts.push(json!({"type": "image_url", "image_url": {"url": url}}));
        }
        let last = messages.iter_mut().rfind(|message| message["role"] == "user");
        if let Some(message) = last.filter(|_| !parts.is_empty()) {
            parts.push(json!({"type": "text", "text": message["content"].take()}));
            message["content"] = parts.into();
        }
        Ok(())
    }
}
