//! The first-run checklist, how search by meaning stands, invitations and service keys.

mod retention;

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_catalogue::resources;
use viewshed_core::{Capability, UnitKind};
use viewshed_door::{Paging, Service};
use viewshed_identity::credentials::keys;
use viewshed_identity::credentials::keys::Key;
use viewshed_identity::directory::{people, units};
use viewshed_knowledge::meaning::{self, Standing};

use super::{Page, Rendered, Result, chat, render, sso};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/system", get(checklist))
        .route("/system/keys", get(list_keys))
        .merge(retention::routes())
}

#[derive(Template)]
#[template(path = "system/checklist.html")]
struct Checklist {
    page: Page,
    tasks: [Task; 5],
    done: usize,
    model: String,
    standing: Standing,
    uses_server: bool,
}

impl Checklist {
    fn size(&self, bytes: &u64) -> String {
        self.page.size(&bytes.cast_signed())
    }
}

struct Task {
    key: &'static str,
    href: &'static str,
    done: bool,
}

#[derive(Template)]
#[template(path = "system/keys.html")]
struct Keys {
    page: Page,
    keys: viewshed_door::Page<Key>,
}

/// Whether this is an admin who has yet to add anyone, or to make anything.
pub(super) fn awaits_setup(page: &Page) -> Result<bool> {
    Ok(page.holds(Capability::SettingsManage) && !(has_people(page)? && has_resources(page)?))
}

fn has_people(page: &Page) -> Result<bool> {
    Ok(people::list(&page.caller, &Default::default(), &Paging::first(1))?.total > 1)
}

fn has_resources(page: &Page) -> Result<bool> {
    Ok(resources::list(&page.caller, &Default::default(), &Paging::first(1))?.total > 0)
}

async fn checklist(page: Page) -> Rendered {
    let (caller, one) = (&page.caller, &Paging::first(1));
    let tasks = [
        ("people", "/directory", has_people(&page)?),
        ("groups", "/directory/groups", units::list(caller, UnitKind::Group, None, one)?.total > 0),
        ("sign-in", "/system/sign-in", sso::is_set_up(&page).await?),
        ("model", "/system/models", chat::has_model(&page).await?),
        ("share", "/new/prompt", has_resources(&page)?),
    ]
    .map(|(key, href, done)| Task { key, href, done });
    let done = tasks.iter().filter(|task| task.done).count();
    let (model, standing) = meaning::report(caller)?;
    let uses_server = meaning::uses_server(caller.service());
    render(&Checklist { page, tasks, done, model, standing, uses_server })
}

async fn list_keys(page: Page) -> Rendered {
    render(&Keys { keys: keys::list(&page.caller, &page.paging()).await?, page })
}
