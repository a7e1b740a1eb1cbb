//! Receipts are noted on the node, and written behind the requests.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result, Service};
use viewshed_store::Word;
use viewshed_store::agents::models;
use viewshed_store::knowledge::receipts::{self as stored, Receipt as Row, Way};

use super::journal::Journal;
use crate::{Knowledge, MEMORY, Passage};

const WRITE_EVERY: Duration = Duration::from_secs(2);
const WHILE_STOPPING: Duration = Duration::from_millis(20);

/// An agent, and where its passages went.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Receiver {
    pub agent: Id,
    pub model: Option<Id>,
    pub host: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Given {
    org: Id,
    base: Id,
    document: Id,
    person: Id,
    way: Way,
    receiver: Option<Receiver>,
}

/// What this node has yet to write.
pub(crate) struct Unwritten {
    /// Each with its first and last time.
    noted: Mutex<HashMap<Given, (Timestamp, Timestamp)>>,
    journal: Mutex<Journal>,
}

fn unwritten(service: &Service) -> &Unwritten {
    &service.subject::<Knowledge>().receipts
}

impl Unwritten {
    pub fn new(folder: PathBuf) -> Self {
        Self { noted: Mutex::default(), journal: Mutex::new(Journal::new(folder)) }
    }

    fn add(&self, given: impl IntoIterator<Item = Given>) {
        let (now, mut noted, mut new) = (Timestamp::now(), self.noted.lock(), Vec::new());
        for given in given {
            new.extend((!noted.contains_key(&given)).then(|| (given.clone(), now)));
            noted.entry(given).or_insert((now, now)).1 = now;
        }
        self.journal.lock().append(&new);
    }
}

impl Given {
    /// None for someone's memory, which is nobody else's business.
    fn new(org: &Id, person: &Id, way: Way, (address, document): (&str, &Id)) -> Option<Self> {
        let base = Id::new(address).ok().filter(|_| address != MEMORY)?;
        let (org, person, document) = (org.clone(), person.clone(), document.clone());
        Some(Self { org, base, document, person, way, receiver: None })
    }
}

/// The address of a passage's base, and its document.
pub(crate) fn place_of(passage: &Passage) -> Option<(&str, &Id)> {
    Some((&passage.knowledge_base, &passage.document.as_ref()?.id))
}

pub(crate) fn note<'a>(
    caller: &Caller,
    way: Way,
    places: impl IntoIterator<Item = (&'a str, &'a Id)>,
) {
    let given = |place| Given::new(caller.org(), caller.person(), way, place);
    unwritten(caller.service()).add(places.into_iter().filter_map(given));
}

/// Notes that an agent is given `passages` for `person`, if `writer` commits.
pub fn note_agent(writer: &SharedWriter, person: &Id, receiver: &Receiver, passages: &[Passage]) {
    let given = passages.iter().filter_map(|passage| {
        let given = Given::new(writer.org(), person, Way::Agent, place_of(passage)?)?;
        Some(Given { receiver: Some(receiver.clone()), ..given })
    });
    let (given, service) = (given.collect_vec(), writer.service().clone());
    writer.after_commit(move || unwritten(&service).add(given));
}

/// Takes over what a node that crashed in this data folder had noted, and starts writing.
pub(crate) fn start(service: &Service) {
    let Unwritten { noted, journal } = unwritten(service);
    let left = journal.lock().recover::<(Given, Timestamp)>();
    for (given, at) in left {
        let mut noted = noted.lock();
        let (first_at, last_at) = noted.entry(given).or_insert((at, at));
        (*first_at, *last_at) = (at.min(*first_at), at.max(*last_at));
    }
    service.tasks().spawn(keep_writing(service.clone()));
}

/// Goes on until the requests have drained and all other background work has ended.
async fn keep_writing(service: Service) {
    let journal = &unwritten(&service).journal;
    loop {
        service.stopping().run_until_cancelled(tokio::time::sleep(WRITE_EVERY)).await;
        tokio::time::sleep(WHILE_STOPPING).await;
        let is_last = service.tasks().is_closed() && service.tasks().len() == 1;
        journal.lock().set_aside();
        let mut is_stored = true;
        for org in service.loaded() {
            if let Err(error) = write(&service, &org.id).await {
                tracing::warn!(org = org.slug, %error, "documents' receipts were not written");
                is_stored = false;
            }
        }
        if is_stored {
            journal.lock().delete_set_aside();
        }
        if is_last {
            return;
        }
    }
}

/// Nothing leaves memory before it is stored, and writing it twice does no harm.
pub async fn write(service: &Service, org: &Id) -> Result<()> {
    let all = &unwritten(service).noted;
    let own = |(given, times): (&Given, &(Timestamp, Timestamp))| {
        (given.org == *org).then(|| (given.clone(), *times))
    };
    let noted = all.lock().iter().filter_map(own).collect_vec();
    if noted.is_empty() {
        return Ok(());
    }
    let models = models::all(service.db(), org).await?;
    // Two models may have one name, and so their receipts one row.
    let mut rows = BTreeMap::<_, Row>::new();
    for (Given { base, document, person, way, receiver, .. }, (first_at, last_at)) in noted.clone()
    {
        let (agent, model, server) = receiver.map_or_else(Default::default, |it| {
            let model = it.model.map(|id| {
                let found = models.iter().find(|model| model.id == id);
                found.map_or_else(|| id.to_string(), |model| model.name.clone())
            });
            (it.agent.to_string(), model.unwrap_or_default(), it.host.unwrap_or_default())
        });
        let key =
            (document.clone(), person.clone(), way, agent.clone(), model.clone(), server.clone());
        let new =
            Row { base, document, person, way: Word(way), agent, model, server, first_at, last_at };
        let row = rows.entry(key).or_insert(new);
        (row.first_at, row.last_at) = (row.first_at.min(first_at), row.last_at.max(last_at));
    }
    let (transaction, _) = service.store().share(org, &[stored::hold(org)]).await?;
    stored::add(&transaction, org, rows.into_values().collect()).await?;
    transaction.commit().await?;
    let mut all = all.lock();
    for (given, times) in noted {
        if all.get(&given) == Some(&times) {
            all.remove(&given);
        }
    }
    Ok(())
}
