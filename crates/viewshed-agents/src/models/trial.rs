//! Trying a model as a run would use it.

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};
use viewshed_store::agents::messages::Ending;
use viewshed_store::agents::trouble::Trouble;

use super::completion::{Completion, Request};
use super::connection::Connection;
use super::{require_settings, stored};
use crate::relays::failure::Failure;
use crate::schemas::DeliveryTrouble;

const FUNCTION: &str = "get_ticket";
/// In a pseudonym's form, and nobody's.
const USER: &str = "usr_00000000000000000000000000";

#[derive(Serialize, ToSchema)]
pub struct ModelTest {
    /// Whether all that was tried worked.
    pub ok: bool,
    pub answer: ModelCheck,
    /// Null if the model has `tools:false`, or gave no answer.
    pub tool_call: Option<ModelCheck>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelCheck {
    pub ok: bool,
    /// Whether the server streamed. If not, people see nothing of an answer until it is whole.
    pub streamed: bool,
    /// With the server's own words, less any secret that they repeat.
    pub error: Option<String>,
    #[schema(value_type = Option<DeliveryTrouble>)]
    pub trouble: Option<Trouble>,
}

impl ModelCheck {
    fn new(streamed: bool, failure: Option<Failure>) -> Self {
        let (error, trouble) = failure.map(|it| (it.cause, it.trouble)).unzip();
        Self { ok: error.is_none(), streamed, error, trouble }
    }
}

/// Nothing of anybody's is sent, and no allowance is spent.
pub async fn test(caller: &Caller, id: &str) -> Result<ModelTest> {
    require_settings(caller)?;
    let model = stored(caller.db(), caller.org(), id).await?;
    let connection = match Connection::to(caller.service(), caller.org(), &model).await {
        Ok(connection) => connection,
        Err(failure) => {
            let answer = ModelCheck::new(false, Some(failure));
            return Ok(ModelTest { ok: false, answer, tool_call: None });
        }
    };
    let answer =
        check(&connection, request("Say hello in one word.", false), fault_of_answer).await;
    let mut tool_call = None;
    if answer.ok && model.tools {
        let request = request("Look up ticket 42 with the get_ticket function.", true);
        tool_call = Some(check(&connection, request, fault_of_call).await);
    }
    connection.keep_habits(caller).await;
    Ok(ModelTest { ok: answer.ok && tool_call.as_ref().is_none_or(|it| it.ok), answer, tool_call })
}

fn request(text: &str, offers_tool: bool) -> Request<'static> {
    let messages = vec![
        json!({"role": "system", "content": "You are a helpful assistant. Be brief."}),
        json!({"role": "user", "content": text}),
    ];
    let number = json!({"type": "integer", "description": "The ticket's number"});
    let parameters =
        json!({"type": "object", "properties": {"number": number}, "required": ["number"]});
    let function =
        json!({"name": FUNCTION, "description": "Looks up a ticket", "parameters": parameters});
    let tool = offers_tool.then(|| json!({"type": "function", "function": function}));
    Request { messages, tools: tool.into_iter().collect(), user: USER }
}

async fn check(
    connection: &Connection,
    request: Request<'_>,
    fault_of: fn(&Completion) -> Option<&'static str>,
) -> ModelCheck {
    match connection.ask(request, None).await {
        Ok(answer) => {
            let fault = fault_of(&answer.completion).map(Failure::lasting);
            ModelCheck::new(answer.was_streamed, fault.map(|it| it.of(Trouble::NoAnswer)))
        }
        Err(failure) => ModelCheck::new(false, Some(failure)),
    }
}

fn fault_of_answer(completion: &Completion) -> Option<&'static str> {
    completion.text.is_empty().then_some(match completion.ending {
        Some(Ending::Length) => "the model reached its length limit before it answered",
        _ => "the model gave no answer",
    })
}

fn fault_of_call(completion: &Completion) -> Option<&'static str> {
    match completion.calls.first() {
        None => Some("the model did not call the tool that it was asked to"),
        Some(call) if call.name == FUNCTION && call.arguments().is_some() => None,
        Some(_) => Some("the model garbled its call of the tool"),
    }
}
