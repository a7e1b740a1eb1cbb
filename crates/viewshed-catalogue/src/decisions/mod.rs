//! The AuthZEN Authorization API 1.0: the same decision, for backends that keep their own screens.
//!
//! Whatever is unknown (a subject, a type, an id or an action) is denied like anything else, and a
//! denial says no more than that.

mod request;
mod search;

use request::{Question, Request};
pub use search::{Found, search_actions, search_resources, search_subjects};
use serde::Serialize;
use serde_json::{Value, json};
use viewshed_core::{Access, Id, Index, Refusal, ResourceRef};
use viewshed_kernel::access::claims;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};

const SUBJECT_TYPE: &str = "user";
const ACTIONS: [&str; 3] = ["read", "write", "share"];
const MAX_EVALUATIONS: usize = 10_000;

#[derive(Debug, Serialize)]
pub struct Decision {
    decision: bool,
    /// Only for an item of a batch that is malformed.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Value>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Decisions {
    One(Decision),
    Many { evaluations: Vec<Decision> },
}

pub fn evaluate(operator: &Operator, body: &[u8]) -> Result<Decision> {
    let request = Request::parse(body)?;
    Ok(decide(&operator.index(), request.question()?)?)
}

/// A batch, answered from one state of the organisation.
pub fn evaluate_all(operator: &Operator, body: &[u8]) -> Result<Decisions> {
    let request = Request::parse(body)?;
    let (defaults, items, stop_at) = (request.question()?, request.items()?, request.stop_at()?);
    if items.len() > MAX_EVALUATIONS {
        return Err(Error::invalid(format!("a batch holds at most {MAX_EVALUATIONS} evaluations")));
    }
    let index = operator.index();
    if items.is_empty() {
        return Ok(Decisions::One(decide(&index, defaults)?));
    }
    let mut evaluations = Vec::with_capacity(items.len());
    for item in items {
        let answer = Question::read(item).and_then(|item| decide(&index, item.or(defaults)));
        let answer = answer.unwrap_or_else(|fault| Decision {
            decision: false,
            context: Some(json!({"error": {"status": 400, "message": fault.detail}})),
        });
        let is_last = stop_at == Some(answer.decision);
        evaluations.push(answer);
        if is_last {
            break;
        }
    }
    Ok(Decisions::Many { evaluations })
}

fn decide(index: &Index, question: Question) -> Result<Decision, Refusal> {
    let (subject, action, resource) =
        (question.subject()?, question.action()?, question.resource()?);
    Ok(Decision { decision: allows(access(index, subject, resource), action), context: None })
}

/// Each of `subject` and `resource` is a type and an id.
fn access(index: &Index, subject: (&str, &str), resource: (&str, &str)) -> Access {
    let found = find_person(index, subject).zip(find_resource(index, resource));
    found.map(|(person, resource)| index.access_for(person)(resource)).unwrap_or_default()
}

fn allows(access: Access, action: &str) -> bool {
    match action {
        "read" => access.read,
        "write" => access.write,
        "share" => access.share,
        _ => false,
    }
}

/// By id, or else by email. Someone whose groups are too old to trust has no access.
fn find_person<'a>(index: &'a Index, (kind, id): (&str, &str)) -> Option<&'a Id> {
    let person = index.person(id).or_else(|| index.person_by_email(id))?;
    (kind == SUBJECT_TYPE && !claims::are_stale(person)).then_some(&person.id)
}

fn find_resource<'a>(index: &'a Index, (kind, id): (&str, &str)) -> Option<ResourceRef<'a>> {
    index.resource(id).filter(|resource| resource.kind().as_str() == kind)
}
