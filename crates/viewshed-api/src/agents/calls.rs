use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde_json::{Value, json};
use utoipa_axum::routes;
use viewshed_agents::runs::calls;
use viewshed_agents::runs::calls::{
    ActionRequest, AgentCaller, AgentDocument, AgentHits, AgentMemory, AgentReading, AgentSearch,
    AgentSkills, DraftText, PostedReply, ProfileRequest, Reply, RequestedAction, SenderProfile,
    SkillRequest,
};
use viewshed_door::extract::Json;
use viewshed_door::{Error, Service, bearer};

use crate::auth::ACT_AS;
use crate::{ApiError, Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(agent_reply))
        .routes(routes!(agent_draft))
        .routes(routes!(agent_search))
        .routes(routes!(agent_read))
        .routes(routes!(agent_skills))
        .routes(routes!(agent_remember))
        .routes(routes!(agent_profile))
        .routes(routes!(agent_action))
}

/// An agent, by its token, which opens these routes and no others.
struct AgentAuth(AgentCaller);

impl FromRequestParts<Service> for AgentAuth {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        if parts.headers.contains_key(ACT_AS) {
            return Err(Error::Unauthenticated.into());
        }
        Ok(Self(AgentCaller::authenticate(service, bearer(&parts.headers)?).await?))
    }
}

/// Posts a delivery's one reply. Another is 409.
#[utoipa::path(post, path = "/v1/agent/replies", tag = "agent calls", request_body = Reply,
    responses((status = 201, description = "Posted", body = PostedReply),
        (status = 200, description = "The same reply again", body = PostedReply)))]
async fn agent_reply(
    AgentAuth(agent): AgentAuth,
    Json(reply): Json<Reply>,
) -> Result<(StatusCode, Json<PostedReply>)> {
    let posted = calls::reply(&agent, reply).await?;
    Ok((if posted.is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(posted)))
}

/// Shows the reply so far.
#[utoipa::path(post, path = "/v1/agent/drafts", tag = "agent calls", request_body = DraftText,
    responses((status = 200, description = "Shown", body = Object)))]
async fn agent_draft(
    AgentAuth(agent): AgentAuth,
    Json(draft): Json<DraftText>,
) -> Result<Json<Value>> {
    calls::draft(&agent, draft).await?;
    Ok(Json(json!({})))
}

/// Searches the bound bases that the person can see (`knowledge:read`), and their memory
/// (`memory:read`).
#[utoipa::path(post, path = "/v1/agent/search", tag = "agent calls", request_body = AgentSearch,
    responses((status = 200, description = "The best first", body = AgentHits)))]
async fn agent_search(
    AgentAuth(agent): AgentAuth,
    Json(search): Json<AgentSearch>,
) -> Result<Json<AgentHits>> {
    Ok(Json(calls::search(&agent, search).await?))
}

/// Reads an attachment, or with `knowledge:read` a document of the searchable bases, in order and
/// a part at a time.
#[utoipa::path(post, path = "/v1/agent/documents", tag = "agent calls", request_body = AgentReading,
    responses((status = 200, description = "A part", body = AgentDocument)))]
async fn agent_read(
    AgentAuth(agent): AgentAuth,
    Json(reading): Json<AgentReading>,
) -> Result<Json<AgentDocument>> {
    Ok(Json(calls::read_document(&agent, reading).await?))
}

/// Loads a bound skill that the person can see, or lists them.
#[utoipa::path(post, path = "/v1/agent/skills", tag = "agent calls", request_body = SkillRequest,
    responses((status = 200, description = "The skill, or the list", body = AgentSkills)))]
async fn agent_skills(
    AgentAuth(agent): AgentAuth,
    Json(request): Json<SkillRequest>,
) -> Result<Json<AgentSkills>> {
    Ok(Json(calls::skills(&agent, request).await?))
}

/// Adds to the person's memory. Needs `memory:write`.
#[utoipa::path(post, path = "/v1/agent/memories", tag = "agent calls", request_body = AgentMemory,
    responses((status = 201, description = "Remembered", body = Object)))]
async fn agent_remember(
    AgentAuth(agent): AgentAuth,
    Json(memory): Json<AgentMemory>,
) -> Result<Created<Value>> {
    calls::remember(&agent, memory).await?;
    Ok(created(json!({})))
}

/// The person's name and email. Needs `profile:read`.
#[utoipa::path(post, path = "/v1/agent/profile", tag = "agent calls", request_body = ProfileRequest,
    responses((status = 200, description = "The person", body = SenderProfile)))]
async fn agent_profile(
    AgentAuth(agent): AgentAuth,
    Json(request): Json<ProfileRequest>,
) -> Result<Json<SenderProfile>> {
    Ok(Json(calls::profile(&agent, request).await?))
}

/// Asks the person to approve one call to a bound app. Needs `actions:request`.
#[utoipa::path(post, path = "/v1/agent/actions", tag = "agent calls", request_body = ActionRequest,
    responses((status = 202, description = "Asked", body = RequestedAction)))]
async fn agent_action(
    AgentAuth(agent): AgentAuth,
    Json(request): Json<ActionRequest>,
) -> Result<(StatusCode, Json<RequestedAction>)> {
    Ok((StatusCode::ACCEPTED, Json(calls::request_action(&agent, request).await?)))
}
