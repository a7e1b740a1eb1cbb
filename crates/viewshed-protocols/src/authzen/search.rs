//! The three searches. Results go by id, which never changes, so paging skips and repeats nothing.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use viewshed_catalogue::decisions::Decider;
use viewshed_door::{Error, Operator, Result};

use super::evaluation::{ACTIONS, SUBJECT_TYPE, allows, known};
use super::request::Request;

const DEFAULT_LIMIT: u64 = 1_000;
const MAX_RESULTS: u64 = 10_000;

#[derive(Debug, Serialize)]
pub struct Found {
    page: PageState,
    results: Vec<Value>,
}

#[derive(Debug, Serialize)]
struct PageState {
    /// Empty on the last page.
    next_token: String,
    count: usize,
    total: usize,
}

/// Where a page starts. As a token it holds nothing but the request's own terms and one result.
#[derive(Serialize, Deserialize)]
struct Place {
    query: String,
    limit: u64,
    after: String,
}

/// Everyone who may do the action to the resource.
pub fn search_subjects(operator: &Operator, body: &[u8]) -> Result<Found> {
    let request = Request::parse(body)?;
    let asked = request.question()?;
    let (kind, action, resource) = (asked.subject_type()?, asked.action()?, asked.resource()?);
    let place = Place::of(&request, json!(["subject", kind, action, resource]))?;
    let (decider, known) = (Decider::new(operator), known(kind, action, resource.0));
    let ids = known
        .map(|(permission, kind)| decider.people(permission, kind, resource.1))
        .unwrap_or_default();
    Ok(place.cut(ids, |id| json!({"type": SUBJECT_TYPE, "id": id})))
}

/// Every resource of the type to which the subject may do the action.
pub fn search_resources(operator: &Operator, body: &[u8]) -> Result<Found> {
    let request = Request::parse(body)?;
    let asked = request.question()?;
    let (subject, action, kind) = (asked.subject()?, asked.action()?, asked.resource_type()?);
    let place = Place::of(&request, json!(["resource", subject, action, kind]))?;
    let (decider, known) = (Decider::new(operator), known(subject.0, action, kind));
    let ids = known
        .map(|(permission, kind)| decider.resources(subject.1, permission, kind))
        .unwrap_or_default();
    Ok(place.cut(ids, |id| json!({"type": kind, "id": id})))
}

/// Every action that the subject may do to the resource.
pub fn search_actions(operator: &Operator, body: &[u8]) -> Result<Found> {
    let request = Request::parse(body)?;
    let asked = request.question()?;
    let (subject, resource) = (asked.subject()?, asked.resource()?);
    let place = Place::of(&request, json!(["action", subject, resource]))?;
    let (decider, names) = (Decider::new(operator), ACTIONS.into_iter().map(|(name, _)| name));
    let names = names.filter(|action| allows(&decider, subject, action, resource)).collect();
    Ok(place.cut(names, |name| json!({"name": name})))
}

impl Place {
    fn of(request: &Request, query: Value) -> Result<Self> {
        let (limit, token) = request.page()?;
        let query = hex::encode(&Sha256::digest(query.to_string())[..8]);
        let place = match token {
            None => Self { query, limit: DEFAULT_LIMIT, after: String::new() },
            Some(token) => (BASE64_URL_SAFE_NO_PAD.decode(token).ok())
                .and_then(|json| serde_json::from_slice::<Self>(&json).ok())
                .filter(|place| place.query == query)
                .ok_or_else(|| Error::invalid("page.token is not from this search"))?,
        };
        // A limit of 0 asks only for the total; pages that follow it must still advance.
        Ok(Self { limit: limit.unwrap_or(place.limit.max(1)).min(MAX_RESULTS), ..place })
    }

    fn cut(self, mut ids: Vec<&str>, result: impl Fn(&str) -> Value) -> Found {
        let total = ids.len();
        ids.retain(|id| *id > self.after.as_str());
        let page: Vec<&str> = ids.iter().copied().k_smallest_relaxed(self.limit as usize).collect();
        let after = page.last().map_or_else(|| self.after.clone(), |id| (*id).into());
        let next = (page.len() < ids.len()).then(|| json!(Self { after, ..self }).to_string());
        let next_token = BASE64_URL_SAFE_NO_PAD.encode(next.unwrap_or_default());
        let results: Vec<_> = page.into_iter().map(result).collect();
        Found { page: PageState { next_token, count: results.len(), total }, results }
    }
}
