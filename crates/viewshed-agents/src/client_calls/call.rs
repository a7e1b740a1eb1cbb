//! Following one delivery for a client. Access is checked again before each piece of its answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::AccessVersion;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::deliveries::{Delivery, Status};
use viewshed_store::agents::manifests::Relay;
use viewshed_store::agents::sources::Sources;
use viewshed_store::agents::standing::{self, Standing};
use viewshed_store::agents::usage::ledger;
use viewshed_store::agents::{client_calls, messages};

use super::bells::Bell;
use super::defuse::{defuse, settled};
use super::wording;
use crate::chat::conversations::hold;
use crate::chat::drafts;
use crate::models::meter::tokens_in;
use crate::runs::authority::sees;
use crate::runs::queue;
use crate::{Agents, Ending, Trouble, outlets, saved};

/// How often a quiet call checks that its person and credential still stand.
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// In case another node's event was lost.
const READ_EVERY: Duration = Duration::from_secs(5);
/// A webhook agent is tried for an hour, and may never reply. No client waits that long.
const WEBHOOK_ATTEMPTS: i64 = 3;
const WEBHOOK_SILENCE: Duration = Duration::from_mins(5);
/// A webhook agent that has asked for an action is about to say so.
const REPLY_AFTER_ASKING: Duration = Duration::from_secs(2);

pub enum Piece {
    /// More of the answer. Only a streamed call has these.
    Text(String),
    Last(Finish),
}

pub struct Finish {
    /// The rest of the answer.
    pub text: String,
    pub ending: Option<Ending>,
    pub input_tokens: i64,
    pub output_tokens: i64,
}

pub enum Failure {
    Error(Error),
    Unanswered(Trouble),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// What dropping a call does with its conversation, unless that has been listed.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stop,
    Delete,
    /// For the sweep: its webhook agent may go on calling, or its owner look up why it failed.
    Leave,
}

pub struct Call {
    caller: Caller,
    delivery: Delivery,
    job_kind: &'static str,
    is_played: bool,
    is_streamed: bool,
    sent_bytes: usize,
    bell: Arc<Bell>,
    /// When the delivery was last read.
    read: (AccessVersion, Instant),
    heard_at: Timestamp,
    listed_at: Option<Instant>,
    /// What the client has of the text that is being written.
    shown: String,
    fate: Fate,
}

impl Call {
    pub(super) fn new(
        caller: Caller,
        delivery: Delivery,
        relay: &Relay,
        is_streamed: bool,
        sent_bytes: usize,
    ) -> Self {
        Self {
            bell: caller
                .service()
                .subject::<Agents>()
                .bells
                .hang(&delivery.conversation, is_streamed),
            read: (caller.access_version(), Instant::now()),
            heard_at: delivery.created_at,
            job_kind: queue::kind(relay).name,
            is_played: relay.model().is_some(),
            listed_at: None,
            shown: String::new(),
            fate: Fate::Stop,
            caller,
            delivery,
            is_streamed,
            sent_bytes,
        }
    }

    pub fn agent(&self) -> &Id {
        &self.delivery.agent
    }

    /// Waits for the next piece. After the last, or a failure, the call is good only for dropping.
    pub async fn next(&mut self) -> Result<Piece, Failure> {
        loop {
            tokio::select! {
                () = self.caller.service().stopping().cancelled() => {
                    return Err(Error::Unavailable("the server is stopping".into()).into());
                }
                _ = timeout(CHECK_EVERY, self.bell.rung.notified()) => {}
            }
            if let Some(piece) = self.look().await? {
                return Ok(piece);
            }
        }
    }

    async fn look(&mut self) -> Result<Option<Piece>, Failure> {
        let caller = self.caller.clone();
        caller.refresh().await?;
        if !sees(&caller.index(), caller.person(), self.agent()) {
            return Err(Error::NotFound.into());
        }
        let version = caller.access_version();
        let is_due = self.bell.has_moved()
            || self.read.0 != version
            || self.read.1.elapsed() > READ_EVERY
            || self.listed_at.is_some();
        // The text first: a standing that is read after it has all of its sources.
        let (mut draft, mut checked) = (None, None);
        if self.is_streamed {
            (draft, checked) = drafts::peek(&caller, &self.delivery.draft).await?.unzip();
        }
        let standing = match checked.flatten() {
            Some(standing) if !is_due => standing,
            None if !is_due && draft.is_none() => return Ok(None),
            _ => {
                self.read = (version, Instant::now());
                let found = standing::get(caller.db(), caller.org(), &self.delivery.id).await?;
                found.ok_or(Failure::Unanswered(Trouble::AccessChanged))?.into()
            }
        };

        let Standing { delivery, is_unlisted, .. } = &*standing;
        let may_be_sent = may_be_sent(&caller, &delivery.sources).await?;
        if !is_unlisted {
            let since = self.listed_at.get_or_insert_with(Instant::now).elapsed();
            let is_awaited = !self.is_played && delivery.status != Status::Answered;
            if is_awaited && since < REPLY_AFTER_ASKING {
                return Ok(None);
            }
            return self.finish(true).await.map(Some);
        }
        let trouble = delivery.trouble.map(|trouble| trouble.0);
        match delivery.status {
            _ if !may_be_sent => return Err(Failure::Unanswered(Trouble::AccessChanged)),
            Status::Answered => return self.finish(false).await.map(Some),
            Status::Cancelled => return Err(Failure::Unanswered(Trouble::AccessChanged)),
            Status::Failed => {
                self.fate = Fate::Leave;
                return Err(Failure::Unanswered(trouble.unwrap_or(Trouble::NoAnswer)));
            }
            Status::Queued | Status::Delivered => {}
        }

        // A played agent's drafts are shaped where it is played, which knows what it was given.
        let draft =
            draft.map(|it| if self.is_played { it } else { defuse(settled(&it), None).into() });
        let more = draft.and_then(|draft| self.continuation(draft.trim_end(), false));
        if more.is_some() || delivery.calls != self.delivery.calls {
            (self.heard_at, self.delivery.calls) = (Timestamp::now(), delivery.calls);
        }
        let is_refusing =
            delivery.status == Status::Queued && delivery.attempts >= WEBHOOK_ATTEMPTS;
        let is_silent = Timestamp::now().since(self.heard_at) > WEBHOOK_SILENCE;
        let cause = trouble.filter(|_| is_refusing).or(is_silent.then_some(Trouble::Stalled));
        match cause.filter(|_| !self.is_played) {
            Some(trouble) if self.give_up().await? => Err(Failure::Unanswered(trouble)),
            _ => Ok(more.map(Piece::Text)),
        }
    }

