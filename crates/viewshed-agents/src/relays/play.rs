//! Playing an agent on a model, through the same calls and scopes as any other agent.

use std::time::Duration;

use http::StatusCode;
use tokio::sync::watch;
use viewshed_kernel::{Operator, Result};
use viewshed_store::agents::manifests::Agent;
use viewshed_store::agents::models::Model;

use crate::Scope;
use crate::models::completion::{Completion, Server};
use crate::relays::envelope::{Envelope, Subject};
use crate::relays::prompt::Prompt;
use crate::runs::calls;
use crate::runs::calls::{ActionRequest, AgentCaller, AgentSearch, DraftText, Reply};
use crate::runs::deliver::Failure;

const PASSAGES: u32 = 6;
const DRAFT_EVERY: Duration = Duration::from_millis(120);

pub(crate) async fn answer(
    operator: &Operator,
    agent: &Agent,
    model: &Model,
    envelope: &Envelope,
) -> Result<(), Failure> {
    let caller = AgentCaller { operator: operator.clone(), agent: agent.id.clone() };
    let delivery_id = || envelope.delivery_id.to_string();
    let may = |scope| envelope.scopes.contains(&scope);

    let mut passages = Vec::new();
    if let Subject::Message { text } = &envelope.subject
        && (may(Scope::KnowledgeRead) || may(Scope::MemoryRead))
    {
        let query = text.clone();
        let search = AgentSearch { delivery_id: delivery_id(), query, limit: Some(PASSAGES) };
        passages = calls::search(&caller, search).await?.items;
    }
    let mut tools = Vec::new();
    if may(Scope::ActionsRequest) {
        tools = calls::offered_tools(&caller, &envelope.delivery_id).await?;
    }
    let prompt = Prompt::new(&model.model, &agent.instructions, envelope, &passages, tools);

    let server = Server::of(operator, model).await?;
    let Completion { text, tool_calls } = with_drafts(&caller, envelope, &server, &prompt).await?;
    let mut requested = false;
    for call in tool_calls.into_values() {
        // A model that garbles a call asks for nothing.
        let Some((app, tool)) = prompt.tool_named(&call.name) else { continue };
        let Some(arguments) = call.arguments() else { continue };
        let request = ActionRequest { delivery_id: delivery_id(), app, tool, arguments };
        calls::request_action(&caller, request).await?;
        requested = true;
    }
    if text.trim().is_empty() {
        return requested.then_some(()).ok_or_else(|| Failure::passing("the model gave no answer"));
    }
    // Every passage, in order, so that the model's [2] is the second citation.
    let citations = Some(passages.into_iter().map(|passage| passage.r#ref).collect());
    let reply = Reply { delivery_id: delivery_id(), text: text.trim().into(), citations };
    calls::reply(&caller, reply).await?;
    Ok(())
}

/// Reads the completion while its text so far is posted as drafts. It ends early if the delivery
/// loses its authority.
async fn with_drafts(
    caller: &AgentCaller,
    envelope: &Envelope,
    server: &Server,
    prompt: &Prompt<'_>,
) -> Result<Completion, Failure> {
    let (so_far, mut latest) = watch::channel(String::new());
    let completing = async move {
        match server.complete(&prompt.full(), &so_far).await {
            // Servers refuse a request that is too long for them, or has tools that they lack.
            Err(failure) if failure.status == Some(StatusCode::BAD_REQUEST) => {
                server.complete(&prompt.lean(), &so_far).await
            }
            completed => completed,
        }
    };
    let drafting = async {
        while latest.changed().await.is_ok() {
            let text = latest.borrow_and_update().clone();
            caller.operator.refresh().await?;
            calls::draft(caller, DraftText { delivery_id: envelope.delivery_id.to_string(), text })
                .await?;
            // Pause, unless the completion ends first.
            let mut until_closed = latest.clone();
            let ended = async { while until_closed.changed().await.is_ok() {} };
            if tokio::time::timeout(DRAFT_EVERY, ended).await.is_ok() {
                break;
            }
        }
        Ok(())
    };
    tokio::try_join!(completing, drafting).map(|(completion, ())| completion)
}
