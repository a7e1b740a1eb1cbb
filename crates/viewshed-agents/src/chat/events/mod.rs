//! A person's live events. They hold ids only: the client then reads each thing as itself.

mod announce;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use announce::{Announcement, Recipients, announce, listen};
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, Interval, MissedTickBehavior};
use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::AccessVersion;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};

use crate::Agents;
use crate::chat::conversations::readable;
use crate::runs::authority::sees;
use crate::setup::manifest::BINDABLE;

/// How often a quiet stream checks that its person and credential still stand.
const CHECK_EVERY: Duration = Duration::from_millis(750);
/// A client with this many events unread is dropped.
const BACKLOG: usize = 1_024;
/// Past this many on one node, a person's oldest stream is closed.
const STREAMS_PER_PERSON: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Events may have been missed, or what the person can see has changed: read everything again.
    Resync,
    MessageCreated {
        conversation_id: Id,
        message_id: Id,
    },
    MessageRemoved {
        conversation_id: Id,
        message_id: Id,
    },
    DeliveryUpdated {
        conversation_id: Id,
        message_id: Id,
    },
    DraftUpdated {
        conversation_id: Id,
        draft_id: Id,
    },
    ApprovalRequested {
        approval_id: Id,
    },
    ApprovalResolved {
        approval_id: Id,
    },
}

impl Event {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Resync => "resync",
            Self::MessageCreated { .. } => "message.created",
            Self::MessageRemoved { .. } => "message.removed",
            Self::DeliveryUpdated { .. } => "delivery.updated",
            Self::DraftUpdated { .. } => "draft.updated",
            Self::ApprovalRequested { .. } => "approval.requested",
            Self::ApprovalResolved { .. } => "approval.resolved",
        }
    }

    pub fn data(&self) -> serde_json::Value {
        match self {
            Self::Resync => json!({}),
            Self::MessageCreated { conversation_id, message_id }
            | Self::MessageRemoved { conversation_id, message_id }
            | Self::DeliveryUpdated { conversation_id, message_id } => {
                json!({"conversation_id": conversation_id, "message_id": message_id})
            }
            Self::DraftUpdated { conversation_id, draft_id } => {
                json!({"conversation_id": conversation_id, "draft_id": draft_id})
            }
            Self::ApprovalRequested { approval_id } | Self::ApprovalResolved { approval_id } => {
                json!({"approval_id": approval_id})
            }
        }
    }
}

struct Offer {
    place: Option<Place>,
    event: Event,
}

/// The conversation that an event's recipient must be able to read. They were in it at `version`.
#[derive(Clone, Serialize, Deserialize)]
struct Place {
    conversation: Id,
    agent: Id,
    version: AccessVersion,
}

fn resync() -> Arc<Offer> {
    Arc::new(Offer { place: None, event: Event::Resync })
}

/// An organisation and a person.
type Holder = (Id, Id);

/// The streams that are open on this node.
#[derive(Default)]
pub(crate) struct Streams(Mutex<HashMap<Holder, VecDeque<mpsc::Sender<Arc<Offer>>>>>);

impl Streams {
    fn offer(&self, holder: &Holder, offer: &Arc<Offer>) {
        if let Some(senders) = self.0.lock().get_mut(holder) {
            senders.retain(|sender| sender.try_send(offer.clone()).is_ok());
        }
    }

    fn resync_all(&self) {
        for senders in self.0.lock().values_mut() {
            senders.retain(|sender| sender.try_send(resync()).is_ok());
        }
    }
}

/// One person's events, from `resync` until their credential ends or the node stops.
pub struct Stream {
    caller: Caller,
    offers: mpsc::Receiver<Arc<Offer>>,
    sender: mpsc::WeakSender<Arc<Offer>>,
    checks: Interval,
    sight: Sight,
}

/// Which agents and sources a person could see, and when.
struct Sight {
    version: AccessVersion,
    digests: Vec<u64>,
    taken_at: Instant,
}

impl Sight {
    fn of(caller: &Caller) -> Self {
        let (version, index) = (caller.access_version(), caller.index());
        let kinds = BINDABLE.into_iter().chain([ResourceType::Agent]);
        let digests = kinds.map(|kind| index.visible(caller.person(), Some(kind)).digest());
        Self { version, digests: digests.collect(), taken_at: Instant::now() }
    }

    /// Looks again now and then. A change to what they cannot see makes no difference.
    fn has_changed(&mut self, caller: &Caller) -> bool {
        if self.version == caller.access_version() || self.taken_at.elapsed() < CHECK_EVERY {
            return false;
        }
        std::mem::replace(self, Self::of(caller)).digests != self.digests
    }
}

pub fn subscribe(caller: Caller) -> Stream {
    let (sender, offers) = mpsc::channel(BACKLOG);
    // A new channel has room.
    let _ = sender.try_send(resync());
    let mut streams = caller.service().subject::<Agents>().streams.0.lock();
    let own = streams.entry((caller.org().clone(), caller.person().clone())).or_default();
    let weak = sender.downgrade();
    own.push_front(sender);
    own.truncate(STREAMS_PER_PERSON);
    drop(streams);
    let mut checks = tokio::time::interval(CHECK_EVERY);
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    Stream { sight: Sight::of(&caller), caller, offers, sender: weak, checks }
}

impl Stream {
    /// The next event that the person may have now, or none when the stream must close.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            let offer = tokio::select! {
                () = self.caller.service().stopping().cancelled() => return None,
                offer = self.offers.recv() => Some(offer.filter(|_| !self.offers.is_closed())?),
                _ = self.checks.tick() => None,
            };
            self.checks.reset();
            self.caller.refresh().await.ok()?;
            if self.sight.has_changed(&self.caller) {
                self.sender.upgrade()?.try_send(resync()).ok()?;
            }
            let Some(offer) = offer else { continue };
            if self.admits(offer.place.as_ref()).await.ok()? {
                return Some(offer.event.clone());
            }
        }
    }

    async fn admits(&self, place: Option<&Place>) -> Result<bool> {
        let (Some(place), caller) = (place, &self.caller) else { return Ok(true) };
        if place.version == caller.access_version() {
            return Ok(sees(&caller.index(), caller.person(), &place.agent));
        }
        match readable(caller, caller.db(), &place.conversation).await {
            Err(Error::NotFound) => Ok(false),
            found => found.map(|_| true),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.offers.close();
        let holder = (self.caller.org().clone(), self.caller.person().clone());
        let mut streams = self.caller.service().subject::<Agents>().streams.0.lock();
        let Some(own) = streams.get_mut(&holder) else { return };
        own.retain(|sender| !sender.is_closed());
        if own.is_empty() {
            streams.remove(&holder);
        }
    }
}
