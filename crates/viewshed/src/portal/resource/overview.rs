//! A resource as its readers get it.

use std::collections::HashMap;

use askama::Template;
use viewshed_core::ResourceType;
use viewshed_service::Authorized;
use viewshed_service::access::Read;
use viewshed_service::resources::{self, Content, FileInfo, ResourceItem, artifact, prompt};

use super::Header;
use crate::http::extract::Path;
use crate::portal::{Page, Rendered, Result, chat, knowledge, markdown, render};

const FILES_SHOWN: usize = 50;
const MAX_PREVIEWED_TEXT: i64 = 256 << 10;

#[derive(Template)]
#[template(path = "resource/overview.html")]
struct Overview {
    page: Page,
    header: Header,
    item: ResourceItem,
    body: Body,
}

enum Body {
    Empty,
    Panel(String),
    /// `pieces` alternate between plain text and an argument's name.
    Prompt {
        pieces: Vec<String>,
        arguments: Vec<String>,
    },
    Skill {
        instructions: String,
        files: Vec<FileInfo>,
    },
    Artifact {
        file: FileInfo,
        preview: Preview,
    },
}

enum Preview {
    Image,
    Page,
    Markdown(String),
    Text(String),
    Unavailable,
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let proof = page.caller.authorize::<Read>(&id)?;
    let open = resources::open(&proof).await?;
    let body = match (proof.kind(), open.content) {
        (ResourceType::KnowledgeBase, _) => Body::Panel(knowledge::panel(&page, &proof).await?),
        (ResourceType::Agent | ResourceType::ConnectedApp, _) => {
            Body::Panel(chat::panel(&page, &proof).await?)
        }
        (_, Some(Content::Prompt { text, arguments })) if !text.is_empty() => {
            Body::Prompt { pieces: split_prompt(&text, &arguments), arguments }
        }
        (_, Some(Content::Skill { text, files })) => {
            Body::Skill { instructions: markdown::render(after_front_matter(&text)), files }
        }
        (_, Some(Content::Artifact { file })) => {
            Body::Artifact { preview: preview(&proof, &file).await?, file }
        }
        _ => Body::Empty,
    };
    render(&Overview { header: Header::new(&page, &id, "overview")?, page, item: open.item, body })
}

/// No stored text holds a NUL, so it can mark where the placeholders are.
fn split_prompt(text: &str, arguments: &[String]) -> Vec<String> {
    let marks: HashMap<_, _> =
        arguments.iter().map(|name| (name.as_str(), format!("\0{name}\0"))).collect();
    let marked = prompt::fill(text, |name| marks.get(name).map(String::as_str));
    marked.split('\0').map(String::from).collect()
}

fn after_front_matter(skill_md: &str) -> &str {
    let rest = skill_md.split_once("---").and_then(|(_, rest)| rest.split_once("\n---"));
    rest.map_or(skill_md, |(_, instructions)| instructions)
}

async fn preview(proof: &Authorized<Read>, file: &FileInfo) -> Result<Preview> {
    let kind = file.media_type.as_str();
    Ok(match kind.split_once('/').unwrap_or_default() {
        ("image", "png" | "jpeg" | "gif" | "webp" | "avif" | "svg+xml") => Preview::Image,
        ("text", "html") => Preview::Page,
        ("text", _) | (_, "json") if file.size <= MAX_PREVIEWED_TEXT => {
            match String::from_utf8(artifact::download(proof).await?.bytes) {
                Ok(text) if kind.ends_with("markdown") => {
                    Preview::Markdown(markdown::render(&text))
                }
                Ok(text) => Preview::Text(text),
                Err(_) => Preview::Unavailable,
            }
        }
        _ => Preview::Unavailable,
    })
}
