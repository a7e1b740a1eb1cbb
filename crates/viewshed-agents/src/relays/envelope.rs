//! All that a webhook agent is told in a delivery, built by naming each field.

use itertools::Itertools;
use serde::Serialize;
use serde_json::value::RawValue;
use viewshed_core::{Id, Index, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::attachments::Attached;
use viewshed_store::agents::sources::{Source, Sources};

use crate::runs::authority::Authority;
use crate::runs::calls::attached;
use crate::runs::history::History;
use crate::setup::keys::alias;
use crate::{MAX_TEXT, Scopes};

const HISTORY_MESSAGES: usize = 20;

#[derive(Serialize)]
pub(crate) struct Envelope {
    delivery_id: Id,
    thread: String,
    expires_at: Option<Timestamp>,
    user: User,
    scopes: Scopes,
    #[serde(flatten)]
    pub subject: Subject,
    history: Vec<Turn>,
}

#[derive(Serialize)]
struct User {
    /// A pseudonym.
    id: String,
    locale: String,
    timezone: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Subject {
    Message {
        text: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<File>,
    },
    Action {
        id: Id,
        app: Id,
        tool: String,
        state: State,
        result: Option<Box<RawValue>>,
    },
}

/// An attachment. The agent can also read it by its name, a part at a time.
#[derive(Serialize)]
pub(crate) struct File {
    name: String,
    /// Null if it is too long, or an image.
    text: Option<String>,
}

#[derive(Serialize)]
struct Turn {
    role: &'static str,
    text: String,
}

async fn files(
    writer: &SharedWriter,
    authority: &Authority,
    own: &[Attached],
) -> Result<Vec<File>> {
    let (operator, mut files, mut room) = (writer.operator(), Vec::new(), MAX_TEXT);
    for row in attached::all(operator, writer.db(), authority).await? {
        if own.iter().any(|it| it.id == row.id) {
            let part = attached::part_of(operator, writer.db(), row, 0, room).await?;
            let text = part.passages.iter().map(|it| &it.text).join("\n\n");
            let is_whole = part.next.is_none() && (1..=room).contains(&text.len());
            room -= if is_whole { text.len() } else { 0 };
            files.push(File { name: part.name, text: is_whole.then_some(text) });
        }
    }
    Ok(files)
}

impl Envelope {
    /// Also adds the sources of the history to the delivery.
    pub async fn pack(writer: &SharedWriter, authority: &mut Authority) -> Result<Self> {
        let (db, org, mut action) = (writer.db(), writer.org(), None);
        if let Some(approval) = &authority.delivery().approval {
            action = Some(approvals::get(db, org, approval).await?.ok_or(Error::NotFound)?);
        }
        let history = History::read(db, org, authority.delivery()).await?;
        let (mut envelope, mut sources) = Self::make(&writer.index(), authority, &history, action)?;
        if let Subject::Message { attachments, .. } = &mut envelope.subject {
            *attachments = files(writer, authority, history.own.attached()).await?;
            sources.extend((!attachments.is_empty()).then_some(Source::Attachment));
        }
        let sources = sources.into_iter().map(|source| (source, None)).collect();
        authority.add_sources(writer, sources).await.map(|()| envelope)
    }

    fn make(
        index: &Index,
        authority: &Authority,
        all: &History,
        action: Option<Approval>,
    ) -> Result<(Self, Sources)> {
        let (delivery, key) = (authority.delivery(), &authority.standing.pseudonym_key);
        let subject = match action {
            None => Subject::Message {
                text: all.own.question.clone().ok_or(Error::NotFound)?,
                attachments: Vec::new(),
            },
            Some(Approval { id, app, tool, state, result, .. }) => {
                let result = result.filter(|_| authority.may_send_all(index, &delivery.sources));
                let result =
                    result.map(RawValue::from_string).transpose().map_err(anyhow::Error::from)?;
                Subject::Action { id, app, tool, state, result }
            }
        };

        let (mut history, mut sources, mut room) = (Vec::new(), Sources::new(), MAX_TEXT);
        let turns = all.sendable(index, authority).0.into_iter().flat_map(|earlier| {
            let reply = earlier.reply.map(|text| ("assistant", text, earlier.sources));
            reply.into_iter().chain(earlier.question.map(|text| ("user", text, None)))
        });
        for (role, text, drawn_on) in turns.take(HISTORY_MESSAGES) {
            let Some(left) = room.checked_sub(text.chars().count()) else { break };
            room = left;
            sources.extend(drawn_on.into_iter().flatten().cloned());
            history.push(Turn { role, text: text.into() });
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
