//! The OpenAPI document: the handlers describe their own routes, and this adds what all share.

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;
use viewshed_core::{Level, LibraryState, ResourceType, Sort};
use viewshed_door::Service;
use viewshed_door::problem::{NotFound, Problem};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Viewshed",
        description = "Share agents, skills, prompts, knowledge bases, connected apps and artifacts. \
            Anything hidden from the caller answers exactly as if it were missing. \
            A person's change that is sent with the header `Viewshed-Once: <key>` is made at most once.",
        license(name = "MIT OR Apache-2.0"),
    ),
    components(schemas(Problem, NotFound, Level, LibraryState, ResourceType, Sort))
)]
struct Base;

pub(super) fn base() -> utoipa::openapi::OpenApi {
    Base::openapi()
}

pub(super) fn route(document: utoipa::openapi::OpenApi) -> Router<Service> {
    let document = Bytes::from(completed(json!(document)).to_string());
    Router::new()
        .route("/openapi.json", get(async || ([(CONTENT_TYPE, "application/json")], document)))
}

fn completed(mut document: Value) -> Value {
    let answer = |description: &str, media_type: &str, schema: &str| {
        let schema = json!({"$ref": format!("#/components/schemas/{schema}")});
        json!({"description": description, "content": {media_type: {"schema": schema}}})
    };
    document["components"]["responses"] = json!({
        "NotFound": answer("Hidden, missing, deleted or another organisation's", "application/json", "NotFound"),
        "Problem": answer("A refusal or a fault; see its `code`", "application/problem+json", "Problem"),
    });
    document["components"]["securitySchemes"] = json!({"bearer": {
        "type": "http",
        "scheme": "bearer",
        "description": "A personal token. Or a service key: one with the scope `act_as` adds the header \
            `Viewshed-Act-As: <person id>`. The routes under /v1/agent take an agent's token.",
    }});
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    let operations = paths
        .filter(|(path, _)| path.starts_with("/v1/"))
        .filter_map(|(_, item)| item.as_object_mut());
    for operation in operations.flat_map(|item| item.values_mut()) {
        operation["security"] = json!([{"bearer": []}]);
        operation["responses"]["404"] = json!({"$ref": "#/components/responses/NotFound"});
        operation["responses"]["default"] = json!({"$ref": "#/components/responses/Problem"});
    }
    document
}
