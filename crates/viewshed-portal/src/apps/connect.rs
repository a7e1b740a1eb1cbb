//! Connecting one's own account at an app, and the list of those that one has connected.

use askama::Template;
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::Value;
use viewshed_agents::apps::accounts::{self, AppAccount, AppAuth};
use viewshed_agents::apps::oauth::{self, Arrival, Callback};
use viewshed_catalogue::resources;
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_door::Service;
use viewshed_door::access::Read;
use viewshed_door::extract::{Path, Query};

use crate::sso::is_local;
use crate::{Page, Rendered, Result, render};

#[derive(Template)]
#[template(path = "apps/connect.html")]
struct Connect {
    page: Page,
    account: AppAccount,
    edits: bool,
    then: String,
    refusal: Option<Refusal>,
}

#[derive(Template)]
#[template(path = "apps/connections.html")]
struct Connections {
    page: Page,
    accounts: Vec<AppAccount>,
    total: usize,
}

fn afterwards(app: &str, then: &str) -> String {
    if is_local(then) { then.into() } else { format!("/resources/{app}") }
}

async fn draw(page: Page, app: &str, then: String, refusal: Option<Refusal>) -> Result<Response> {
    let proof = page.caller.authorize_a::<Read>(ResourceType::ConnectedApp, app)?;
    // Opening an app looks for its sign-in service, if that is not known yet.
    let edits = resources::open(&proof).await?.item.can.edit;
    let account = accounts::describe(&page.caller, app).await?;
    if account.auth == AppAuth::Shared {
        return Ok(Redirect::to(&then).into_response());
    }
    let status = if refusal.is_some() { StatusCode::CONFLICT } else { StatusCode::OK };
    Ok((status, render(&Connect { page, account, edits, then, refusal })?).into_response())
}

pub async fn show(page: Page, Path(app): Path<String>) -> Result<Response> {
    let then = afterwards(&app, page.param("then"));
    draw(page, &app, then, None).await
}

pub async fn finish(
    page: Page,
    Path(app): Path<String>,
    Query(callback): Query<Callback>,
) -> Result<Response> {
    let Arrival { then, refusal } = oauth::finish(&page.caller, &app, callback).await?;
    let then = afterwards(&app, &then.unwrap_or_default());
    match refusal {
        None => Ok(Redirect::to(&then).into_response()),
        refusal => draw(page, &app, then, refusal).await,
    }
}

pub async fn client_document(State(service): State<Service>, Path(app): Path<Id>) -> Json<Value> {
    Json(oauth::client_document(&service, &app))
}

pub async fn list(page: Page) -> Rendered {
    let listed = accounts::list(&page.caller, &page.paging()).await?;
    render(&Connections { page, accounts: listed.items, total: listed.total })
}
