//! Getting a committed event to the streams on every node. Each stream then decides for itself.

use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use viewshed_core::Id;
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::Transaction;
use viewshed_store::agents::conversations;
use viewshed_store::signals::{self, Listener};

use crate::Agents;
use crate::chat::events::Event;

/// Keeps a signal under PostgreSQL's 8,000 bytes, with ids of the greatest length.
const PEOPLE_PER_SIGNAL: usize = 40;
const RECONNECT_WAIT: Duration = Duration::from_secs(1);

/// A node serves its own streams directly, and knows its own signals by this.
static NODE: LazyLock<Id> = LazyLock::new(|| Id::random("node"));

#[derive(Serialize, Deserialize)]
struct Signal {
    node: Id,
    org: Id,
    conversation: Id,
    people: Vec<Id>,
    event: Event,
}

impl Signal {
    fn offer(self, service: &Service) {
        let offer = (Some(self.conversation), self.event);
        for person in self.people {
            service.subject::<Agents>().streams.offer(&(self.org.clone(), person), &offer);
        }
    }
}

pub(crate) async fn to_members(
    writer: &Writer,
    conversation: &Id,
    events: Vec<Event>,
) -> Result<()> {
    let (service, db, org) = (writer.service(), writer.db(), writer.org());
    let members = conversations::members(db, org, conversation).await?;
    writer.after_commit(in_transaction(service, db, org, conversation, &members, events).await?);
    Ok(())
}

pub(crate) async fn to_person(
    writer: &Writer,
    conversation: &Id,
    person: &Id,
    event: Event,
) -> Result<()> {
    let (service, db, org) = (writer.service(), writer.db(), writer.org());
    let people = std::slice::from_ref(person);
    writer.after_commit(in_transaction(service, db, org, conversation, people, vec![event]).await?);
    Ok(())
}

/// Tells the other nodes if `transaction` commits. Call the result after that, to tell this one.
pub(crate) async fn in_transaction(
    service: &Service,
    transaction: &Transaction,
    org: &Id,
    conversation: &Id,
    people: &[Id],
    events: Vec<Event>,
) -> Result<impl FnOnce() + Send + use<>> {
    let mut all = Vec::new();
    for event in events {
        all.extend(people.chunks(PEOPLE_PER_SIGNAL).map(|people| Signal {
            node: NODE.clone(),
            org: org.clone(),
            conversation: conversation.clone(),
            people: people.into(),
            event: event.clone(),
        }));
    }
    let payloads: serde_json::Result<_> = all.iter().map(serde_json::to_string).collect();
    signals::send(transaction, payloads.map_err(anyhow::Error::from)?).await;
    let service = service.clone();
    Ok(move || all.into_iter().for_each(|signal| signal.offer(&service)))
}

/// Starts passing other nodes' events to this node's streams.
pub(crate) async fn listen(service: &Service) -> Result<()> {
    if let Some(listener) = Listener::connect(service.store()).await? {
        service.spawn_until_stopped(relay(service.clone(), listener));
    }
    Ok(())
}

async fn relay(service: Service, mut listener: Listener) {
    loop {
        while let Some(payload) = listener.next().await {
            let signal = serde_json::from_str::<Signal>(&payload).ok();
            if let Some(signal) = signal.filter(|signal| signal.node != *NODE) {
                signal.offer(&service);
            }
        }
        tracing::warn!("the connection for other nodes' events was lost");
        listener = loop {
            tokio::time::sleep(RECONNECT_WAIT).await;
            if let Ok(Some(listener)) = Listener::connect(service.store()).await {
                break listener;
            }
        };
        service.subject::<Agents>().streams.resync_all();
    }
}
