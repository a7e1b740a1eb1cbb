//! What a run's model has been given and has called. It is all that a run keeps between steps.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_kernel::access::SharedWriter;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::runs;

use crate::models::completion::ToolCall;
use crate::runs::calls::knowledge::Given;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Transcript {
    pub opening: Opening,
    pub rounds: Vec<Round>,
    /// The bindings that it has read from, each of which it needs in order to go on.
    pub relied_on: BTreeSet<Id>,
}

/// What Viewshed fetched before the first step.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Opening {
    pub passages: Vec<Given>,
    pub found_nothing: bool,
    /// About attachments that are not given whole.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// A step that ended in calls.
#[derive(Serialize, Deserialize)]
pub(super) struct Round {
    pub text: String,
    pub calls: Vec<Call>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub made: ToolCall,
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Progress {
    Open(Errand),
    Told(Told),
}

/// What must be fetched to answer a call.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Errand {
    Search {
        query: String,
    },
    Read {
        name: String,
        from: Option<u32>,
    },
    Skill {
        name: String,
        file: Option<String>,
    },
    Approval(Id),
    /// The call could not be taken, for this cause.
    Mistake(String),
}

/// A call's result.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Told {
    pub passages: Vec<Given>,
    /// From a skill or an app.
    pub content: String,
    /// Viewshed's own words, which may repeat the model's.
    pub note: String,
}

impl Told {
    pub fn note(note: impl Into<String>) -> Self {
        Self { note: note.into(), ..Self::default() }
    }
}

impl Transcript {
    pub fn parse(json: &str) -> Result<Self> {
        Ok(serde_json::from_str(json).map_err(anyhow::Error::from)?)
    }

    pub async fn save(&self, writer: &SharedWriter, delivery: &Id) -> Result<()> {
        let json = serde_json::to_string(self).map_err(anyhow::Error::from)?;
        Ok(runs::put(writer.db(), writer.org(), delivery, json).await?)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.rounds.iter().flat_map(|round| &round.calls)
    }

    pub fn errands(&self) -> impl Iterator<Item = &Errand> {
        self.calls().filter_map(|call| match &call.progress {
            Progress::Open(errand) => Some(errand),
            Progress::Told(_) => None,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = &Told> {
        self.calls().filter_map(|call| match &call.progress {
            Progress::Open(_) => None,
            Progress::Told(told) => Some(told),
        })
    }

    pub fn citable(&self) -> Vec<Cited> {
        self.passages().into_iter().map(|given| given.cited.clone()).collect()
    }

    /// Each once, in the order that gives them their numbers.
    pub fn passages(&self) -> Vec<&Given> {
        let all = self.opening.passages.iter().chain(self.results().flat_map(|it| &it.passages));
        all.unique_by(|given| &given.cited.passage).collect()
    }
}
