//! Single sign-on as a browser goes through it, its settings, and connecting an MCP client.

mod connect;
mod settings;

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
pub use settings::is_set_up;
use viewshed_door::extract::Query;
use viewshed_door::{Service, session};
use viewshed_identity::sso::flow::{Arrival, Callback, Departure, Offer};
use viewshed_identity::sso::{Rejection, flow};

use super::{Page, Result, Visit, fragment, render, sign_in};

const TICKET: &str = "viewshed_sign_in";
const TEST_RESULT: &str = "/system/sign-in#test";
/// It travels in a cookie.
const LONGEST_NEXT: usize = 1_000;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/sign-in/oidc", get(begin))
        .route(flow::CALLBACK, get(finish))
        .route("/system/sign-in", get(settings::show))
        .route("/system/sign-in/test", get(begin_test))
        .route("/settings/mcp", get(connect::show))
}

#[derive(Template)]
#[template(path = "sso/button.html")]
struct Button<'a> {
    page: &'a Visit,
    offer: Offer,
}

#[derive(Template)]
#[template(path = "sso/refused.html")]
struct Refused {
    page: Visit,
    rejection: Rejection,
}

pub async fn sign_in_panel(service: &Service, page: &Visit) -> Result<String> {
    fragment(&Button { page, offer: flow::offer(service, slug(page).as_deref()).await? })
}

async fn begin(State(service): State<Service>, page: Visit) -> Result<Response> {
    let next = Some(page.param("next")).filter(|next| is_local(next)).unwrap_or("/");
    match flow::begin(&service, slug(&page).as_deref(), next).await? {
        Ok(departure) => Ok(depart(&service, &departure)),
        Err(rejection) => refuse(page, rejection),
    }
}

async fn begin_test(page: Page) -> Result<Response> {
    Ok(match flow::begin_test(&page.caller).await? {
        Ok(departure) => depart(page.caller.service(), &departure),
        Err(_shown_there) => Redirect::to(TEST_RESULT).into_response(),
    })
}

async fn finish(
    State(service): State<Service>,
    page: Visit,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> Result<Response> {
    let ticket = session::read_cookie(&service, &headers, TICKET);
    let mut response = match flow::finish(&service, ticket.as_deref(), callback).await? {
        Arrival::SignedIn { session, next } => sign_in::enter(&service, &session, &next),
        Arrival::Tested => Redirect::to(TEST_RESULT).into_response(),
        // The ticket stays: it may belong to a sign-in that is under way in another tab.
        Arrival::Refused(rejection) => return refuse(page, rejection),
    };
    let spent = session::set_cookie(&service, TICKET, "", std::time::Duration::ZERO);
    response.headers_mut().append(SET_COOKIE, spent);
    Ok(response)
}

fn depart(service: &Service, Departure { url, ticket }: &Departure) -> Response {
    let cookie = session::set_cookie(service, TICKET, ticket, flow::LIFE);
    ([(SET_COOKIE, cookie)], Redirect::to(url)).into_response()
}

fn refuse(page: Visit, rejection: Rejection) -> Result<Response> {
    Ok((StatusCode::FORBIDDEN, render(&Refused { page, rejection })?).into_response())
}

/// As someone types it.
fn slug(page: &Visit) -> Option<String> {
    Some(page.param("org").trim().to_lowercase()).filter(|slug| !slug.is_empty())
}

/// A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks first.
pub fn is_local(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    let is_rooted = path.starts_with('/') && !path.starts_with("//");
    is_rooted && path.len() <= LONGEST_NEXT && path.bytes().all(is_plain)
}
