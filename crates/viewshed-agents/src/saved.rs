//! Saving an answer as an artifact, whose file goes on following the answer's sources.

use std::fmt::Write;

use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_catalogue::resources::{self, OpenResource, artifact};
use viewshed_core::{Refusal, Resource};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_store::Db;
use viewshed_store::agents::messages::{Cited, Message};
use viewshed_store::agents::sources::{Source, Sources};

use crate::chat::messages;
use crate::markdown::{code, defuse};
use crate::runs::authority::reads_all;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSavedAnswer {
    /// Whoever can see the artifact sees this, whatever its sources.
    pub name: String,
}

/// Whether what was made from `sources` may go to the caller, and to the client that they use.
pub fn may_read(caller: &Caller, sources: &Sources) -> bool {
    reads_all(&caller.index(), caller.person(), sources)
        && !sources.iter().filter_map(Source::resource).any(|id| caller.is_without(id))
}

pub async fn save(caller: &Caller, message: &str, new: NewSavedAnswer) -> Result<OpenResource> {
    Resource::check_words(Some(&new.name), None)?;
    let answer = readable_answer(caller, caller.db(), message).await?;
    let markdown = tokio::task::spawn_blocking(move || as_markdown(&answer)).await?;
    let writer = caller.write().await?;
    let answer = readable_answer(caller, writer.db(), message).await?;
    let saved = artifact::save_answer(&writer, new.name, &answer, markdown).await?;
    writer.commit().await?;
    resources::open(&saved).await
}

async fn readable_answer(caller: &Caller, db: &Db, id: &str) -> Result<Message> {
    let message = messages::find(caller, db, id).await?;
    if !may_read(caller, &message.sources) && message.author.is_none() {
        let detail = "this answer is withheld from you, so it cannot be saved";
        return Err(Refusal::conflict("answer_withheld", detail).into());
    }
    if message.author.is_some() || message.text.is_empty() {
        let detail = "only an agent's answer that has some text can be saved";
        return Err(Refusal::unprocessable("not_an_answer", detail).into());
    }
    Ok(message)
}

fn as_markdown(answer: &Message) -> String {
    let links = answer.links.as_ref().map(|links| links.0.as_slice());
    let mut markdown = defuse(&answer.text, links).trim_end().to_owned() + "\n";
    if !answer.citations.is_empty() {
        markdown.push_str("\n---\n\n");
    }
    for (number, Cited { document, location, .. }) in (1..).zip(&answer.citations) {
        let name = document.as_ref().map_or("Statement", |(_, name)| name);
        let place = location.as_ref().map(|place| format!(", {place}")).unwrap_or_default();
        let _ = writeln!(markdown, "{number}. {}", code(&format!("{name}{place}")));
    }
    markdown
}
