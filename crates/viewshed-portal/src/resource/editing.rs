//! The forms that make and edit a resource.

use askama::Template;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::{Content, ResourceItem};
use viewshed_core::{Capability, ResourceType};
use viewshed_door::access::Write;
use viewshed_door::extract::Path;

use super::Header;
use crate::{Page, Rendered, apps, chat, render};

#[derive(Template)]
#[template(path = "resource/new.html")]
struct New {
    page: Page,
    kind: ResourceType,
    text: String,
}

#[derive(Template)]
#[template(path = "resource/edit.html")]
struct Edit {
    page: Page,
    header: Header,
    item: ResourceItem,
    etag: String,
    has_content: bool,
    text: String,
    editor: Editor,
}

/// What an agent or a connected app adds to the Edit tab.
#[derive(Default)]
pub struct Editor {
    /// Within the tab's form, below the name and description.
    pub fields: String,
    /// Below the form: buttons that act at once.
    pub actions: String,
}

pub async fn new(page: Page, Path(kind): Path<ResourceType>) -> Rendered {
    page.caller.require(Capability::Create(kind), "creating this")?;
    render(&New { text: starter(&page, kind), page, kind })
}

pub async fn edit(page: Page, Path(id): Path<String>) -> Rendered {
    let proof = page.caller.authorize::<Write>(&id)?;
    let open = resources::open(&proof.to_read()).await?;
    let editor = match proof.kind() {
        ResourceType::Agent => chat::editor(&page, proof.id()).await?,
        ResourceType::ConnectedApp => apps::editor(&page, &proof.to_read()).await?,
        _ => Editor::default(),
    };
    let has_content = open.content.is_some();
    let text = match open.content {
        Some(Content::Prompt { text, .. } | Content::Skill { text, .. }) => text,
        _ => starter(&page, proof.kind()),
    };
    let header = Header::new(&page, &id, "edit")?;
    render(&Edit { page, header, item: open.item, etag: open.etag, has_content, text, editor })
}

fn starter(page: &Page, kind: ResourceType) -> String {
    if kind != ResourceType::Skill {
        return String::new();
    }
    let (when, how) = (page.t("skill-starter-when"), page.t("skill-starter-how"));
    format!("---\nname: my-skill\ndescription: {when}\n---\n\n{how}\n")
}

/// The end of the route that a type's content is uploaded to. The browser fills in `{file}`.
fn upload_route(kind: &ResourceType) -> Option<&'static str> {
    match kind {
        ResourceType::Skill => Some("archive"),
        ResourceType::Artifact => Some("file?name={file}"),
        _ => None,
    }
}
