//! How each question in a conversation stands.

use std::time::Duration;

use viewshed_agents::chat::messages::Message;
use viewshed_agents::chat::steps::StepState;
use viewshed_agents::{DeliveryStatus, Ending};
use viewshed_core::Timestamp;

use super::Thread;
use crate::format::word;

/// A webhook agent owes no reply, so it is not shown as writing for longer than this.
const PATIENCE: Duration = Duration::from_mins(1);
/// As `SLOW_MS` in js/chat/waiting.js, which times a wait on a page that is open.
const SLOW: Duration = Duration::from_secs(10);

/// A question that will get no answer.
pub(super) struct Failure {
    pub status: &'static str,
    pub cause: String,
    pub way_on: Option<String>,
}

impl Thread<'_> {
    /// The small print under a message, as an icon and a sentence.
    pub(super) fn receipt(&self, message: &Message) -> Option<(&'static str, String)> {
        let (symbol, key) = match (status(message)?, &message.trouble) {
            (DeliveryStatus::Queued, Some(trouble)) => {
                let (cause, next) = (self.page.of("trouble", word(trouble)), "trouble-retrying");
                return Some(("warning", format!("{cause} {}", self.page.t(next))));
            }
            _ if self.is_played || !self.drafts.is_empty() || self.has_approval(message) => {
                return None;
            }
            (DeliveryStatus::Queued, _) if age(message) < PATIENCE => {
                ("clock", "chat-status-queued")
            }
            (DeliveryStatus::Queued, _) => ("clock", "chat-status-waiting"),
            (DeliveryStatus::Delivered, _) => ("check", "chat-status-delivered"),
            _ => return None,
        };
        Some((symbol, self.page.t(key).to_string()))
    }

    pub(super) fn failure(&self, message: &Message) -> Option<Failure> {
        let is_end = matches!(status(message)?, DeliveryStatus::Failed | DeliveryStatus::Cancelled);
        if !is_end || message.ending == Some(Ending::Stopped) {
            return None;
        }
        let (status, trouble) = (status(message)?.as_str(), message.trouble.as_ref().map(word));
        let say = |family| Some(self.page.of(family, trouble.as_ref()?).to_string());
        let cause =
            say("trouble").unwrap_or_else(|| self.page.of("chat-ended", status).to_string());
        Some(Failure { status, cause, way_on: say("trouble-next") })
    }

    /// The questions that the agent is at work on, or has yet to come to, oldest first.
    fn underway(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|message| match status(message) {
            _ if self.later.is_some() => false,
            Some(DeliveryStatus::Queued) => true,
            Some(DeliveryStatus::Delivered) if self.is_played => {
                let has = |state| message.steps.iter().any(|step| step.state == state);
                has(StepState::Running) && !has(StepState::Waiting)
            }
            Some(DeliveryStatus::Delivered) => {
                let is_fresh = age(message) < PATIENCE && !self.has_approval(message);
                self.is_last(message) && (is_fresh || !self.drafts.is_empty())
            }
            _ => false,
        })
    }

    /// Whether nothing is being written because a run waits for its person.
    pub(super) fn is_paused(&self) -> bool {
        self.is_played && self.underway().next().is_none()
    }

    /// The question for which the agent has yet to show any words.
    pub(super) fn awaited(&self) -> Option<&Message> {
        let is_expected = |message: &&Message| {
            message.trouble.is_none() && (self.is_played || age(message) < PATIENCE)
        };
        self.underway().next().filter(|_| self.drafts.is_empty()).filter(is_expected)
    }

    /// The time that a person took over an approval is not the agent's.
    pub(super) fn is_slow(&self, message: &Message) -> bool {
        age(message) >= SLOW && !self.has_approval(message)
    }

    pub(super) fn stoppable(&self) -> Option<&Message> {
        self.underway().find(|message| self.is_own(message))
    }

    fn has_approval(&self, message: &Message) -> bool {
        self.approvals.iter().any(|approval| approval.message_id == message.id)
    }
}

fn status(message: &Message) -> Option<DeliveryStatus> {
    message.delivery.as_ref().map(|delivery| delivery.status)
}

fn age(message: &Message) -> Duration {
    Timestamp::now().since(message.created_at)
}
