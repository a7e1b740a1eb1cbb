//! Fetching the results of a step's calls, and handing them to the run.

use itertools::Itertools;
use serde_json::Value;
use viewshed_catalogue::resources::skill::Outline;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::agents::approvals::{Approval, State};

use super::opening::{PASSAGES, best};
use super::transcript::{Errand, Told};
use crate::runs::authority::Authority;
use crate::runs::calls::knowledge::{self, Drawn, PART_BYTES, Ungiven};
use crate::runs::calls::skills::{self, LoadedSkill};
use crate::runs::waiting::sources_of;

const FILES_LISTED: usize = 100;

/// A result that is the run's only by way of [`tell`].
pub(super) enum Fetched {
    Passages(Ungiven, String),
    Skill(LoadedSkill),
    Outcome(Box<Approval>),
    Error(String),
}

pub(super) struct Fetcher<'a> {
    pub operator: &'a Operator,
    pub authority: &'a Authority,
    pub skills: &'a [Outline],
    pub approvals: &'a [Approval],
    /// That of the whole prompt.
    pub room: usize,
}

impl Fetcher<'_> {
    /// The model's own mistakes become results, so that it can mend them.
    pub async fn fetch(&self, errand: &Errand) -> Result<Fetched> {
        match self.attempt(errand).await {
            Err(Error::Refused(refusal)) => Ok(Fetched::Error(format!("{refusal}."))),
            Err(Error::NotFound) => Ok(Fetched::Error(self.missing(errand))),
            fetched => fetched,
        }
    }

    async fn attempt(&self, errand: &Errand) -> Result<Fetched> {
        let (operator, authority, room) = (self.operator, self.authority, self.room / 3);
        Ok(match errand {
            Errand::Search { query } => {
                let found = knowledge::find(operator, authority, query, Some(PASSAGES as u32));
                let found = best(found.await?, PASSAGES, room);
                let note = if found.is_empty() { "Nothing was found." } else { "" };
                Fetched::Passages(Ungiven::found(authority, found), note.into())
            }
            Errand::Read { name, from } => {
                // Models often give a passage's whole label.
                let name = name.split(" > ").next().unwrap_or(name);
                let part = knowledge::read(operator, authority, name, *from, room.min(PART_BYTES));
                let part = part.await?;
                let note = match part.next {
                    Some(next) => {
                        format!("For the next part, call read_document with from: {next}.")
                    }
                    None => "That is the end of the document.".into(),
                };
                Fetched::Passages(Ungiven::read(part), note)
            }
            Errand::Skill { name, file } => Fetched::Skill(
                skills::load(operator, authority, self.skills, name, file.as_deref()).await?,
            ),
            Errand::Approval(id) => {
                let row = self.approvals.iter().find(|row| row.id == *id);
                Fetched::Outcome(Box::new(row.ok_or(Error::NotFound)?.clone()))
            }
            Errand::Mistake(cause) => Fetched::Error(cause.clone()),
        })
    }

    fn missing(&self, errand: &Errand) -> String {
        let names = self.skills.iter().map(|skill| &skill.name).join(", ");
        match errand {
            Errand::Read { .. } => {
                "no document has that name. A search gives documents' names.".into()
            }
            Errand::Skill { file: Some(_), .. } => {
                format!(
                    "there is no such skill or file. Leave `file` out. The skills are: {names}."
                )
            }
            Errand::Skill { .. } => format!("there is no such skill. The skills are: {names}."),
            Errand::Search { .. } | Errand::Approval(_) | Errand::Mistake(_) => {
                "it could not be found.".into()
            }
        }
    }
}

/// Adds to `drawn` what the result is made from.
pub(super) fn tell(
    writer: &SharedWriter,
    authority: &mut Authority,
    fetched: Fetched,
    drawn: &mut Drawn,
) -> Result<Told> {
    Ok(match fetched {
        Fetched::Passages(ungiven, note) => {
            let (passages, sources) = knowledge::give(writer, authority, ungiven)?;
            drawn.extend(sources);
            Told { passages, ..Told::note(note) }
        }
        Fetched::Skill(skill) => {
            drawn.push((skill.give(authority), None));
            let files = skill.files.iter().take(FILES_LISTED).join(", ");
            let note = if files.is_empty() { files } else { format!("Its other files: {files}") };
            Told { content: skill.text, ..Told::note(note) }
        }
        Fetched::Outcome(row) => {
            let mut told = Told::note(outcome(&row));
            if authority.usable().contains(&row.app) {
                drawn.extend(sources_of(&row).into_iter().map(|source| (source, None)));
                told.content = row.result.as_deref().map(as_text).or(row.error).unwrap_or_default();
            } else if row.result.is_some() {
                told.note.push_str(" Its result cannot be shown.");
            }
            if row.state == State::Succeeded && !told.content.is_empty() {
                told.note.clear();
            }
            told
        }
        Fetched::Error(cause) => Told::note(format!("Error: {cause}")),
    })
}

fn outcome(row: &Approval) -> &'static str {
    match row.state {
        State::Succeeded if row.is_memory => "The person confirmed it, and it is remembered.",
        State::Succeeded => "It succeeded.",
        State::Failed => "Error: the call failed.",
        State::Denied => "The person denied this, so it was not done. Do not try it again.",
        State::Expired => "The request expired before the person answered, so it was not done.",
        State::Cancelled => "It was cancelled, and was not done.",
        State::Unknown | State::Pending | State::Approved => {
            "Its outcome is unknown: it may or may not have been done. Do not try it again."
        }
    }
}

/// An MCP result as a model reads it best: its text, or else its JSON.
fn as_text(result: &str) -> String {
    let result: Value = serde_json::from_str(result).unwrap_or_default();
    let part = |part: &Value| match part["text"].as_str().or(part["resource"]["text"].as_str()) {
        Some(text) => text.into(),
        None if part["type"] == "resource_link" => part.to_string(),
        None => format!("(A part of type {} cannot be shown.)", part["type"]),
    };
    let text = result["content"].as_array().into_iter().flatten().map(part).join("\n");
    // A server should repeat its structured result as text, but some only say a word about it.
    let structured = result.get("structuredContent").map(Value::to_string);
    let is_repeated = |json: &String| 2 * text.len() >= json.len();
    let parts = [Some(text.clone()), structured.filter(|json| !is_repeated(json))];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).join("\n")
}
