//! The first-run checklist, invitations and service keys.

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_core::UnitKind;
use viewshed_service::credentials::keys::{self, Key};
use viewshed_service::directory::{people, units};
use viewshed_service::{Paging, Service, resources};

use super::{Page, Rendered, chat, render, sso};

pub fn routes() -> Router<Service> {
    Router::new().route("/system", get(checklist)).route("/system/keys", get(list_keys))
}

#[derive(Template)]
#[template(path = "system/checklist.html")]
struct Checklist {
    page: Page,
    tasks: [Task; 5],
    done: usize,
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
    keys: viewshed_service::Page<Key>,
}

async fn checklist(page: Page) -> Rendered {
    let (caller, one) = (&page.caller, &Paging::first(1));
    let tasks = [
        ("people", "/directory", people::list(caller, &Default::default(), one)?.total > 1),
        ("groups", "/directory/groups", units::list(caller, UnitKind::Group, None, one)?.total > 0),
        ("sign-in", "/system/sign-in", sso::is_set_up(&page).await?),
        ("model", "/system/models", chat::has_model(&page).await?),
        ("share", "/new/prompt", resources::list(caller, &Default::default(), one)?.total > 0),
    ]
    .map(|(key, href, done)| Task { key, href, done });
    render(&Checklist { done: tasks.iter().filter(|task| task.done).count(), page, tasks })
}

async fn list_keys(page: Page) -> Rendered {
    render(&Keys { keys: keys::list(&page.caller, &page.paging()).await?, page })
}
