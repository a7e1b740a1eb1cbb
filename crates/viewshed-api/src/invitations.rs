use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_door::extract::{Json, Listing};
use viewshed_door::{Page, Paging};
use viewshed_identity::mail::invitations::{Invited, Invitee, InviteeFilter, Invitees};
use viewshed_identity::mail::switch::{MailState, MailSwitch};
use viewshed_identity::mail::{invitations, switch};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_invitees, send_invitations))
        .routes(routes!(get_mailed_links, switch_mailed_links))
}

/// The active people who have never signed in, and their invitations. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/invitations", tag = "sign-in", params(InviteeFilter, Paging),
    responses((status = 200, description = "A page", body = Page<Invitee>)))]
async fn list_invitees(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<InviteeFilter>,
) -> Result<Json<Page<Invitee>>> {
    Ok(Json(invitations::list(&caller, &filter, &paging).await?))
}

/// Queues invitations by mail, all or none. Needs `settings.manage`.
#[utoipa::path(post, path = "/v1/invitations", tag = "sign-in", request_body = Invitees,
    responses((status = 202, description = "Queued", body = Invited)))]
async fn send_invitations(
    Auth(caller): Auth,
    Json(invitees): Json<Invitees>,
) -> Result<(StatusCode, Json<Invited>)> {
    Ok((StatusCode::ACCEPTED, Json(invitations::send(&caller, invitees).await?)))
}

/// Whether links are mailed. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/sign-in/mail", tag = "sign-in",
    responses((status = 200, description = "The state", body = MailState)))]
async fn get_mailed_links(Auth(caller): Auth) -> Result<Json<MailState>> {
    Ok(Json(switch::get(&caller).await?))
}

/// Turns mailed links on or off beside single sign-on. Needs `settings.manage`.
#[utoipa::path(put, path = "/v1/sign-in/mail", tag = "sign-in", request_body = MailSwitch,
    responses((status = 200, description = "The state", body = MailState)))]
async fn switch_mailed_links(
    Auth(caller): Auth,
    Json(new): Json<MailSwitch>,
) -> Result<Json<MailState>> {
    Ok(Json(switch::set(&caller, new).await?))
}
