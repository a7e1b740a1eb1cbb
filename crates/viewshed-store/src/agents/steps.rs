//! What Viewshed did for a delivery, as it records it. An agent writes none of this.

use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use super::unwrapped;
use crate::Json;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    pub state: StepState,
    /// Each reader is told the names of those that they can see.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Id>,
    /// A document's or a tool's name, which is shown only with its resource's, or a count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The approval whose state it follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Search,
    /// Reading the person's memory.
    Memory,
    Read,
    Skill,
    Remember,
    Action,
    HistoryLeftOut,
    ToolsLeftOut,
    /// Long text was cut to fit the model.
    Shortened,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Waiting,
    Running,
    Done,
    /// It found nothing.
    Empty,
    Failed,
    Denied,
    Expired,
    Cancelled,
    /// A base's outlets forbid it.
    Refused,
    Unknown,
}

unwrapped!(Json<Vec<Step>>);

impl Step {
    pub fn done(kind: StepKind) -> Self {
        Self { kind, state: StepState::Done, resources: Vec::new(), detail: None, approval: None }
    }

    pub fn of(self, resource: &Id, detail: Option<&str>) -> Self {
        Self { resources: vec![resource.clone()], detail: detail.map(Into::into), ..self }
    }
}
