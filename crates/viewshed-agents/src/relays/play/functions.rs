//! The functions that a model is offered, and what its calls to them ask for.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use viewshed_core::Id;
use viewshed_store::agents::approvals::Arguments;
use viewshed_store::agents::apps::{App, Policy};

use super::fit;
use super::transcript::{Errand, Transcript};
use crate::Scope;
use crate::models::completion::ToolCall;
use crate::runs::authority::Authority;
use crate::runs::calls::actions::Wish;

/// OpenAI's limits.
const MAX_FUNCTIONS: usize = 128;
const MAX_NAME: usize = 60;
const OUR_OWN: [&str; 4] = ["search_knowledge", "read_document", "load_skill", "remember"];

#[derive(Default)]
pub(super) struct Functions(Vec<Function>);

struct Function {
    name: String,
    /// As it is sent.
    definition: Value,
    bytes: usize,
    /// Its app, and its name there. None for one of Viewshed's own.
    tool: Option<(Id, String)>,
}

pub(super) enum Asked {
    Fetch(Errand),
    Act(Wish),
}

impl Function {
    fn new(name: &str, description: &str, parameters: &Value, tool: Option<(Id, String)>) -> Self {
        let function = json!({"name": name, "description": description, "parameters": parameters});
        let definition = json!({"type": "function", "function": function});
        Self { name: name.into(), bytes: definition.to_string().len(), definition, tool }
    }

    /// The first of its `properties` is required.
    fn own(name: &str, description: &str, properties: &[(&str, &str, &str)]) -> Self {
        let described = properties.iter().map(|(name, kind, description)| {
            ((*name).into(), json!({"type": kind, "description": description}))
        });
        let (properties, required) = (described.collect::<Arguments>(), [properties[0].0]);
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        Self::new(name, description, &parameters, None)
    }
}

impl Functions {
    pub fn of(authority: &Authority, has_skills: bool, apps: &[App]) -> Self {
        let [search, read, load, remember] = OUR_OWN;
        let reads = authority.has(Scope::KnowledgeRead);
        let own = [
            (reads || authority.has(Scope::MemoryRead)).then(|| {
                let purpose = "Search the documents and memory that the person can read.";
                Function::own(search, purpose, &[("query", "string", "A question or keywords")])
            }),
            (reads || authority.standing.has_attachments).then(|| {
                let name = ("name", "string", "The document's file name");
                let from = ("from", "integer", "Only to go on: the number that the last part gave");
                Function::own(read, "Read a document in order, a part at a time.", &[name, from])
            }),
            has_skills.then(|| {
                let name = ("name", "string", "The skill's name, from the list of skills");
                let file = ("file", "string", "Only for one of its other files: that file's path");
                Function::own(load, "Get a skill's instructions.", &[name, file])
            }),
            authority.has(Scope::MemoryWrite).then(|| {
                let purpose =
                    "Keep a fact about the person for later conversations. They confirm it.";
                Function::own(remember, purpose, &[("text", "string", "One full sentence")])
            }),
        ];
        let mut all = own.into_iter().flatten().collect_vec();
        for app in apps {
            for tool in app.tools.iter().filter(|tool| app.policy(&tool.name) != Policy::Off) {
                let (name, origin) =
                    (free_name(&all, &tool.name), (app.id.clone(), tool.name.clone()));
                all.push(Function::new(&name, &tool.description, &tool.input_schema, Some(origin)));
            }
        }
        Self(all)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|function| function.bytes).sum()
    }

    /// Keeps those that fit: Viewshed's own, those that the run has called, then those that have
    /// most in common with the question. Returns how many are left out.
    pub fn fit(&mut self, mut room: usize, question: &str, transcript: &Transcript) -> usize {
        let count = self.0.len();
        if count > MAX_FUNCTIONS || self.bytes() > room {
            let question: String = question.chars().take(200).collect();
            self.0.sort_by_cached_key(|Function { name, definition, tool, .. }| {
                let description =
                    definition["function"]["description"].as_str().unwrap_or_default();
                let shared = |text: &str| viewshed_knowledge::matches(text, &question).len();
                let is_called = transcript.calls().any(|call| call.made.name == *name);
                let likeness = 3 * shared(&name.replace('_', " ")) + shared(description).min(3);
                Reverse((tool.is_none(), is_called, likeness))
            });
            self.0.retain(|it| fit::take(&mut room, it.bytes));
            self.0.truncate(MAX_FUNCTIONS);
        }
        count - self.0.len()
    }

    pub fn app_tools(&self) -> impl Iterator<Item = &Id> {
        self.0.iter().filter_map(|function| function.tool.as_ref()).map(|(app, _)| app)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|function| &function.definition)
    }

    /// What a call asks for, or else what to tell the model so that it can do better.
    pub fn interpret(&self, call: &ToolCall) -> Result<Asked, String> {
        let Some(function) = self.0.iter().find(|function| function.name == call.name) else {
            let names = self.0.iter().map(|function| &function.name).join(", ");
            return Err(match names.as_str() {
                "" => "there are no tools. Answer in words.".into(),
                _ => format!("there is no such tool. The tools are: {names}."),
            });
        };
        let arguments =
            call.arguments().ok_or("the arguments are not a JSON object. Call it again.")?;
        let required = function.definition["function"]["parameters"]["required"].as_array();
        let mut required = required.into_iter().flatten().filter_map(Value::as_str);
        if let Some(missing) = required.find(|name| !arguments.contains_key(*name)) {
            return Err(format!("the argument `{missing}` is missing. Call it again with that."));
        }
        if let Some((app, tool)) = function.tool.clone() {
            return Ok(Asked::Act(Wish::Action { app, tool, arguments }));
        }
        let OwnArguments { query, name, from, file, text } = parse(arguments)?;
        let (name, [search, read, load, _]) = (name.unwrap_or_default(), OUR_OWN);
        Ok(match function.name.as_str() {
            it if it == search => Asked::Fetch(Errand::Search { query: query.unwrap_or_default() }),
            it if it == read => Asked::Fetch(Errand::Read { name, from }),
            it if it == load => Asked::Fetch(Errand::Skill { name, file }),
            _ => Asked::Act(Wish::Memory { text: text.unwrap_or_default() }),
        })
    }
}

#[derive(Deserialize)]
struct OwnArguments {
    query: Option<String>,
    name: Option<String>,
    from: Option<u32>,
    file: Option<String>,
    text: Option<String>,
}

fn parse<T: DeserializeOwned>(arguments: Arguments) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| format!("the argument `{}` is wrong: {}.", error.path(), error.inner()))
}

fn free_name(taken: &[Function], tool: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let wanted: String = tool.chars().take(MAX_NAME).map(safe).collect();
    let (mut name, mut namesakes) = (wanted.clone(), 1);
    while OUR_OWN.contains(&name.as_str()) || taken.iter().any(|function| function.name == name) {
        namesakes += 1;
        name = format!("{wanted}_{namesakes}");
    }
    name
}
