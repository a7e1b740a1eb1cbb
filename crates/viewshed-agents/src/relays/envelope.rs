//! All that an agent is told in a delivery, built by naming each field.

use serde::Serialize;
use serde_json::value::RawValue;
use viewshed_core::{Id, Index, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::messages;
use viewshed_store::agents::messages::Message;
use viewshed_store::agents::sources::Sources;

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
    Action { id: Id, app: Id, tool: String, state: State, result: Option<Box<RawValue>> },
}

#[derive(Clone, Serialize)]
pub(crate) struct Turn {
    pub role: &'static str,
    pub text: String,
}

/// The rows that an envelope is made from.
pub(crate) struct Material {
    /// Newest first, with the delivery's own message if it has one.
    messages: Vec<Message>,
    action: Option<Approval>,
}

impl Material {
    pub async fn gather(writer: &SharedWriter, delivery: &Delivery) -> Result<Self> {
        let (db, org, mut action) = (writer.db(), writer.org(), None);
        if let Some(approval) = &delivery.approval {
            action = Some(approvals::get(db, org, approval).await?.ok_or(Error::NotFound)?);
        }
        let wanted = HISTORY_MESSAGES + usize::from(action.is_none());
        Ok(Self { messages: messages::up_to(db, org, delivery, wanted).await?, action })
    }
}

impl Envelope {
    /// Also adds the sources of the history to the delivery.
    pub async fn pack(
        writer: &SharedWriter,
        authority: &mut Authority,
        material: Material,
    ) -> Result<Self> {
        let (envelope, sources) = Self::make(&writer.index(), authority, material)?;
        authority
            .add_sources(writer, sources.into_iter().map(|source| (source, None)).collect())
            .await?;
        Ok(envelope)
    }

    fn make(index: &Index, authority: &Authority, material: Material) -> Result<(Self, Sources)> {
        let (delivery, key) = (authority.delivery(), &authority.standing.pseudonym_key);
        let (mut earlier, mut sources) = (material.messages.into_iter(), Sources::new());
        let subject = match material.action {
            None => {
                let own = earlier.next().filter(|message| message.id == delivery.message);
                Subject::Message { text: own.ok_or(Error::NotFound)?.text }
            }
            Some(Approval { id, app, tool, state, result, .. }) => {
                let result =
                    result.filter(|_| reads_all(index, &delivery.person, &delivery.sources));
                let result =
                    result.map(RawValue::from_string).transpose().map_err(anyhow::Error::from)?;
                Subject::Action { id, app, tool, state, result }
            }
        };

        let (mut history, mut room) = (Vec::new(), MAX_TEXT);
        for message in earlier {
            let is_reply = message.author.is_none();
            if is_reply && !reads_all(index, &delivery.person, &message.sources) {
                continue;
            }
            let Some(left) = room.checked_sub(message.text.chars().count()) else { break };
            room = left;
            sources.extend(message.sources);
            history.push(Turn {
                role: if is_reply { "assistant" } else { "user" },
                text: message.text,
            });
        }
        history.reverse();

        let person = index.person(&delivery.person).ok_or(Error::NotFound)?;
        let envelope = Self {
            delivery_id: delivery.id.clone(),
            thread: alias(key, "thr", &[&delivery.conversation])?,
            expires_at: delivery.expires_at,
            user: User {
                id: alias(key, "usr", &[&person.id])?,
                locale: person.locale_or_default().into(),
                timezone: person.timezone_or_default().into(),
            },
            scopes: authority.scopes.clone(),
            subject,
            history,
        };
        Ok((envelope, sources))
    }
}
