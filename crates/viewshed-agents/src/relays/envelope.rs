//! All that an agent is told in a delivery, built by naming each field.

use serde::Serialize;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::Writer;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::approvals::{self, State};
use viewshed_store::agents::messages;

use crate::runs::authority::{Authority, reads_all};
use crate::setup::keys::alias;
use crate::{MAX_TEXT, Scopes};

const HISTORY_MESSAGES: usize = 20;

#[derive(Serialize)]
pub(crate) struct Envelope {
    pub delivery_id: Id,
    thread: String,
    expires_at: Option<Timestamp>,
    pub user: User,
    pub scopes: Scopes,
    #[serde(flatten)]
    pub subject: Subject,
    pub history: Vec<Turn>,
}

#[derive(Serialize)]
pub(crate) struct User {
    /// A pseudonym.
    pub id: String,
    locale: String,
    pub timezone: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Subject {
    Message { text: String },
    Action { id: Id, app: Id, tool: String, state: State, result: Option<serde_json::Value> },
}

#[derive(Clone, Serialize)]
pub(crate) struct Turn {
    pub role: &'static str,
    pub text: String,
}

impl Envelope {
    /// Also adds the sources of the history to the delivery, which the caller then saves.
    pub async fn pack(writer: &Writer, authority: &mut Authority) -> Result<Self> {
        let Authority { delivery, agent, scopes } = authority;
        let (db, org) = (writer.db(), writer.org());
        let subject = match &delivery.approval {
            None => {
                let message = messages::get(db, org, &delivery.message).await?;
                Subject::Message { text: message.ok_or(Error::NotFound)?.text }
            }
            Some(approval) => {
                let row = approvals::get(db, org, approval).await?.ok_or(Error::NotFound)?;
                let still_theirs = reads_all(&writer.index(), &delivery.person, &delivery.sources);
                let result = row.result.filter(|_| still_theirs).map(|result| result.0);
                Subject::Action {
                    id: row.id,
                    app: row.app,
                    tool: row.tool,
                    state: row.state,
                    result,
                }
            }
        };

        let earlier = messages::before(db, org, delivery, HISTORY_MESSAGES).await?;
        let index = writer.index();
        let (mut history, mut room) = (Vec::new(), MAX_TEXT);
        for message in earlier {
            let is_reply = message.author.is_none();
            if is_reply && !reads_all(&index, &delivery.person, &message.sources) {
                continue;
            }
            let Some(left) = room.checked_sub(message.text.chars().count()) else { break };
            room = left;
            if is_reply {
                delivery.sources.extend(message.sources);
            }
            history.push(Turn {
                role: if is_reply { "assistant" } else { "user" },
                text: message.text,
            });
        }
        history.reverse();

        let person = index.person(&delivery.person).ok_or(Error::NotFound)?;
        Ok(Self {
            delivery_id: delivery.id.clone(),
            thread: alias(agent, "thr", &[&delivery.conversation])?,
            expires_at: delivery.expires_at,
            user: User {
                id: alias(agent, "usr", &[&person.id])?,
                locale: person.locale_or_default().into(),
                timezone: person.timezone_or_default().into(),
            },
            scopes: scopes.clone(),
            subject,
            history,
        })
    }
}
