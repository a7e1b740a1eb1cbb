//! The four tools, and how a model is told to use them.

use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use viewshed_catalogue::library;
use viewshed_catalogue::library::LibraryFilter;
use viewshed_catalogue::resources::{ResourceItem, skill};
use viewshed_catalogue::shelf::{files, prompts, skills};
use viewshed_core::{LibraryState, ResourceType, Sort, Timestamp};
use viewshed_door::{Caller, Paging, Result, parse_json};
use viewshed_knowledge::statements::NewStatement;
use viewshed_knowledge::{MEMORY, Search, statements};

pub fn all() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, required: &[&str], properties| {
        let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        Tool::new(name, description, object(schema))
    };
    let hints = || ToolAnnotations::new().open_world(false);
    vec![
        tool(
            "search_knowledge",
            "Search the knowledge bases that this person can read, and their personal memory. \
             Returns passages, best first, each with its document and a link to cite. \
             They are the nearest there are, and may not answer the question.",
            &["query"],
            json!({
                "query": {"type": "string", "description": "A question or keywords"},
                "limit": {"type": "integer", "minimum": 1, "maximum": 100, "default": 10},
            }),
        )
        .annotate(hints().read_only(true)),
        tool(
            "list_library",
            "List this person's agents, skills, prompts, connected apps and artifacts. A skill or \
             artifact has a `uri` to read as a resource, and a prompt the name to get it by.",
            &[],
            json!({
                "type": {"type": "string", "enum": ["agent", "skill", "prompt", "connected_app", "artifact"]},
                "q": {"type": "string", "description": "A part of the name"},
                "state": {"type": "string", "enum": ["shelf", "offered", "removed"], "default": "shelf"},
                "limit": {"type": "integer", "minimum": 1, "maximum": 200, "default": 50},
                "cursor": {"type": "string", "description": "The next_cursor of the page before"},
            }),
        )
        .annotate(hints().read_only(true)),
        tool(
            "remember",
            "Save a statement in this person's own memory, where search_knowledge finds it. \
             Nobody else can read it. Returns its id.",
            &["text"],
            json!({
                "text": {"type": "string", "description": "One fact that makes sense by itself"},
                "expires_at": {"type": "string", "format": "date-time", "description": "When to forget it"},
            }),
        )
        .annotate(hints().read_only(false).destructive(false)),
        tool(
            "forget",
            "Erase a statement from this person's own memory, for good.",
            &["id"],
            json!({"id": {"type": "string", "description": "From remember or search_knowledge"}}),
        )
        .annotate(hints().read_only(false).destructive(true).idempotent(true)),
    ]
}

/// None if there is no such tool.
pub async fn call(caller: &Caller, tool: &str, arguments: JsonObject) -> Result<Option<Value>> {
    Ok(Some(match tool {
        "search_knowledge" => search_knowledge(caller, parse(arguments)?).await?,
        "list_library" => list_library(caller, parse(arguments)?).await?,
        "remember" => {
            let Remember { text, expires_at } = parse(arguments)?;
            let statement = NewStatement { text, conversation: None, expires_at };
            json!(statements::add(caller, MEMORY, statement).await?)
        }
        "forget" => {
            let Forget { id } = parse(arguments)?;
            statements::delete(caller, MEMORY, &id).await?;
            json!({"forgotten": id})
        }
        _ => return Ok(None),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SearchKnowledge {
    query: String,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListLibrary {
    #[serde(rename = "type")]
    kind: Option<ResourceType>,
    q: Option<String>,
    state: Option<LibraryState>,
    limit: Option<u32>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Remember {
    text: String,
    expires_at: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forget {
    id: viewshed_core::Id,
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    Ok(parse_json(Value::Object(arguments).to_string().as_bytes())?)
}

async fn search_knowledge(caller: &Caller, asked: SearchKnowledge) -> Result<Value> {
    let search = Search { query: asked.query, limit: asked.limit, ..Search::default() };
    let cited = viewshed_knowledge::search(caller, search).await?.into_iter().map(|found| {
        let mut item = json!(found);
        item["url"] = caller.service().link(&format!("/passages/{}", found.passage.id)).into();
        item
    });
    Ok(json!({"items": Value::from_iter(cited)}))
}

async fn list_library(caller: &Caller, asked: ListLibrary) -> Result<Value> {
    let ListLibrary { kind, q, state, limit, cursor } = asked;
    let filter = LibraryFilter { state, kind, q, sort: Some(Sort::Name) };
    let mut page = library::list(caller, filter, &Paging { limit, cursor, ..Paging::default() })?;
    skill::describe_cards(caller, &mut page.items).await?;
    let skills =
        skills::addresses(caller, page.items.iter().map(|item| &item.id).collect()).await?;
    let items =
        page.items.into_iter().map(|ResourceItem { id, kind, name, description, .. }| {
            let mut item =
                json!({"id": id, "type": kind, "name": name, "description": description});
            if let Some((_, uri)) = skills.iter().find(|(skill, _)| *skill == id) {
                item["uri"] = uri.as_str().into();
            } else if kind == ResourceType::Artifact {
                item["uri"] = files::artifact_uri(&id).into();
            } else if kind == ResourceType::Prompt {
                item["prompt"] = prompts::name(&id, &name).into();
            }
            item
        });
    Ok(
        json!({"items": Value::from_iter(items), "total": page.total, "next_cursor": page.next_cursor}),
    )
}
