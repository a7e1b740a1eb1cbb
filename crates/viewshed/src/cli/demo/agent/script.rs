//! What stands in for a model: a fixed script that speaks OpenAI's streaming format. It loads the
//! first skill that it is offered, calls the first app, and then says what came back. Told to
//! [`QUOTE`], it quotes the first passage that it is given.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::wording::{Wording, quote};

pub const QUOTE: &str = "Quote the passage that best answers the question.";
const LOAD_SKILL: &str = "load_skill";
const NOT_AN_APPS: [&str; 4] = [LOAD_SKILL, "search_knowledge", "read_document", "remember"];

pub async fn complete(Json(request): Json<Value>) -> impl IntoResponse {
    let delta = next_step(&request);
    let reason = if delta["tool_calls"].is_null() { "stop" } else { "tool_calls" };
    let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
    ([(CONTENT_TYPE, "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn next_step(request: &Value) -> Value {
    let messages = items(&request["messages"]);
    let asked_at = messages.iter().rposition(|message| message["role"] == "user").unwrap_or(0);
    let question = text(&request["messages"][asked_at]["content"]);
    let (system, wording) = (text(&request["messages"][0]["content"]), Wording::for_text(question));
    if system.starts_with(QUOTE) {
        let quoted = |passage| format!("{}\n\n{}", wording.found, quote(passage, 1));
        return json!({"content": first_passage(system).map_or(wording.nothing.into(), quoted)});
    }
    // Each of its calls is followed by that call's result.
    let result_of = |wanted: fn(&str) -> bool| {
        messages[asked_at..].iter().tuple_windows().find_map(|(call, result)| {
            let name = call["tool_calls"][0]["function"]["name"].as_str()?;
            wanted(name).then(|| text(&result["content"]))
        })
    };
    let offered = |wanted: fn(&str) -> bool| {
        let mut functions = items(&request["tools"]).iter().map(|tool| &tool["function"]);
        functions.find(|function| wanted(text(&function["name"])))
    };
    let call = |name: &str, arguments: Value| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        let id = format!("call{}", messages.len());
        json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]})
    };
    let is_skill: fn(&str) -> bool = |name| name == LOAD_SKILL;
    let is_app: fn(&str) -> bool = |name| !NOT_AN_APPS.contains(&name);

    let skill = result_of(is_skill);
    if let (None, Some(_)) = (skill, offered(is_skill))
        && let Some(name) = first_skill(system)
    {
        return call(LOAD_SKILL, json!({"name": name}));
    }
    let (advice, outcome) = (skill.map(|skill| advice(skill, question)), result_of(is_app));
    if let (None, Some(function)) = (outcome, offered(is_app)) {
        let note = [question].into_iter().chain(advice).join("\n");
        return call(text(&function["name"]), arguments(&function["parameters"], &note));
    }
    let quoted = |lead: &str, words: &str| format!("{lead}\n\n> {}", words.lines().join("\n> "));
    let parts = [
        wording.scripted.into(),
        advice.map_or(wording.no_skill.into(), |advice| quoted(wording.skill_says, advice)),
        outcome.map_or(wording.no_app.into(), |outcome| quoted(wording.call_ended, outcome)),
    ];
    json!({"content": parts.join("\n\n")})
}

/// The prompt gives each as `[1] source`, with its text on the lines below.
fn first_passage(system: &str) -> Option<&str> {
    let (_, text) = system.split_once("\n\n[1] ")?.1.split_once('\n')?;
    text.split("\n\n[2] ").next()
}

/// The prompt lists each as `- name: description`.
fn first_skill(system: &str) -> Option<&str> {
    let (_, listed) = system.rsplit_once(LOAD_SKILL)?;
    listed.lines().find_map(|line| Some(line.strip_prefix("- ")?.split_once(": ")?.0))
}

/// The section whose heading shares a word with the question, or else the skill's opening.
fn advice<'a>(skill: &'a str, question: &str) -> &'a str {
    let body = skill.split_once("\n---\n").map_or(skill, |(_, body)| body);
    let (question, mut sections) = (question.to_lowercase(), body.split("\n## "));
    let opening = sections.next().unwrap_or(body);
    let is_asked = |heading: &str| {
        heading.to_lowercase().rsplit(' ').next().is_some_and(|word| question.contains(word))
    };
    let mut sections = sections.filter_map(|section| section.split_once('\n'));
    sections.find(|(heading, _)| is_asked(heading)).map_or(opening, |(_, words)| words).trim()
}

/// Each required argument is the note, or its first number.
fn arguments(schema: &Value, note: &str) -> Value {
    let number =
        note.split(|letter: char| !letter.is_ascii_digit()).find_map(|it| it.parse::<u32>().ok());
    let filled = items(&schema["required"]).iter().map(text).map(|name| {
        let is_text = schema["properties"][name]["type"] == "string";
        (name.to_owned(), if is_text { json!(note) } else { json!(number) })
    });
    filled.collect::<Map<_, _>>().into()
}
