//! Playing an agent on a model, through the same calls and scopes as any other agent.

use viewshed_kernel::{Error, Result};
use viewshed_store::agents::manifests;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::models::Playing;

use super::envelope::Subject;
use super::failure::Failure;
use super::prompt::Prompt;
use crate::Scope;
use crate::chat::drafts::Writing;
use crate::models::completion::{Completion, Server};
use crate::runs::calls::{self, ActionRequest, AgentCaller};
use crate::runs::deliver::Attempt;

const PASSAGES: u32 = 6;

pub(crate) enum Played {
    Replied,
    /// It asked for an action, and said nothing.
    Requested,
}

pub(crate) async fn answer(attempt: &mut Attempt, playing: &Playing) -> Result<Played, Failure> {
    let Attempt { operator, authority, envelope, clearance } = attempt;
    let delivery = authority.delivery();
    let caller = AgentCaller { operator: operator.clone(), agent: delivery.agent.clone() };

    let (mut passages, mut citations) = (Vec::new(), Vec::new());
    if let Subject::Message { text } = &envelope.subject
        && (authority.has(Scope::KnowledgeRead) || authority.has(Scope::MemoryRead))
    {
        let found = calls::find(&caller, authority, text, Some(PASSAGES)).await?;
        let (writer, mut authority) = caller.hold(&delivery.id).await?;
        (passages, citations) =
            calls::give(&writer, &mut authority, found).await?.into_iter().unzip();
        clearance.rely_on(&writer, &authority);
        writer.commit().await?;
    }
    let mut tools = Vec::new();
    if authority.has(Scope::ActionsRequest) && playing.model.tools {
        tools = calls::offered_tools(&caller, authority, clearance).await?;
    }
    let prompt = Prompt::new(&playing.instructions, envelope, &passages, tools);

    let server = Server::of(operator, &playing.model, clearance).await?;
    let writing = Writing::begin(operator, delivery);
    let Completion { text, calls: made, .. } = complete(&server, &prompt, &writing).await?;
    drop(writing);
    let mut requested = false;
    for call in made {
        // A model that garbles a call asks for nothing.
        let Some((app, tool)) = prompt.tool_named(&call.name) else { continue };
        let Some(arguments) = call.arguments() else { continue };
        let request = ActionRequest { delivery_id: delivery.id.to_string(), app, tool, arguments };
        calls::request_action(&caller, request).await?;
        requested = true;
    }
    if text.trim().is_empty() {
        return requested
            .then_some(Played::Requested)
            .ok_or_else(|| Failure::passing("the model gave no answer"));
    }
    reply(&caller, &delivery.id, text.trim(), citations).await?;
    Ok(Played::Replied)
}

/// Reads the completion while its text so far is shown as a draft. It ends early if the delivery
/// loses its authority.
async fn complete(
    server: &Server,
    prompt: &Prompt<'_>,
    writing: &Writing,
) -> Result<Completion, Failure> {
    let completing = server.complete(prompt.request(), writing);
    writing.refused().run_until_cancelled(completing).await.ok_or(Error::NotFound)?
}

/// It cites every passage, in order, so that the model's [2] is the second citation.
async fn reply(
    caller: &AgentCaller,
    delivery: &str,
    text: &str,
    citations: Vec<Cited>,
) -> Result<()> {
    let (writer, authority) = caller.hold(delivery).await?;
    calls::post(&writer, &authority, text, citations).await?;
    let epoch = authority.delivery().epoch;
    manifests::note_relay(writer.db(), writer.org(), &caller.agent, epoch, true).await?;
    writer.commit().await
}
