//! A resource as its readers get it.

use askama::Template;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::{Content, FileInfo, ResourceItem, prompt};
use viewshed_core::ResourceType;
use viewshed_door::Error;
use viewshed_door::access::Read;
use viewshed_door::extract::Path;

use super::{Header, preview};
use crate::{Page, Rendered, apps, chat, knowledge, markdown, render};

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
    /// `shown` is the HTML of the file that the query names, or else of the instructions.
    Skill {
        shown: String,
        files: Vec<FileInfo>,
    },
    Artifact(String),
    Withheld,
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let proof = page.caller.authorize::<Read>(&id)?;
    let open = resources::open(&proof).await?;
    let body = match (proof.kind(), open.content) {
        (ResourceType::KnowledgeBase, _) => Body::Panel(knowledge::panel(&page, &proof).await?),
        (ResourceType::Agent, _) => Body::Panel(chat::panel(&page, proof.id()).await?),
        (ResourceType::ConnectedApp, _) => Body::Panel(apps::panel(&page, &proof).await?),
        (_, Some(Content::Prompt { text, arguments })) if !text.is_empty() => {
            Body::Prompt { pieces: prompt::pieces(&text), arguments }
        }
        (_, Some(Content::Skill { text, files })) => {
            let shown = match page.param("file") {
                "" => markdown::render(after_front_matter(&text)),
                path => {
                    let file = files.iter().find(|file| file.name == path);
                    preview::in_skill(&page, &proof, file.ok_or(Error::NotFound)?).await?
                }
            };
            Body::Skill { shown, files }
        }
        (_, Some(Content::Artifact { file })) => {
            Body::Artifact(preview::of_artifact(&page, &proof, &file).await?)
        }
        (_, Some(Content::Withheld { .. })) => Body::Withheld,
        _ => Body::Empty,
    };
    render(&Overview { header: Header::new(&page, &id, "overview")?, page, item: open.item, body })
}

fn after_front_matter(skill_md: &str) -> &str {
    let rest = skill_md.split_once("---").and_then(|(_, rest)| rest.split_once("\n---"));
    rest.map_or(skill_md, |(_, instructions)| instructions)
}
