//! What Viewshed did on the way to an answer, in words of its own.

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Index};
use viewshed_store::agents::steps::Step as Row;
pub use viewshed_store::agents::steps::{StepKind, StepState};

use crate::runs::authority::sees;
use crate::schemas::{StepProgress, StepType};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = MessageStep)]
pub struct Step {
    #[schema(value_type = StepType)]
    pub kind: StepKind,
    /// In English.
    pub label: String,
    #[schema(value_type = StepProgress)]
    pub state: StepState,
    /// Those of its bases, its skill or its app that the reader can see.
    #[serde(skip)]
    pub names: Vec<String>,
    /// Its document, its tool, or how many tools.
    #[serde(skip)]
    pub detail: Option<String>,
    /// The approval whose state it follows.
    #[serde(skip)]
    pub approval: Option<Id>,
}

/// None if it is not for this reader to know of.
pub(super) fn view(index: &Index, reader: &Id, asker: &Id, row: Row) -> Option<Step> {
    let visible = row.resources.iter().filter(|id| sees(index, reader, id));
    let names: Vec<String> =
        visible.filter_map(|id| index.resource(id)).map(|it| it.name().into()).collect();
    let is_nameless = names.is_empty() && !row.resources.is_empty();
    let detail = row.detail.filter(|_| !is_nameless);
    let (named, what) = (names.join(", "), detail.as_deref().unwrap_or_default());
    let label = match row.kind {
        // The person was asked about it, so they know that there was one.
        StepKind::Action if is_nameless && reader == asker => "An action in an app".into(),
        _ if is_nameless => return None,
        StepKind::Search => format!("Searched {named}"),
        StepKind::Read => format!("Read {what}"),
        StepKind::Skill => format!("Loaded {named}"),
        StepKind::Action => format!("{named}: {what}"),
        _ if reader != asker => return None,
        StepKind::Memory => "Read your memory".into(),
        StepKind::Remember => "Add to your memory".into(),
        StepKind::HistoryLeftOut => "Left out part of the earlier conversation".into(),
        StepKind::ToolsLeftOut if !names.is_empty() => format!("Left out the tools of {named}"),
        StepKind::ToolsLeftOut => format!("Left out {what} of the tools"),
        StepKind::Shortened => "Shortened long text to fit the model".into(),
    };
    Some(Step { kind: row.kind, label, state: row.state, names, detail, approval: row.approval })
}
