//! One step of a run: a request to the agent's model, and its completion.

use futures_util::FutureExt;
use serde_json::Value;
use viewshed_kernel::Operator;
use viewshed_store::agents::messages::Ending;
use viewshed_store::agents::models::Model;

pub(crate) use super::calls::ToolCall;
use super::connection::{Connection, Step};
use super::meter::Meter;
use crate::chat::drafts::Writing;
use crate::relays::failure::Failure;
use crate::runs::clearance::Clearance;

pub(crate) struct Server {
    connection: Connection,
    operator: Operator,
    clearance: Clearance,
}

/// In OpenAI's shapes.
pub(crate) struct Request<'a> {
    pub messages: Vec<Value>,
    pub tools: Vec<Value>,
    /// The person's pseudonym.
    pub user: &'a str,
}

pub(crate) struct Completion {
    /// Trimmed, and without reasoning. It may be empty.
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    /// `Length` or `Filtered`, if the model did not finish or refused.
    pub ending: Option<Ending>,
}

impl Server {
    pub async fn of(
        operator: &Operator,
        model: &Model,
        clearance: &Clearance,
    ) -> Result<Self, Failure> {
        let connection = Connection::to(operator.service(), operator.org(), model).await?;
        Ok(Self { connection, operator: operator.clone(), clearance: clearance.clone() })
    }

    /// Adds the text to `so_far` as it arrives.
    pub async fn complete(
        &self,
        request: Request<'_>,
        so_far: &Writing,
        meter: &Meter,
    ) -> Result<Completion, Failure> {
        let step = Step { clearance: &self.clearance, so_far, meter };
        let answer = self.connection.ask(request, Some(step)).boxed().await;
        self.connection.keep_habits(&self.operator).await;
        Ok(answer?.completion)
    }
}
