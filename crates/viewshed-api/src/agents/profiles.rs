use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_agents::setup::consent::{AgentGrant, Membership};
use viewshed_agents::setup::default_agent::DefaultAgent;
use viewshed_agents::setup::profile::{AgentProfile, DeliveryItem, Operations};
use viewshed_agents::setup::{consent, default_agent, profile};
use viewshed_door::extract::{IfMatch, Json, Listing, Path};
use viewshed_door::{Page, Paging};

use crate::auth::Auth;
use crate::tagged::Tagged;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_agent))
        .routes(routes!(get_operations))
        .routes(routes!(list_deliveries))
        .routes(routes!(get_membership, put_membership, delete_membership))
        .routes(routes!(list_grants))
        .routes(routes!(get_default_agent, put_default_agent))
}

/// An agent, with those of its bindings that the caller can see. Needs read access.
#[utoipa::path(get, path = "/v1/agents/{id}", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 200, description = "The agent", body = AgentProfile)))]
async fn get_agent(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<AgentProfile>> {
    Ok(Json(profile::get(&caller, &id).await?))
}

/// How an agent's relay is doing. Only for its owner.
#[utoipa::path(get, path = "/v1/agents/{id}/operations", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 200, description = "Its state", body = Operations)))]
async fn get_operations(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Operations>> {
    Ok(Json(profile::operations(&caller, &id).await?))
}

/// An agent's deliveries, newest first. Anyone but its owner gets an empty page.
#[utoipa::path(get, path = "/v1/agents/{id}/deliveries", tag = "agents",
    params(("id" = String, Path), Paging),
    responses((status = 200, description = "A page", body = Page<DeliveryItem>)))]
async fn list_deliveries(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<DeliveryItem>>> {
    Ok(Json(profile::deliveries(&caller, &id, &paging).await?))
}

/// The scopes that the caller has granted an agent.
#[utoipa::path(get, path = "/v1/agents/{id}/membership", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 200, description = "The grant", body = Membership)))]
async fn get_membership(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<Membership>> {
    Ok(Tagged(consent::get(&caller, &id).await?.unwrap_or_default()))
}

/// Grants an agent some of the scopes that it requests, and no others.
#[utoipa::path(put, path = "/v1/agents/{id}/membership", tag = "agents", request_body = Membership,
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The grant", body = Membership)))]
async fn put_membership(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(membership): Json<Membership>,
) -> Result<Tagged<Membership>> {
    Ok(Tagged(consent::set(&caller, &id, Some(membership), tags.as_deref()).await?))
}

/// Takes back every scope.
#[utoipa::path(delete, path = "/v1/agents/{id}/membership", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 204, description = "Taken back")))]
async fn delete_membership(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    consent::set(&caller, &id, None, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// What the caller has granted each agent.
#[utoipa::path(get, path = "/v1/me/grants", tag = "agents",
    params(Paging),
    responses((status = 200, description = "A page", body = Page<AgentGrant>)))]
async fn list_grants(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<AgentGrant>>> {
    Ok(Json(consent::list(&caller, &paging).await?))
}

/// The agent on which the portal opens. It is null if the caller cannot see it.
#[utoipa::path(get, path = "/v1/settings/default-agent", tag = "agents",
    responses((status = 200, description = "The setting", body = DefaultAgent)))]
async fn get_default_agent(Auth(caller): Auth) -> Result<Json<DefaultAgent>> {
    Ok(Json(default_agent::get(&caller).await?))
}

/// Names the default agent, or with null clears it. Needs `settings.manage`, and to see the agent.
#[utoipa::path(put, path = "/v1/settings/default-agent", tag = "agents", request_body = DefaultAgent,
    responses((status = 200, description = "The setting", body = DefaultAgent)))]
async fn put_default_agent(
    Auth(caller): Auth,
    Json(new): Json<DefaultAgent>,
) -> Result<Json<DefaultAgent>> {
    Ok(Json(default_agent::set(&caller, new).await?))
}
