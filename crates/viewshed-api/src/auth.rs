//! Extractors that check the credential. They come first in a handler, so 401 precedes 422.

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use viewshed_door::access::{Action, Door, Once};
use viewshed_door::extract::Path;
use viewshed_door::{Authorized, Caller, Error, Service, bearer, session};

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
        Ok(Self(match parts.extensions.get::<Once>() {
            Some(once) => caller.at_most(once.clone())?,
            None => caller,
        }))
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
