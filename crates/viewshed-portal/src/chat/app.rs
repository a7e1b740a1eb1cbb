//! A connected app's tools, and its address and secret.

use askama::Template;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::app::{AppConnection, AppContent};
use viewshed_catalogue::resources::{Content, ResourceItem};
use viewshed_door::Authorized;
use viewshed_door::access::Read;

use super::Editor;
use crate::{Page, Result, fragment};

#[derive(Template)]
#[template(path = "chat/app.html")]
struct Panel<'a> {
    page: &'a Page,
    item: ResourceItem,
    app: Option<AppContent>,
}

#[derive(Template)]
#[template(path = "chat/app_editor.html")]
struct Fields<'a> {
    page: &'a Page,
    connection: Option<AppConnection>,
}

async fn open(proof: &Authorized<Read>) -> Result<(ResourceItem, Option<AppContent>)> {
    let open = resources::open(proof).await?;
    Ok(match open.content {
        Some(Content::ConnectedApp(app)) => (open.item, Some(app)),
        _ => (open.item, None),
    })
}

pub async fn panel(page: &Page, proof: &Authorized<Read>) -> Result<String> {
    let (item, app) = open(proof).await?;
    fragment(&Panel { page, item, app })
}

pub async fn editor(page: &Page, proof: &Authorized<Read>) -> Result<Editor> {
    let (_, app) = open(proof).await?;
    let fields = fragment(&Fields { page, connection: app.and_then(|app| app.connection) })?;
    Ok(Editor { fields, ..Editor::default() })
}
