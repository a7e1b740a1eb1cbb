//! SCIM 2.0 over HTTP, behind a key with the scope `scim`.

mod wire;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any, get, post};
use serde_json::Value;
use viewshed_core::Refusal;
use viewshed_door::body::read_body;
use viewshed_door::{Error, Service, parse_json};
use viewshed_identity::provisioning::scim;
use viewshed_identity::provisioning::scim::{BASE, Kind, Search, discovery};
use wire::{Document, Provider, ResourceId, Result, ScimError, problem};

/// Room for a group of 100,000 in one request.
const MAX_BYTES: usize = 16 << 20;
const MAX_SEARCH_BYTES: usize = 256 << 10;

pub fn routes() -> Router<Service> {
    let unknown = || any(async |_: Provider| ScimError(Error::NotFound));
    let unsupported = || {
        any(async |_: Provider| {
            problem(StatusCode::NOT_IMPLEMENTED, None, "this endpoint is not supported")
        })
    };
    let own = Router::new()
        .route("/ServiceProviderConfig", get(get_configuration))
        .route("/.search", search_by_post(&[Kind::User, Kind::Group]))
        .route("/Bulk", unsupported())
        .route("/Me", unsupported())
        .merge(catalogue("/Schemas", discovery::schemas))
        .merge(catalogue("/ResourceTypes", discovery::resource_types))
        .merge(resources("/Users", &[Kind::User]))
        .merge(resources("/Groups", &[Kind::Group]))
        .method_not_allowed_fallback(async |_: Provider| {
            problem(StatusCode::METHOD_NOT_ALLOWED, None, "this endpoint does not take that method")
        })
        .route("/{*unknown}", unknown());
    Router::new().nest(BASE, own)
}

async fn get_configuration(_: Provider, State(service): State<Service>) -> Document {
    Document(discovery::configuration(&service).to_string())
}

fn catalogue(path: &str, entries: fn(&Service) -> Vec<Value>) -> Router<Service> {
    let list = async move |Provider(operator, _): Provider| {
        let all: Vec<_> = entries(operator.service()).iter().map(Value::to_string).collect();
        Document(discovery::list(&all, 1, all.len()))
    };
    let one = async move |Provider(operator, _): Provider, ResourceId(id): ResourceId| {
        let found = entries(operator.service()).into_iter().find(|entry| entry["id"] == id);
        found.map(|entry| Document(entry.to_string())).ok_or(ScimError(Error::NotFound))
    };
    Router::new().route(path, get(list)).route(&format!("{path}/{{id}}"), get(one))
}

fn resources(path: &str, kinds: &'static [Kind; 1]) -> Router<Service> {
    let [kind] = *kinds;
    let list = async move |Provider(operator, search): Provider| -> Result<_> {
        Ok(Document(scim::search(&operator, kinds, &search).await?))
    };
    let collection = get(list).post(move |provider, body| create(kind, provider, body));
    let one = get(move |provider, id| read(kind, provider, id))
        .put(move |provider, id, body| replace(kind, provider, id, body))
        .patch(move |provider, id, body| modify(kind, provider, id, body))
        .delete(move |provider, id| delete(kind, provider, id));
    Router::new()
        .route(path, collection.clone())
        .route(&format!("{path}/"), collection)
        .route(&format!("{path}/.search"), search_by_post(kinds))
        .route(&format!("{path}/{{id}}"), one)
}

fn search_by_post(kinds: &'static [Kind]) -> MethodRouter<Service> {
    post(async move |Provider(operator, _): Provider, body: Body| -> Result<_> {
        let fields = parse_json(&read_body(body, MAX_SEARCH_BYTES).await?)
            .map_err(|why| Refusal { code: "invalidSyntax", ..why })?;
        Ok(Document(scim::search(&operator, kinds, &Search::read(fields)?).await?))
    })
}

async fn create(kind: Kind, provider: Provider, body: Body) -> Result<Response> {
    let id = scim::create(&provider.0, kind, &read_body(body, MAX_BYTES).await?).await?;
    let location = scim::location(provider.0.service(), kind, &id);
    let created = read_back(kind, provider, ResourceId(id.to_string())).await?;
    Ok((StatusCode::CREATED, [(LOCATION, location)], created).into_response())
}

async fn read(kind: Kind, Provider(operator, asked): Provider, id: ResourceId) -> Result<Document> {
    Ok(Document(scim::get(&operator, kind, &id.0, &asked.shown).await?))
}

async fn read_back(kind: Kind, provider: Provider, id: ResourceId) -> Result<Document> {
    // A change to very many members reaches the index only at the next barrier.
    if kind == Kind::Group {
        provider.0.refresh().await?;
    }
    read(kind, provider, id).await
}

async fn replace(kind: Kind, provider: Provider, id: ResourceId, body: Body) -> Result<Document> {
    scim::replace(&provider.0, kind, &id.0, &read_body(body, MAX_BYTES).await?).await?;
    read_back(kind, provider, id).await
}

async fn modify(kind: Kind, provider: Provider, id: ResourceId, body: Body) -> Result<Response> {
    scim::modify(&provider.0, kind, &id.0, &read_body(body, MAX_BYTES).await?).await?;
    // Listing every member after each addition would make a first sync quadratic.
    if kind == Kind::Group && provider.1.shown.attributes.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(read_back(kind, provider, id).await?.into_response())
}

async fn delete(kind: Kind, Provider(operator, _): Provider, id: ResourceId) -> Result<StatusCode> {
    scim::delete(&operator, kind, &id.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
