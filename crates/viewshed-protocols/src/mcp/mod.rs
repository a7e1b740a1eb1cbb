//! The Model Context Protocol, over HTTP. It keeps no session in any revision: each request is
//! authenticated by itself, so any node can answer it and a revocation binds the next one.

mod handler;
mod tools;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use viewshed_agents::outlets;
use viewshed_core::{Id, Refusal};
use viewshed_door::access::Door;
use viewshed_door::body::read_body;
use viewshed_door::extract::{Json, MAX_JSON_BYTES, Path};
use viewshed_door::problem::ApiError;
use viewshed_door::{Caller, Error, Result, Service, bearer, check_json_values, problem};
use viewshed_identity::sso::access_tokens;
use viewshed_identity::sso::access_tokens::ResourceMetadata;

const METADATA: &str = "/.well-known/oauth-protected-resource";
/// Fewer than the API takes, since the library copies a message several times as it reads it.
const MAX_VALUES: usize = 20_000;

#[derive(Clone)]
struct Endpoint {
    service: Service,
    transport: StreamableHttpService<handler::Shelf, NeverSessionManager>,
}

pub fn routes(service: &Service) -> Router<Service> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_JSON_BYTES)
        // A proxy may rewrite Host, and a rebound name gains nothing without a token.
        .disable_allowed_hosts();
    let transport = StreamableHttpService::new(|| Ok(handler::Shelf), Arc::default(), config);
    Router::new()
        .route("/mcp", any(serve_shared))
        .route("/mcp/{org}", any(serve_named))
        .with_state(Endpoint { service: service.clone(), transport })
        .route(METADATA, get(describe_shared))
        .route(&format!("{METADATA}/mcp"), get(describe_shared))
        .route(&format!("{METADATA}/mcp/{{org}}"), get(describe_named))
}

async fn serve_shared(State(endpoint): State<Endpoint>, request: Request) -> Response {
    serve(endpoint, None, request).await
}

async fn serve_named(
    State(endpoint): State<Endpoint>,
    Path(slug): Path<Id>,
    request: Request,
) -> Response {
    serve(endpoint, Some(slug.as_str()), request).await
}

async fn serve(endpoint: Endpoint, slug: Option<&str>, request: Request) -> Response {
    match receive(&endpoint.service, request, slug).await {
        Ok(request) => endpoint.transport.handle(request).await.map(Body::new),
        Err(Error::Unauthenticated) => challenge(&endpoint.service, slug),
        Err(error) => ApiError(error).into_response(),
    }
}

async fn receive(service: &Service, request: Request, slug: Option<&str>) -> Result<Request> {
    let (mut parts, body) = request.into_parts();
    let caller = admit(service, &parts.headers, slug).await?;
    parts.extensions.insert(outlets::for_client(caller).await?);
    let json = read_body(body, MAX_JSON_BYTES).await?;
    check_json_values(&json, MAX_VALUES)?;
    Ok(Request::from_parts(parts, json.into()))
}

async fn admit(service: &Service, headers: &HeaderMap, slug: Option<&str>) -> Result<Caller> {
    if headers.get_all(ORIGIN).iter().any(|origin| *origin != service.link("")) {
        return Err(Refusal::forbidden("a page of another site cannot call MCP here").into());
    }
    caller_of(service, bearer(headers)?, slug).await
}

/// Tells a client where to learn how to get a token.
fn challenge(service: &Service, slug: Option<&str>) -> Response {
    let metadata = service.link(&format!("{METADATA}{}", access_tokens::path(slug)));
    let value = HeaderValue::try_from(format!("Bearer resource_metadata=\"{metadata}\""));
    let mut response = ApiError(Error::Unauthenticated).into_response();
    if let Ok(value) = value {
        response.headers_mut().insert(WWW_AUTHENTICATE, value);
    }
    response
}

async fn describe_shared(
    State(service): State<Service>,
) -> problem::Result<Json<ResourceMetadata>> {
    Ok(Json(access_tokens::metadata(&service, None).await?))
}

async fn describe_named(
    State(service): State<Service>,
    Path(slug): Path<Id>,
) -> problem::Result<Json<ResourceMetadata>> {
    Ok(Json(access_tokens::metadata(&service, Some(&slug)).await?))
}

/// Takes a personal token, or an access token from an organisation's issuer. With `slug`, it must
/// be of that organisation.
async fn caller_of(service: &Service, secret: &str, slug: Option<&str>) -> Result<Caller> {
    // A JWT has dots, and Viewshed's own secrets have none.
    if secret.contains('.') {
        return access_tokens::authenticate(service, secret, slug).await;
    }
    let caller = service.authenticate(secret, Door::Mcp).await?;
    let is_at_home = slug.is_none_or(|slug| slug == caller.org_slug());
    if is_at_home { Ok(caller) } else { Err(Error::Unauthenticated) }
}
