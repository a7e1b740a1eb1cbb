//! What Viewshed did on the way to an answer, in its own voice.

use askama::Template;
use viewshed_agents::chat::steps::{Step, StepKind, StepState};

use super::approval::{Card, reveal};
use crate::Page;
use crate::format::shorten;

/// Of a name that a model or an app chose.
const DETAIL_SHOWN: usize = 120;

#[derive(Template)]
#[template(path = "chat/steps.html")]
pub struct Steps<'a> {
    pub page: &'a Page,
    pub steps: &'a [Step],
    /// The calls that were made without asking.
    pub unasked: Vec<Card<'a>>,
}

impl Steps<'_> {
    fn call(&self, step: &Step) -> Option<&Card<'_>> {
        self.unasked.iter().find(|card| step.approval.as_ref() == Some(&card.approval.id))
    }

    /// It is in the past tense only for what was done.
    fn words(&self, step: &Step) -> String {
        let names = self.page.names(step.names.iter(), step.names.len());
        let subject = match step.kind {
            StepKind::Search if step.names.is_empty() => "search-unnamed",
            StepKind::Search => "search",
            StepKind::Memory => "memory",
            StepKind::Read if step.detail.is_none() => "read-unnamed",
            StepKind::Read => "read",
            StepKind::Skill if step.names.is_empty() => "skill-unnamed",
            StepKind::Skill => "skill",
            StepKind::Remember => "remember",
            StepKind::Action if step.names.is_empty() => "action-unnamed",
            StepKind::Action => "action",
            StepKind::HistoryLeftOut => return self.page.t("step-history").to_string(),
            StepKind::Shortened => return self.page.t("step-shortened").to_string(),
            StepKind::ToolsLeftOut if !step.names.is_empty() => {
                return self.page.t("step-tools-of").with("names", names).to_string();
            }
            StepKind::ToolsLeftOut => {
                let count = step.detail.as_deref().unwrap_or_default();
                return self.page.t("step-tools").count(count).to_string();
            }
        };
        let was_done = step.state == StepState::Done
            || (step.state == StepState::Empty && step.kind == StepKind::Search);
        let words = self.page.of(if was_done { "step-did" } else { "step-do" }, subject);
        words.with("names", names).with("document", detail(step)).to_string()
    }
}

fn detail(step: &Step) -> String {
    reveal(&shorten(step.detail.clone().unwrap_or_default(), DETAIL_SHOWN))
}

fn tool(step: &Step) -> Option<String> {
    (step.kind == StepKind::Action && step.detail.is_some()).then(|| detail(step))
}

fn symbol(step: &Step) -> &'static str {
    match step.kind {
        StepKind::Search => "search",
        StepKind::Memory | StepKind::Remember => "memory",
        StepKind::Read => "file",
        StepKind::Skill => "skill",
        StepKind::Action => "connected_app",
        StepKind::HistoryLeftOut | StepKind::ToolsLeftOut | StepKind::Shortened => "info",
    }
}

/// The tone of the badge that says how it stands. What was simply done has none.
fn tone(step: &Step) -> Option<&'static str> {
    match step.state {
        StepState::Done => None,
        StepState::Waiting | StepState::Running => Some("accent"),
        StepState::Failed => Some("danger"),
        StepState::Refused | StepState::Unknown => Some("warning"),
        StepState::Empty | StepState::Denied | StepState::Expired | StepState::Cancelled => {
            Some("")
        }
    }
}
