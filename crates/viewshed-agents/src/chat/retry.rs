//! Asking a conversation's last question again, in its place.

use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::Db;
use viewshed_store::agents::deliveries::Status;
use viewshed_store::agents::messages::Message as Row;
use viewshed_store::agents::{retries, standing};

use super::conversations::hold;
use super::drafts;
use super::events::{self, Event, Recipients};
use super::messages::{Message, find};
use super::sending::{Question, addressed, ask, check_question, title_of};
use super::stop::cancel_actions;
use crate::runs::queue;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    /// Left out, the text stays. The attachments always do.
    pub text: Option<String>,
}

/// A refusal, such as for a spent allowance, leaves the old question and its answer.
pub async fn retry(caller: &Caller, id: &str, retry: Retry) -> Result<Message> {
    retry.text.as_deref().map_or(Ok(()), |text| check_question(text, 1))?;
    let id = id_or_missing(id)?;
    let conversation = own_question(caller, caller.db(), &id).await?.conversation;
    let writer = hold(caller, &conversation).await?;
    let (db, org) = (writer.db(), writer.org());
    let old = own_question(caller, db, &id).await?;
    if !retries::is_last_question(db, org, &old).await? {
        let detail = "only a conversation's last question can be asked again";
        return Err(Refusal::conflict("not_last_question", detail).into());
    }
    let attachments = old.attachments.clone().map(|it| it.0).unwrap_or_default();
    let text = retry.text.unwrap_or_else(|| old.text.clone());
    check_question(&text, attachments.len())?;

    let removed = withdraw(&writer, &old).await?;
    let (mut to, model) = addressed(&writer, caller, &conversation).await?;
    if old.position == 1 && to.conversation.title == title_of(&old.text, &attachments) {
        to.conversation.title.clear();
    }
    let event =
        |message_id| Event::MessageRemoved { conversation_id: conversation.clone(), message_id };
    let removals: Vec<_> = removed.into_iter().map(event).collect();
    events::announce(&writer, Recipients::of(&to.conversation), removals).await?;
    let question = Question { text, attachments, idempotency_key: None, replaces: Some(&id) };
    ask(writer, caller, (to, model), question).await
}

async fn own_question(caller: &Caller, db: &Db, id: &Id) -> Result<Row> {
    match find(caller, db, id).await {
        Ok(row) if row.author.as_ref() == Some(caller.person()) => return Ok(row),
        Ok(_) => {
            return Err(Refusal::forbidden("only whoever sent a message can ask it again").into());
        }
        Err(Error::NotFound) => {}
        Err(error) => return Err(error),
    }
    let successor = retries::successor(db, caller.org(), id).await?.ok_or(Error::NotFound)?;
    find(caller, db, &successor).await?;
    Err(Refusal::conflict("already_retried", "this question has already been asked again").into())
}

/// Ends all that the question led to. Its deliveries and approvals stay, as the record of what
/// the agent was given and did. Returns the messages that are gone.
async fn withdraw(writer: &SharedWriter, question: &Row) -> Result<Vec<Id>> {
    let (db, org) = (writer.db(), writer.org());
    let deliveries = retries::deliveries(db, org, question).await?;
    for id in &deliveries {
        cancel_actions(writer, id).await?;
        let found = standing::get(db, org, id).await?;
        let is_good = |status| !matches!(status, Status::Failed | Status::Cancelled);
        let Some(standing) = found.filter(|it| is_good(it.delivery.status)) else { continue };
        queue::finish(writer, &standing, Status::Cancelled).await?;
        let operator = writer.operator().clone();
        writer.after_commit(move || drafts::interrupt(&operator, &standing.delivery.id));
    }
    Ok(retries::remove(db, org, question, &deliveries).await?)
}
