//! A connected app's Overview and Edit tabs.

use askama::Template;
use viewshed_agents::apps::accounts::{self, AppAccount};
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::app::{AppAuth, AppConnection, AppContent, ToolPolicy};
use viewshed_catalogue::resources::{Content, ResourceItem};
use viewshed_door::Authorized;
use viewshed_door::access::Read;

use crate::resource::Editor;
use crate::{Page, Result, fragment};

const POLICIES: [ToolPolicy; 3] = [ToolPolicy::Ask, ToolPolicy::Auto, ToolPolicy::Off];

#[derive(Template)]
#[template(path = "apps/overview.html")]
struct Panel<'a> {
    page: &'a Page,
    item: ResourceItem,
    app: Option<AppContent>,
    account: AppAccount,
}

#[derive(Template)]
#[template(path = "apps/editor.html")]
struct Fields<'a> {
    page: &'a Page,
    /// Empty for an app that has no server yet.
    auth: String,
    connection: Option<AppConnection>,
}

pub fn has_secret(stored: &Option<AppConnection>) -> bool {
    stored.as_ref().is_some_and(|stored| stored.authenticated)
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
    let account = accounts::describe(&page.caller, proof.id()).await?;
    fragment(&Panel { page, item, app, account })
}

pub async fn editor(page: &Page, proof: &Authorized<Read>) -> Result<Editor> {
    let (_, app) = open(proof).await?;
    let auth = app.as_ref().map(|app| crate::format::word(&app.auth)).unwrap_or_default();
    let fields = fragment(&Fields { page, auth, connection: app.and_then(|app| app.connection) })?;
    Ok(Editor { fields, ..Editor::default() })
}
