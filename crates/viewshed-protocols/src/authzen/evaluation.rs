//! Single and batched evaluations. A denial says no more than that, whatever was unknown.

use serde::Serialize;
use serde_json::{Value, json};
use viewshed_catalogue::decisions::{Decider, Permission};
use viewshed_core::{Refusal, ResourceType};
use viewshed_door::{Error, Operator, Result};

use super::request::{Question, Request};

pub(super) const SUBJECT_TYPE: &str = "user";
pub(super) const ACTIONS: [(&str, Permission); 3] =
    [("read", Permission::Read), ("write", Permission::Write), ("share", Permission::Share)];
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
    Ok(decide(&Decider::new(operator), request.question()?)?)
}

/// A batch, answered from one state of the organisation.
pub fn evaluate_all(operator: &Operator, body: &[u8]) -> Result<Decisions> {
    let request = Request::parse(body)?;
    let (defaults, items, stop_at) = (request.question()?, request.items()?, request.stop_at()?);
    if items.len() > MAX_EVALUATIONS {
        return Err(Error::invalid(format!("a batch holds at most {MAX_EVALUATIONS} evaluations")));
    }
    let decider = Decider::new(operator);
    if items.is_empty() {
        return Ok(Decisions::One(decide(&decider, defaults)?));
    }
    let mut evaluations = Vec::with_capacity(items.len());
    for item in items {
        let answer = Question::read(item).and_then(|item| decide(&decider, item.or(defaults)));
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

fn decide(decider: &Decider, question: Question) -> Result<Decision, Refusal> {
    let (subject, action, resource) =
        (question.subject()?, question.action()?, question.resource()?);
    Ok(Decision { decision: allows(decider, subject, action, resource), context: None })
}

/// Each of `subject` and `resource` is a type and an id.
pub(super) fn allows(
    decider: &Decider,
    subject: (&str, &str),
    action: &str,
    resource: (&str, &str),
) -> bool {
    let known = known(subject.0, action, resource.0);
    known.is_some_and(|(permission, kind)| decider.allows(subject.1, permission, kind, resource.1))
}

/// None unless all three words are ours.
pub(super) fn known(
    subject_type: &str,
    action: &str,
    resource_type: &str,
) -> Option<(Permission, ResourceType)> {
    let (_, permission) = ACTIONS.into_iter().find(|(name, _)| *name == action)?;
    (subject_type == SUBJECT_TYPE).then_some((permission, ResourceType::parse(resource_type)?))
}
