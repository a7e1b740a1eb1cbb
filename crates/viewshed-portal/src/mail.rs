//! Mailed links: asking for one, the words of the mail, and the System tab that sends invitations.

use std::net::{IpAddr, SocketAddr};

use askama::Template;
use axum::extract::{ConnectInfo, State};
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use serde::Deserialize;
use viewshed_core::RefusalKind;
use viewshed_door::{Error, Paging, Service};
use viewshed_identity::mail::invitations::{InvitationState, Invitee, InviteeFilter};
use viewshed_identity::mail::switch::MailState;
use viewshed_identity::mail::{Letter, Words, invitations, requests, switch};

use crate::{Language, Page, Rendered, Result, Visit, render};

const STATES: [&str; 7] =
    ["not_invited", "queued", "sent", "link_made", "expired", "failed", "cancelled"];

pub(crate) fn routes() -> Router<Service> {
    Router::new()
        .route("/sign-in/mail", post(ask).get(asked))
        .route("/system/invitations", get(list))
}

pub fn wording(letter: &Letter) -> Words {
    let kind = if letter.is_invitation { "invitation" } else { "link" };
    let words = |part: &str| {
        let message = Language::choose(letter.locale).t(format_args!("mail-{kind}-{part}"));
        let message = message.with("name", letter.name).with("org", letter.org);
        message.with("link", letter.link).with("page", &letter.sign_in_page).to_string()
    };
    Words { subject: words("subject"), body: words("body") + "\n" }
}

#[derive(Template)]
#[template(path = "sign_in/asked.html")]
struct Asked {
    page: Visit,
    /// `sent`, `limited`, `invalid` or `off`.
    outcome: &'static str,
}

#[derive(Deserialize)]
struct Request {
    email: String,
}

/// No answer holds the address, so that two of them can be compared byte for byte.
async fn ask(
    State(service): State<Service>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    page: Visit,
    headers: HeaderMap,
    Form(Request { email }): Form<Request>,
) -> Result<Response> {
    let (mut extra, hops) = (HeaderMap::new(), hops(peer, &headers));
    let (status, outcome) = match requests::ask(&service, &hops, &email).await {
        // So that a reload asks for no second mail.
        Ok(()) => return Ok(Redirect::to("/sign-in/mail").into_response()),
        Err(Error::Refused(refusal)) => match refusal.kind {
            RefusalKind::TooMany { retry_after } => {
                extra.insert(RETRY_AFTER, retry_after.into());
                (StatusCode::TOO_MANY_REQUESTS, "limited")
            }
            _ => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
        },
        Err(Error::NotFound) => (StatusCode::NOT_FOUND, "off"),
        Err(error) => return Err(error.into()),
    };
    Ok((status, extra, render(&Asked { page, outcome })?).into_response())
}

async fn asked(page: Visit) -> Rendered {
    render(&Asked { page, outcome: "sent" })
}

/// Nearest first, as far as they can be read.
fn hops(peer: SocketAddr, headers: &HeaderMap) -> Vec<IpAddr> {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let entries = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let address = |entry: &[u8]| -> Option<IpAddr> {
        let entry = str::from_utf8(entry).ok()?.trim();
        entry.parse().ok().or_else(|| Some(entry.parse::<SocketAddr>().ok()?.ip()))
    };
    std::iter::once(peer.ip()).chain(entries.map_while(address)).collect()
}

#[derive(Template)]
#[template(path = "system/invitations.html")]
struct Invitations {
    page: Page,
    mail: MailState,
    people: viewshed_door::Page<Invitee>,
    everyone: usize,
}

async fn list(page: Page) -> Rendered {
    let (caller, all) = (&page.caller, InviteeFilter::default());
    let filter = InviteeFilter { q: page.parsed("q"), state: page.parsed("state") };
    let people = invitations::list(caller, &filter, &page.paging()).await?;
    let everyone = match filter {
        InviteeFilter { q: None, state: None } => people.total,
        _ => invitations::list(caller, &all, &Paging::first(1)).await?.total,
    };
    render(&Invitations { mail: switch::get(caller).await?, page, people, everyone })
}

fn tone(invitee: &Invitee) -> &'static str {
    match invitee.state {
        InvitationState::Sent | InvitationState::LinkMade => "accent",
        InvitationState::Failed => "danger",
        InvitationState::Expired | InvitationState::Cancelled => "warning",
        InvitationState::Queued if invitee.error.is_some() => "warning",
        InvitationState::Queued | InvitationState::NotInvited => "",
    }
}
