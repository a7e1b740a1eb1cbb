//! SCIM's own forms of a request, an answer and an error.

use axum::extract::FromRequestParts;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use viewshed_core::KeyScope;
use viewshed_door::extract::Path;
use viewshed_door::problem::{Problem, annotate};
use viewshed_door::{Error, Operator, Service, bearer};
use viewshed_identity::provisioning::scim::Search;

pub(super) type Result<T> = std::result::Result<T, ScimError>;

/// The identity provider, and what its query string asks for.
pub(super) struct Provider(pub Operator, pub Search);

pub(super) struct ResourceId(pub String);

/// Holds JSON.
pub(super) struct Document(pub String);

pub(super) struct ScimError(pub Error);

impl FromRequestParts<Service> for Provider {
    type Rejection = ScimError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let operator = service.authenticate_key(bearer(&parts.headers)?, KeyScope::Scim).await?;
        let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let fields = query.map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Self(operator, Search::read(fields)?))
    }
}

impl FromRequestParts<Service> for ResourceId {
    type Rejection = ScimError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let Path(id) = Path::from_request_parts(parts, service).await.map_err(|error| error.0)?;
        Ok(Self(id))
    }
}

impl IntoResponse for Document {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/scim+json")], self.0).into_response()
    }
}

impl<E: Into<Error>> From<E> for ScimError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for ScimError {
    fn into_response(self) -> Response {
        let said = Problem::of(&self.0);
        let (status, scim_type) = match (said.status(), said.code) {
            (StatusCode::UNPROCESSABLE_ENTITY, "invalid_request") => {
                (StatusCode::BAD_REQUEST, Some("invalidValue"))
            }
            (StatusCode::UNPROCESSABLE_ENTITY, code) => (StatusCode::BAD_REQUEST, Some(code)),
            (status, "uniqueness" | "email_taken") => (status, Some("uniqueness")),
            (status, _) => (status, None),
        };
        let mut response = problem(status, scim_type, &said.detail);
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        annotate(&self.0, response)
    }
}

pub(super) fn problem(status: StatusCode, scim_type: Option<&str>, detail: &str) -> Response {
    let mut body = json!({
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"],
        "status": status.as_str(),
        "detail": detail,
    });
    if let Some(scim_type) = scim_type {
        body["scimType"] = scim_type.into();
    }
    (status, Document(body.to_string())).into_response()
}
