//! SCIM 2.0 (RFC 7643 and 7644) over the directory.
//!
//! A user or group is a JSON document in the spelling of [`schema`]. Every way of writing one, be it
//! POST, PUT or PATCH, is read into the same [`operation`]s before the lock is taken. What the
//! provider sent is kept, so that it reads back unaltered, and the directory's record follows it.
//! A refusal's code is its `scimType`.

mod body;
pub mod discovery;
mod filter;
mod groups;
pub(super) mod links;
mod operation;
mod patch;
mod records;
mod roster;
mod schema;
mod search;
mod users;
mod values;
mod view;

pub use links::{Activity, activity};
use operation::Request;
pub use search::{Search, search};
pub use view::Projection;
use viewshed_core::{Id, Refusal};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::{Error, Operator, Result, Service};
pub use viewshed_store::provisioning::Kind;

/// Where the door is served.
pub const BASE: &str = "/scim/v2";

pub fn location(service: &Service, kind: Kind, id: &Id) -> String {
    service.link(&format!("{BASE}{}/{id}", schema::resource_type(kind).endpoint))
}

/// The user or group, as JSON.
pub async fn get(operator: &Operator, kind: Kind, id: &str, shown: &Projection) -> Result<String> {
    let mut found = Vec::new();
    view::render(operator, kind, &[id_or_missing(id)?], shown, &mut found, &mut 1).await?;
    found.pop().ok_or(Error::NotFound)
}

/// Returns the new user's or group's id.
pub async fn create(operator: &Operator, kind: Kind, body: &[u8]) -> Result<Id> {
    let request = Request::of_document(kind, body)?;
    match kind {
        Kind::User => users::create(operator, request.operations).await,
        Kind::Group => groups::write(operator, None, request).await,
    }
}

pub async fn replace(operator: &Operator, kind: Kind, id: &str, body: &[u8]) -> Result<()> {
    update(operator, kind, id, Request::of_document(kind, body)?).await
}

/// All of the operations apply, or none.
pub async fn modify(operator: &Operator, kind: Kind, id: &str, body: &[u8]) -> Result<()> {
    update(operator, kind, id, Request::of_patch(kind, id, body)?).await
}

/// A user is disabled and hidden from SCIM, and nothing is erased. A group's denies stay in force.
pub async fn delete(operator: &Operator, kind: Kind, id: &str) -> Result<()> {
    match kind {
        Kind::User => users::delete(operator, id_or_missing(id)?).await,
        Kind::Group => groups::delete(operator, id_or_missing(id)?).await,
    }
}

/// The document that a request's operations apply to.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Blank,
    Current,
}

async fn update(operator: &Operator, kind: Kind, id: &str, request: Request) -> Result<()> {
    let id = id_or_missing(id)?;
    match kind {
        Kind::User => users::update(operator, id, request.base, request.operations).await,
        Kind::Group => groups::write(operator, Some(id), request).await.map(drop),
    }
}

/// A 400. `detail` may quote the request, so it is cut short.
fn bad(scim_type: &'static str, detail: impl AsRef<str>) -> Refusal {
    Refusal::unprocessable(scim_type, detail.as_ref().chars().take(400).collect::<String>())
}

fn taken(attribute: &str, value: &str, holder: &Id) -> Error {
    let detail = format!("{attribute} {value:?} already belongs to {holder}");
    Refusal::conflict("uniqueness", detail).into()
}
