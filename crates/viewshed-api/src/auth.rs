//! Extractors that check the credential. They come first in a handler, so 401 precedes 422.

use axum::extract::{FromRequestParts, MatchedPath, RawPathParams};
use axum::http::Method;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use viewshed_agents::chat::acting::audit_private_access;
use viewshed_door::access::{Action, Door, Once};
use viewshed_door::extract::Path;
use viewshed_door::{Authorized, Caller, Error, Service, bearer, session};
use viewshed_knowledge::MEMORY;

use super::{ApiError, Result};

pub const ACT_AS: &str = "viewshed-act-as";

/// A person: by their token, by an `act_as` key, or by the portal's session.
pub struct Auth(pub Caller);

/// Access `A` to the resource that is the path's one parameter. For routes with no other input,
/// whose faults would have to be answered first.
pub struct RequireAccess<A>(pub Authorized<A>);

impl FromRequestParts<Service> for Auth {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let headers = &parts.headers;
        let mut named =
            headers.get_all(ACT_AS).iter().map(|person| person.to_str().unwrap_or_default());
        let act_as = named.next();
        if named.next().is_some() {
            // One may be a client's and one its proxy's; guessing could pick the client's.
            return Err(Error::Unauthenticated.into());
        }
        let caller = if act_as.is_some() || headers.contains_key(AUTHORIZATION) {
            service.authenticate(bearer(headers)?, Door::Api { act_as }).await?
        } else {
            session::authenticate(service, parts).await?.caller
        };
        if act_as.is_some() && reaches_private_data(parts).await {
            audit_private_access(&caller).await?;
        }
        Ok(Self(match parts.extensions.get::<Once>() {
            Some(once) => caller.at_most(once.clone())?,
            None => caller,
        }))
    }
}

/// Whether the route reads or deletes conversations or memory, and does not merely add to them.
async fn reaches_private_data(parts: &mut Parts) -> bool {
    let params = RawPathParams::from_request_parts(parts, &()).await;
    let is_memory = params.is_ok_and(|all| all.iter().any(|param| param == ("kb", MEMORY)));
    let route = parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str);
    let only_adds = parts.method == Method::POST;
    match route.split('/').nth(2) {
        Some("conversations") => !only_adds,
        Some("knowledge") => is_memory && !only_adds,
        Some("messages" | "drafts" | "approvals" | "events") => true,
        _ => false,
    }
}

impl<A: Action> FromRequestParts<Service> for RequireAccess<A> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let Auth(caller) = Auth::from_request_parts(parts, service).await?;
        let Path(id) = Path::<String>::from_request_parts(parts, service).await?;
        Ok(Self(caller.authorize(&id)?))
    }
}