    /// What turns the client's text into one that ends with `text`. Nothing can be taken back, so
    /// a text that starts anew, as after a tool call, follows as a paragraph of its own.
    fn continuation(&mut self, text: &str, is_whole: bool) -> Option<String> {
        let more = match text.strip_prefix(&self.shown) {
            Some(more) => more.to_owned(),
            None if text.is_empty() || !is_whole && self.shown.starts_with(text) => return None,
            None => format!("\n\n{text}"),
        };
        text.clone_into(&mut self.shown);
        Some(more).filter(|more| !more.is_empty())
    }

    /// False if the delivery has ended, or has been listed, meanwhile.
    async fn give_up(&mut self) -> Result<bool> {
        let writer = hold(&self.caller, &self.delivery.conversation).await?;
        let found = standing::get(writer.db(), writer.org(), &self.delivery.id).await?;
        let is_open =
            |it: &Standing| matches!(it.delivery.status, Status::Queued | Status::Delivered);
        let Some(standing) = found.filter(|it| it.is_unlisted && is_open(it)) else {
            return Ok(false);
        };
        // One that only failed would still be good for calls.
        let is_refused = standing.delivery.status == Status::Queued;
        let status = if is_refused { Status::Failed } else { Status::Cancelled };
        queue::finish(&writer, &standing, status).await?;
        writer.commit().await?;
        self.fate = Fate::Leave;
        Ok(true)
    }

    async fn finish(&mut self, is_listed: bool) -> Result<Piece, Failure> {
        let caller = self.caller.clone();
        let (db, org, id) = (caller.db(), caller.org(), &self.delivery.id.clone());
        let mut reply = messages::reply_to(db, org, id).await?;
        if let Some(found) = &reply
            && !may_be_sent(&caller, &found.sources).await?
        {
            reply = None;
        }
        if reply.is_none() && !is_listed {
            return Err(Failure::Unanswered(Trouble::AccessChanged));
        }
        let words = reply.as_ref().map(wording::of_reply).unwrap_or_default();
        let mut text = self.continuation(&words, true).unwrap_or_default();
        let listed = is_listed.then_some(&self.delivery.conversation);
        let mut is_first = self.shown.is_empty();
        for note in wording::notes(caller.service(), reply.as_ref(), listed) {
            text.extend([if std::mem::take(&mut is_first) { "" } else { "\n\n" }, &note]);
        }

        let (input_tokens, output_tokens) = if self.is_played {
            self.fate = Fate::Delete;
            ledger::tokens_of(db, org, id).await?
        } else {
            self.fate = Fate::Leave;
            (tokens_in(self.sent_bytes), tokens_in(words.len()))
        };
        let ending = reply.and_then(|reply| reply.ending).map(|ending| ending.0);
        Ok(Piece::Last(Finish { text, ending, input_tokens, output_tokens }))
    }
}

/// Whether the person can read all of `sources` now, and their own client may have them.
async fn may_be_sent(caller: &Caller, sources: &Sources) -> Result<bool> {
    Ok(saved::may_read(&outlets::for_client(caller.clone()).await?, sources))
}

impl Drop for Call {
    /// It asks for no access, since a call whose token has ended must be stopped too.
    fn drop(&mut self) {
        let (service, org) = (self.caller.service().clone(), self.caller.org().clone());
        let Delivery { conversation, id, .. } = self.delivery.clone();
        service.subject::<Agents>().bells.take_down(&conversation);
        match self.fate {
            Fate::Leave => return,
            Fate::Delete => return super::clearing::delete_soon(service, org, conversation),
            Fate::Stop => {}
        }
        let job_kind = self.job_kind;
        tokio::spawn(async move {
            match client_calls::discard(service.store(), &org, &conversation, (job_kind, &id)).await
            {
                Ok(true) => drafts::interrupt_in(&service, &org, &id),
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "a client's call was left for the sweep"),
            }
        });
    }
}
