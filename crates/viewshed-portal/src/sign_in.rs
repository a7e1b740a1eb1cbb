//! Signing in by a one-time link, and signing out.

use std::time::Duration;

use askama::Template;
use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use serde::Deserialize;
use viewshed_door::{Error, Service, session};
use viewshed_identity::credentials::links::{Arrival, LinkHolder};
use viewshed_identity::credentials::{links, sessions};
use viewshed_identity::mail::switch;

use super::{Language, Page, Rendered, Result, Visit, render, sso};

/// Keeps an [`Arrival`]'s nonce over a reload, until the browser has its session.
const NONCE_COOKIE: &str = "viewshed_arrival";
const NONCE_LIFE: Duration = Duration::from_hours(2);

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
    mails_links: bool,
}

#[derive(Template)]
#[template(path = "sign_in/link.html")]
struct Link {
    page: Visit,
    holder: Option<LinkHolder>,
    nonce: String,
}

#[derive(Deserialize)]
struct LinkForm {
    token: String,
    nonce: Option<String>,
}

/// Gives the browser its session, and sends it to a path on this site.
pub fn enter(service: &Service, session_secret: &str, path: &str) -> Response {
    ([(SET_COOKIE, session::cookie(service, session_secret))], Redirect::to(path)).into_response()
}

async fn start(State(service): State<Service>, page: Visit) -> Rendered {
    let single_sign_on = sso::sign_in_panel(&service, &page).await?;
    let mails_links = switch::is_offered(&service).await?;
    render(&Start { cast: page.cast_list(""), page, single_sign_on, mails_links })
}

/// Shows a button instead of signing in, so that a mail scanner does not spend the link.
async fn show_link(
    State(service): State<Service>,
    mut page: Visit,
    headers: HeaderMap,
) -> Result<Response> {
    let nonce = session::read_cookie(&service, &headers, NONCE_COOKIE);
    let arrival = Arrival { link: page.param("token"), nonce: nonce.as_deref() };
    match links::peek(&service, arrival).await {
        Err(Error::Unauthenticated) => spent(page),
        outcome => {
            let holder = outcome?;
            // English is also what a person has before anyone has chosen for them.
            if page.language == Language::default() {
                page.language = Language::choose(&holder.locale);
            }
            let nonce = nonce.unwrap_or_else(|| hex::encode(rand::random::<[u8; 32]>()));
            let cookie = session::set_cookie(&service, NONCE_COOKIE, &nonce, NONCE_LIFE);
            let link = Link { page, holder: Some(holder), nonce };
            Ok(([(SET_COOKIE, cookie)], render(&link)?).into_response())
        }
    }
}

async fn spend_link(
    State(service): State<Service>,
    page: Visit,
    Form(form): Form<LinkForm>,
) -> Result<Response> {
    let arrival = Arrival { link: &form.token, nonce: form.nonce.as_deref() };
    match links::redeem(&service, arrival).await {
        Err(Error::Unauthenticated) => spent(page),
        outcome => {
            let mut response = enter(&service, &outcome?, "/");
            let forget = session::set_cookie(&service, NONCE_COOKIE, "", Duration::ZERO);
            response.headers_mut().append(SET_COOKIE, forget);
            Ok(response)
        }
    }
}

fn spent(page: Visit) -> Result<Response> {
    Ok((StatusCode::UNAUTHORIZED, render(&Link { page, holder: None, nonce: String::new() })?)
        .into_response())
}

async fn sign_out(page: Page) -> Result<Response> {
    sessions::end(&page.caller).await?;
    let cleared = session::cleared_cookie(page.caller.service());
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cleared)]).into_response())
}
