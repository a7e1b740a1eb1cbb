//! Extractors for a request's input, which refuse in the API's own forms.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, OptionalFromRequest, Request};
use axum::http::header::IF_MATCH;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use viewshed_kernel::{Error, Paging, count_json_values, field_fault, parse_json};

use super::body::{read_body, take_room};
use super::problem::{ApiError, Result};

pub const MAX_JSON_BYTES: usize = 4 << 20;
/// What an id in a list takes once it is parsed, however short it is.
const BYTES_A_VALUE: usize = 32;

/// A JSON body, in or out. The `Content-Type` of one that comes in is not looked at.
pub struct Json<T>(pub T);

/// A path's parameters. One that cannot be read names nothing, so it is not found.
pub struct Path<T>(pub T);

pub struct Query<T>(pub T);

/// A list's own query parameters, and the paging ones that every list has.
pub struct Listing<F = NoFilter>(pub F, pub Paging);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFilter {}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NameFilter {
    /// A part of the name, ignoring case and accents.
    pub q: Option<String>,
}

pub struct IfMatch(pub Option<String>);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let json = read_body(request.into_body(), MAX_JSON_BYTES).await?;
        let parsed = parse_json(&json)?;
        take_room(count_json_values(&json) * BYTES_A_VALUE)?;
        Ok(Self(parsed))
    }
}

/// For a body that may be left out.
impl<S: Sync, T: DeserializeOwned> OptionalFromRequest<S> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Option<Self>> {
        if request.body().is_end_stream() {
            return Ok(None);
        }
        <Self as FromRequest<S>>::from_request(request, state).await.map(Some)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        match serde_json::to_vec(&self.0) {
            Ok(json) => {
                let media_type = axum::http::HeaderValue::from_static("application/json");
                ([(axum::http::header::CONTENT_TYPE, media_type)], Body::from(json)).into_response()
            }
            Err(error) => ApiError(Error::Internal(error.into())).into_response(),
        }
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        // PostgreSQL refuses a NUL even as a value to look for.
        let has_nul = parts.uri.path().contains("%00");
        let path =
            axum::extract::Path::from_request_parts(parts, state).await.ok().filter(|_| !has_nul);
        Ok(Self(path.ok_or(Error::NotFound)?.0))
    }
}

fn parse_query<T: DeserializeOwned>(query: &str) -> Result<T> {
    if query.contains("%00") {
        return Err(Error::invalid("the query holds a NUL character").into());
    }
    let pairs = serde_html_form::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| {
        let fault = field_fault(&error.path().to_string(), &error.inner().to_string());
        Error::invalid(format!("in the query, {fault}")).into()
    })
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse_query(parts.uri.query().unwrap_or_default()).map(Self)
    }
}

impl<S: Sync, F: DeserializeOwned> FromRequestParts<S> for Listing<F> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let (mut own, mut paging) = (String::new(), String::new());
        for pair in parts.uri.query().unwrap_or_default().split('&') {
            if matches!(pair, "limit" | "limit=" | "page" | "page=") {
                return Err(Error::invalid(format!("in the query, {pair} has no number")).into());
            }
            let is_paging = matches!(pair.split('=').next(), Some("limit" | "cursor" | "page"));
            if is_paging { &mut paging } else { &mut own }.extend([pair, "&"]);
        }
        let paging: Paging = parse_query(&paging)?;
        paging.check()?;
        Ok(Self(parse_query(&own)?, paging))
    }
}

impl<S: Sync> FromRequestParts<S> for IfMatch {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self(
            parts.headers.get(IF_MATCH).map(|tags| String::from_utf8_lossy(tags.as_bytes()).into()),
        ))
    }
}
