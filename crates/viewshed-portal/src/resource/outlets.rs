//! Where a knowledge base's text may go.

use askama::Template;
use viewshed_agents::outlets::{self, Choices};
use viewshed_core::{Id, ResourceType};
use viewshed_door::access::precondition::etag;
use viewshed_door::extract::Path;

use super::{Checklist, Header};
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "resource/outlets.html")]
struct Outlets {
    page: Page,
    header: Header,
    choices: Choices,
    etag: String,
    apps: Checklist,
    has_embedding_server: bool,
}

impl Outlets {
    fn names(&self, id: &Id) -> bool {
        self.choices.outlets.to.contains(id)
    }
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let choices = outlets::choices(&page.caller, &id).await?;
    let header = Header::new(&page, &id, "outlets")?;
    let kind = ResourceType::ConnectedApp;
    let apps = Checklist::load(&page, kind, "to", "outlets-apps-hint", &choices.apps)?;
    let etag = etag(&choices.outlets);
    let has_embedding_server = viewshed_knowledge::meaning::uses_server(page.caller.service());
    render(&Outlets { page, header, choices, etag, apps, has_embedding_server })
}
