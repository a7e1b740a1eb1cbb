//! Asking in a conversation and following the answer, as the portal does.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use tokio::sync::watch;

use super::{QUESTION, Room};
use crate::served::model::answer_to;

const ANSWER_LIMIT: Duration = Duration::from_secs(300);

/// One person in a new conversation, following their events.
pub struct Seat {
    pub person: usize,
    pub messages: String,
    events: BoxStream<'static, Result<Sse>>,
}

pub struct Answered {
    /// From posting the message to having fetched the reply.
    pub took: Duration,
    pub drafts: u32,
}

/// What a person's events last told them to read.
#[derive(Clone)]
enum Due {
    Nothing,
    Draft(String),
    Reply(String),
}

impl Room<'_> {
    pub async fn seat(&self, person: usize) -> Result<Seat> {
        self.seat_at(person, self.converse(person, &self.agent_of(person)).await?).await
    }

    pub async fn seat_at(&self, person: usize, messages: String) -> Result<Seat> {
        let request = self.server.request(self.caller(person), Method::GET, "/v1/events");
        let bytes = request.send().await?.error_for_status()?.bytes_stream();
        let mut events = SseStream::from_bytes_stream(bytes).err_into().boxed();
        ensure!(events.try_next().await?.is_some(), "a stream did not start");
        Ok(Seat { person, messages, events })
    }

    pub fn question(&self, person: usize) -> String {
        format!("{} asks: {QUESTION}", self.people[person])
    }

    /// Returns the message's id.
    pub async fn put_question(&self, seat: &Seat) -> Result<String> {
        let message = json!({"text": self.question(seat.person)});
        self.server.create(self.caller(seat.person), &seat.messages, &message).await
    }

    /// Fails unless the reply is whole, is this person's, and cites the handbook.
    pub async fn check_reply(&self, person: usize, id: &str) -> Result<()> {
        let reply = self.server.get(self.caller(person), &format!("/v1/messages/{id}")).await?;
        ensure!(
            reply["text"] == answer_to(&self.question(person)),
            "a reply is not whole: {reply}"
        );
        ensure!(reply["citations"][0].is_object(), "a reply cites nothing: {reply}");
        Ok(())
    }

    pub async fn ask(&self, seat: &mut Seat) -> Result<Answered> {
        let caller = self.caller(seat.person);
        let (person, start) = (seat.person, Instant::now());
        let asked = self.put_question(seat).await?;
        let (tell, told) = watch::channel(Due::Nothing);
        let both = async { tokio::try_join!(seat.listen(&asked, &tell), self.read(person, told)) };
        let Ok(outcome) = tokio::time::timeout(ANSWER_LIMIT, both).await else {
            let message = self.server.get(caller, &format!("/v1/messages/{asked}")).await?;
            bail!("no reply came to {message}");
        };
        let ((), drafts) = outcome?;
        Ok(Answered { took: start.elapsed(), drafts })
    }

    /// As in the portal, one read at a time: events that come meanwhile lead to one more.
    /// Returns how many drafts came before the reply.
    async fn read(&self, person: usize, mut told: watch::Receiver<Due>) -> Result<u32> {
        #[derive(Deserialize)]
        struct Draft {
            text: String,
        }
        let (caller, expected) = (self.caller(person), answer_to(&self.question(person)));
        let mut drafts = 0;
        loop {
            told.changed().await?;
            let due = told.borrow_and_update().clone();
            match due {
                Due::Nothing => {}
                Due::Draft(id) => {
                    let path = format!("/v1/drafts/{id}");
                    let answer = self.server.request(caller, Method::GET, &path).send().await?;
                    // A draft goes when its reply comes.
                    if answer.status() != StatusCode::NOT_FOUND {
                        let Draft { text } = answer.error_for_status()?.json().await?;
                        ensure!(expected.starts_with(&text), "a draft is wrong: {text}");
                        drafts += 1;
                    }
                }
                Due::Reply(id) => {
                    self.check_reply(person, &id).await?;
                    return Ok(drafts);
                }
            }
        }
    }
}

impl Seat {
    /// An id that the next such event holds.
    pub async fn until(&mut self, name: &str, field: &str) -> Result<String> {
        loop {
            let next = tokio::time::timeout(ANSWER_LIMIT, self.events.try_next()).await;
            let next = next.with_context(|| format!("no {name} came"))??;
            let event = next.context("an event stream closed")?;
            if event.event.as_deref() == Some(name) {
                let data: Value = serde_json::from_str(&event.data.unwrap_or_default())?;
                return Ok(data[field].as_str().context("an event lacks its id")?.into());
            }
        }
    }

    /// Ends with the first message after the one that was `asked`.
    async fn listen(&mut self, asked: &str, tell: &watch::Sender<Due>) -> Result<()> {
        #[derive(Deserialize)]
        struct About {
            #[serde(alias = "draft_id", alias = "message_id")]
            id: String,
        }
        loop {
            let event = self.events.try_next().await?.context("an event stream closed")?;
            let about = || serde_json::from_str::<About>(event.data.as_deref().unwrap_or_default());
            match event.event.as_deref() {
                Some("draft.updated") => tell.send(Due::Draft(about()?.id))?,
                Some("message.created") if about()?.id != asked => {
                    return Ok(tell.send(Due::Reply(about()?.id))?);
                }
                _ => {}
            }
        }
    }
}
