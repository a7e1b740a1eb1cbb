//! Signing in by a one-time link, and signing out.

use askama::Template;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use serde::Deserialize;
use viewshed_service::credentials::sessions::{self, LinkHolder};
use viewshed_service::{Error, Service};

use super::{Language, Page, Rendered, Result, Visit, render, sso};
use crate::http::session;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/sign-in", get(start))
        .route("/sign-in/link", get(show_link).post(spend_link))
        .route("/sign-out", post(sign_out))
}

#[derive(Template)]
#[template(path = "sign_in/start.html")]
struct Start {
    page: Visit,
    cast: Option<String>,
    single_sign_on: String,
}

#[derive(Template)]
#[template(path = "sign_in/link.html")]
struct Link {
    page: Visit,
    holder: Option<LinkHolder>,
}

#[derive(Deserialize)]
struct LinkForm {
    token: String,
}

/// Gives the browser its session, and sends it to a path on this site.
pub fn enter(service: &Service, session_secret: &str, path: &str) -> Response {
    ([(SET_COOKIE, session::cookie(service, session_secret))], Redirect::to(path)).into_response()
}

async fn start(State(service): State<Service>, page: Visit) -> Rendered {
    let single_sign_on = sso::sign_in_panel(&service, &page).await?;
    render(&Start { cast: page.cast_list(""), page, single_sign_on })
}

/// Shows a button instead of signing in, so that a mail scanner does not spend the link.
async fn show_link(State(service): State<Service>, mut page: Visit) -> Result<Response> {
    match sessions::peek(&service, page.param("token")).await {
        Err(Error::Unauthenticated) => spent(page),
        outcome => {
            let holder = outcome?;
            // English is also what a person has before anyone has chosen for them.
            if page.language == Language::default() {
                page.language = Language::choose(&holder.locale);
            }
            Ok(render(&Link { page, holder: Some(holder) }).into_response())
        }
    }
}

async fn spend_link(
    State(service): State<Service>,
    page: Visit,
    Form(form): Form<LinkForm>,
) -> Result<Response> {
    match sessions::redeem(&service, &form.token).await {
        Err(Error::Unauthenticated) => spent(page),
        outcome => Ok(enter(&service, &outcome?, "/")),
    }
}

fn spent(page: Visit) -> Result<Response> {
    Ok((StatusCode::UNAUTHORIZED, render(&Link { page, holder: None })?).into_response())
}

async fn sign_out(page: Page) -> Result<Response> {
    sessions::end(&page.caller).await?;
    let cleared = session::cleared_cookie(page.caller.service());
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cleared)]).into_response())
}
