//! A request for a completion. Fields that steer a model, such as `temperature`, are passed over.

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use viewshed_agents::client_calls::{Question, Turn};
use viewshed_core::check_text;

use super::{OpenAiError, Result};

#[derive(Deserialize)]
pub struct Completion {
    model: String,
    messages: Vec<Message>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    tools: Option<Vec<IgnoredAny>>,
    functions: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<IgnoredAny>>,
}

fn has_any(list: &Option<Vec<IgnoredAny>>) -> bool {
    list.as_ref().is_some_and(|list| !list.is_empty())
}

fn no_tools(field: &str) -> OpenAiError {
    let why = "an agent uses its own tools and takes none of a client's; \
        turn off tools, or function calling, for this model \
        (in Open WebUI, its Builtin Tools)";
    OpenAiError::of_field(field, "tools_not_supported", why)
}

impl Completion {
    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().and_then(|options| options.include_usage).unwrap_or(false)
    }

    pub fn question(self) -> Result<Question> {
        for (field, list) in [("tools", &self.tools), ("functions", &self.functions)] {
            if has_any(list) {
                return Err(no_tools(field));
            }
        }
        let (mut earlier, mut system) = (Vec::new(), Vec::new());
        for (place, Message { role, content, tool_calls }) in self.messages.into_iter().enumerate()
        {
            let field = format!("messages[{place}]");
            if has_any(&tool_calls) || matches!(role.as_str(), "tool" | "function") {
                return Err(no_tools(&field));
            }
            let text = text_of(content, &format!("{field}.content"))?;
            match role.as_str() {
                "system" | "developer" => system.push(text),
                "user" => earlier.push(Turn::Person(text)),
                "assistant" => earlier.push(Turn::Agent(text)),
                _ => {
                    let why = "it must be `system`, `developer`, `user` or `assistant`";
                    return Err(invalid(&format!("{field}.role"), why));
                }
            }
        }
        let last = match earlier.pop() {
            Some(Turn::Person(last)) if !last.trim().is_empty() => last,
            _ => return Err(invalid("messages", "the last must be the user's, and hold text")),
        };
        // The person's own words lead, since a search and a title go by the start.
        let text = [last].into_iter().chain(system).filter(|it| !it.trim().is_empty()).join("\n\n");
        Ok(Question { agent: self.model, text, earlier, is_streamed: self.stream.unwrap_or(false) })
    }
}

fn invalid(field: &str, why: &str) -> OpenAiError {
    OpenAiError::of_field(field, "invalid_request", why)
}

fn text_of(content: Value, field: &str) -> Result<String> {
    let part = |part: &Value| match (part["type"].as_str(), part["text"].as_str()) {
        (Some("text"), Some(text)) => Ok(text.to_owned()),
        (Some("refusal"), _) => Ok(part["refusal"].as_str().unwrap_or_default().into()),
        (Some("text") | None, _) => {
            Err(invalid(field, "a part must be {\"type\":\"text\",\"text\":…}"))
        }
        (Some(_), _) => {
            let why = "only text is taken here; attach images and files in the portal's Chat";
            Err(OpenAiError::of_field(field, "unsupported_content", why))
        }
    };
    let text = match content {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(parts) => parts.iter().map(part).collect::<Result<Vec<_>>>()?.join("\n"),
        _ => return Err(invalid(field, "it must be text, or a list of parts")),
    };
    check_text(field, &text, usize::MAX)?;
    Ok(text)
}
