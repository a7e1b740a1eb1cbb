//! OpenAI's chat completions, with a person's agents as the models.

mod answer;
mod error;
mod request;

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{any, get, post};
use error::OpenAiError;
use serde_json::{Value, json};
use viewshed_agents::client_calls::{self, UsableAgent};
use viewshed_door::access::Door;
use viewshed_door::body::read_body;
use viewshed_door::extract::{Json, MAX_JSON_BYTES, Path};
use viewshed_door::{Caller, Service, bearer, parse_json};

type Result<T> = std::result::Result<T, OpenAiError>;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/openai/v1/models", get(list_models))
        .route("/openai/v1/models/{id}", get(get_model))
        .route("/openai/v1/chat/completions", post(complete))
        .method_not_allowed_fallback(async || no_route(StatusCode::METHOD_NOT_ALLOWED))
        .route("/openai/{*unknown}", any(async || no_route(StatusCode::NOT_FOUND)))
}

fn no_route(status: StatusCode) -> OpenAiError {
    let routes = "Viewshed has only GET /openai/v1/models and POST /openai/v1/chat/completions";
    OpenAiError::new(status, "unknown_url", routes)
}

async fn caller(service: &Service, headers: &HeaderMap) -> Result<Caller> {
    Ok(service.authenticate(bearer(headers)?, Door::Api { act_as: None }).await?)
}

fn model(UsableAgent { id, name, description, created_at }: UsableAgent) -> Value {
    json!({
        "id": id, "object": "model", "created": answer::seconds(created_at), "owned_by": "viewshed",
        "name": name, "description": description,
    })
}

async fn list_models(State(service): State<Service>, headers: HeaderMap) -> Result<Json<Value>> {
    let agents = client_calls::agents(&caller(&service, &headers).await?).await?;
    Ok(Json(json!({"object": "list", "data": Value::from_iter(agents.into_iter().map(model))})))
}

async fn get_model(State(service): State<Service>, mut parts: Parts) -> Result<Json<Value>> {
    let caller = caller(&service, &parts.headers).await?;
    let Path(id) = Path::<String>::from_request_parts(&mut parts, &()).await.map_err(|it| it.0)?;
    Ok(Json(model(client_calls::agent(&caller, &id).await?)))
}

async fn complete(State(service): State<Service>, request: Request) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let caller = caller(&service, &parts.headers).await?;
    let asked: request::Completion = parse_json(&read_body(body, MAX_JSON_BYTES).await?)?;
    let wants_usage = asked.wants_usage();
    let question = asked.question()?;
    let is_streamed = question.is_streamed;
    let call = client_calls::ask(caller, question).await?;
    if is_streamed { Ok(answer::streamed(call, wants_usage)) } else { answer::whole(call).await }
}
