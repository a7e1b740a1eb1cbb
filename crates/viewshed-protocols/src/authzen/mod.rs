//! AuthZEN 1.0 over HTTP, behind a key with the scope `authzen`.

mod evaluation;
mod request;
mod search;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use serde::Serialize;
use serde_json::{Value, json};
use viewshed_core::KeyScope;
use viewshed_door::body::read_body;
use viewshed_door::extract::{Json, MAX_JSON_BYTES};
use viewshed_door::problem::{Problem, annotate};
use viewshed_door::{Error, Operator, Result, Service, bearer};

const EVALUATION: &str = "/access/v1/evaluation";
const EVALUATIONS: &str = "/access/v1/evaluations";
const SEARCH_SUBJECT: &str = "/access/v1/search/subject";
const SEARCH_RESOURCE: &str = "/access/v1/search/resource";
const SEARCH_ACTION: &str = "/access/v1/search/action";

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/.well-known/authzen-configuration", get(get_metadata))
        .route(EVALUATION, endpoint(evaluation::evaluate))
        .route(EVALUATIONS, endpoint(evaluation::evaluate_all))
        .route(SEARCH_SUBJECT, endpoint(search::search_subjects))
        .route(SEARCH_RESOURCE, endpoint(search::search_resources))
        .route(SEARCH_ACTION, endpoint(search::search_actions))
}

async fn get_metadata(State(service): State<Service>) -> Json<Value> {
    Json(json!({
        "policy_decision_point": service.link(""),
        "access_evaluation_endpoint": service.link(EVALUATION),
        "access_evaluations_endpoint": service.link(EVALUATIONS),
        "search_subject_endpoint": service.link(SEARCH_SUBJECT),
        "search_resource_endpoint": service.link(SEARCH_RESOURCE),
        "search_action_endpoint": service.link(SEARCH_ACTION),
    }))
}

fn endpoint<T: Serialize + 'static>(
    answer: fn(&Operator, &[u8]) -> Result<T>,
) -> MethodRouter<Service> {
    post(async move |State(service): State<Service>, headers: HeaderMap, body: Body| {
        let asked = receive(&service, &headers, body).await;
        match asked.and_then(|(operator, body)| answer(&operator, &body)) {
            Ok(answer) => Json(answer).into_response(),
            Err(error) => refuse(&error),
        }
    })
}

async fn receive(
    service: &Service,
    headers: &HeaderMap,
    body: Body,
) -> Result<(Operator, Vec<u8>)> {
    let operator = service.authenticate_key(bearer(headers)?, KeyScope::Authzen).await?;
    let media_type = headers.get(CONTENT_TYPE).and_then(|v| v.to_str().ok()?.split(';').next());
    if !media_type.is_some_and(|given| given.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Error::invalid("Content-Type must be application/json"));
    }
    Ok((operator, read_body(body, MAX_JSON_BYTES).await?))
}

/// In AuthZEN an error's body is its message alone.
fn refuse(error: &Error) -> Response {
    let problem = Problem::of(error);
    let (status, message) = (problem.status(), Json(problem.detail));
    let response = match status {
        StatusCode::UNPROCESSABLE_ENTITY => (StatusCode::BAD_REQUEST, message).into_response(),
        StatusCode::UNAUTHORIZED => {
            (status, [(WWW_AUTHENTICATE, "Bearer")], message).into_response()
        }
        _ => (status, message).into_response(),
    };
    annotate(error, response)
}
