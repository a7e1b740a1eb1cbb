//! Getting a committed event to the streams on every node. Each stream then decides for itself.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use viewshed_core::Id;
use viewshed_kernel::access::{AccessVersion, SharedWriter};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::agents::conversations::Conversation;
use viewshed_store::agents::standing::Standing;
use viewshed_store::signals::{self, Listener};

use super::{Event, Offer, Place};
use crate::Agents;

/// Keeps a signal under PostgreSQL's 8,000 bytes, with ids of the greatest length.
const PEOPLE_PER_SIGNAL: usize = 40;
const RECONNECT_WAIT: Duration = Duration::from_secs(1);

/// A node serves its own streams directly, and knows its own signals by this.
static NODE: LazyLock<Id> = LazyLock::new(|| Id::random("node"));

/// Members of one conversation.
pub(crate) struct Recipients<'a> {
    conversation: &'a Id,
    agent: &'a Id,
    people: Vec<Id>,
}

impl<'a> Recipients<'a> {
    pub fn of(conversation: &'a Conversation) -> Self {
        let Conversation { id, agent, members, .. } = conversation;
        Self { conversation: id, agent, people: members.clone() }
    }

    pub fn members(Standing { delivery, members, .. }: &'a Standing) -> Self {
        Self {
            conversation: &delivery.conversation,
            agent: &delivery.agent,
            people: members.clone(),
        }
    }

    pub fn only(mut self, person: &Id) -> Self {
        self.people.retain(|member| member == person);
        self
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Announcement {
    org: Id,
    place: Place,
    people: Vec<Id>,
    events: Vec<Event>,
}

#[derive(Serialize, Deserialize)]
struct Signal {
    node: Id,
    announcement: Announcement,
}

impl Announcement {
    /// `version` is from before the members were read.
    pub fn new(org: &Id, version: AccessVersion, to: Recipients, events: Vec<Event>) -> Self {
        let place =
            Place { conversation: to.conversation.clone(), agent: to.agent.clone(), version };
        Self { org: org.clone(), place, people: to.people, events }
    }

    /// Tells this node's streams, and a client that waits here.
    pub fn offer(self, service: &Service) {
        let Agents { streams, bells, .. } = service.subject::<Agents>();
        bells.ring(&self.place.conversation, &self.events);
        for event in self.events {
            let offer = Arc::new(Offer { place: Some(self.place.clone()), event });
            for person in &self.people {
                streams.offer(&(self.org.clone(), person.clone()), &offer);
            }
        }
    }

    /// Tells the other nodes, if `writer` commits.
    pub async fn signal(&self, writer: &SharedWriter) -> Result<()> {
        if writer.db().is_sqlite() {
            return Ok(());
        }
        let mut payloads = Vec::new();
        for event in &self.events {
            // A conversation with no member has a client that waits on some node.
            let nobody = self.people.is_empty().then_some(&[][..]);
            for people in self.people.chunks(PEOPLE_PER_SIGNAL).chain(nobody) {
                let (org, place) = (self.org.clone(), self.place.clone());
                let part = Self { org, place, people: people.into(), events: vec![event.clone()] };
                let signal = Signal { node: NODE.clone(), announcement: part };
                payloads.push(serde_json::to_string(&signal).map_err(anyhow::Error::from)?);
            }
        }
        signals::send(writer.db(), payloads).await;
        Ok(())
    }
}

/// Tells every node's streams, if `writer` commits.
pub(crate) async fn announce(
    writer: &SharedWriter,
    to: Recipients<'_>,
    events: impl IntoIterator<Item = Event>,
) -> Result<()> {
    let announcement =
        Announcement::new(writer.org(), writer.access_version(), to, events.into_iter().collect());
    announcement.signal(writer).await?;
    let service = writer.service().clone();
    writer.after_commit(move || announcement.offer(&service));
    Ok(())
}

/// Starts passing other nodes' events to this node's streams.
pub(crate) async fn listen(service: &Service) -> Result<()> {
    if let Some(listener) = Listener::connect(service.store()).await? {
        service.spawn_until_stopped(relay(service.clone(), listener));
    }
    Ok(())
}

async fn relay(service: Service, mut listener: Listener) {
    let agents = service.subject::<Agents>();
    loop {
        while let Some(payload) = listener.next().await {
            let signal = serde_json::from_str::<Signal>(&payload).ok();
            let Some(Signal { announcement, .. }) = signal.filter(|signal| signal.node != *NODE)
            else {
                continue;
            };
            if let [Event::DraftUpdated { draft_id, .. }] = &announcement.events[..] {
                agents.drafts.forget(&announcement.org, draft_id);
            }
            announcement.offer(&service);
        }
        tracing::warn!("the connection for other nodes' events was lost");
        listener = loop {
            tokio::time::sleep(RECONNECT_WAIT).await;
            if let Ok(Some(listener)) = Listener::connect(service.store()).await {
                break listener;
            }
        };
        agents.streams.resync_all();
    }
}
