//! Who was given any of a document. Receipts are noted in memory, and written behind the requests.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Page, Paging, Result, Service};
use viewshed_store::Word;
use viewshed_store::agents::models;
pub use viewshed_store::knowledge::receipts::Way;
use viewshed_store::knowledge::receipts::{self as stored, Receipt as Row};

use crate::documents::former;
use crate::{Knowledge, MEMORY, Passage};

const WRITE_EVERY: Duration = Duration::from_secs(2);
const WHILE_STOPPING: Duration = Duration::from_millis(20);

#[derive(Serialize, ToSchema)]
#[schema(as = DocumentReceipt)]
pub struct Receipt {
    pub person: Recipient,
    /// `search`, `opened`, `downloaded` or `agent`.
    #[schema(value_type = String)]
    pub way: Way,
    /// Null for another way. A deleted agent's name is its id.
    pub agent: Option<Named>,
    /// The name that the agent's model had.
    pub model: Option<String>,
    /// The host of a webhook agent's server.
    pub server: Option<String>,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DocumentRecipient)]
pub struct Recipient {
    pub id: Id,
    /// Null for someone who has been removed.
    pub name: Option<String>,
}

/// An agent, and where its passages went.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Receiver {
    pub agent: Id,
    pub model: Option<Id>,
    pub host: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Given {
    org: Id,
    base: Id,
    document: Id,
    person: Id,
    way: Way,
    receiver: Option<Receiver>,
}

/// What this node has yet to write, each with its first and last time.
#[derive(Default)]
pub(crate) struct Unwritten(Mutex<HashMap<Given, (Timestamp, Timestamp)>>);

fn unwritten(service: &Service) -> &Unwritten {
    &service.subject::<Knowledge>().receipts
}

impl Unwritten {
    fn add(&self, given: impl IntoIterator<Item = Given>) {
        let (now, mut all) = (Timestamp::now(), self.0.lock());
        given.into_iter().for_each(|given| all.entry(given).or_insert((now, now)).1 = now);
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

/// Goes on until the requests have drained and all other background work has ended.
pub(crate) async fn keep_writing(service: Service) {
    loop {
        service.stopping().run_until_cancelled(tokio::time::sleep(WRITE_EVERY)).await;
        tokio::time::sleep(WHILE_STOPPING).await;
        let is_last = service.tasks().is_closed() && service.tasks().len() == 1;
        for org in service.loaded() {
            if let Err(error) = write(&service, &org.id).await {
                tracing::warn!(org = org.slug, %error, "documents' receipts were not written");
            }
        }
        if is_last {
            return;
        }
    }
}

/// Nothing leaves memory before it is stored, and writing it twice does no harm.
pub async fn write(service: &Service, org: &Id) -> Result<()> {
    let Unwritten(all) = unwritten(service);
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

/// In the order in which people first got it.
pub async fn list(caller: &Caller, base: &str, id: &str, paging: &Paging) -> Result<Page<Receipt>> {
    let window = paging.window::<(Timestamp, Id, Way, String, String, String)>()?;
    let base = former::reviewed(caller, base, Capability::AuditRead)?;
    let document = former::find(caller.db(), &base, id).await?;
    write(caller.service(), caller.org()).await?;
    let rows = stored::of_document(caller.db(), caller.org(), base.id(), &document.id).await?;
    let index = caller.index();
    let key = |it: &Row| {
        (
            it.first_at,
            it.person.clone(),
            it.way.0,
            it.agent.clone(),
            it.model.clone(),
            it.server.clone(),
        )
    };
    let view = |row: Row| Receipt {
        person: Recipient {
            name: index.person(&row.person).map(|person| person.name.clone()),
            id: row.person,
        },
        way: row.way.0,
        agent: Id::new(&row.agent).ok().map(|id| {
            Named::new(&id, index.resource(&id).map_or(id.as_str(), |agent| agent.name()))
        }),
        model: Some(row.model).filter(|name| !name.is_empty()),
        server: Some(row.server).filter(|host| !host.is_empty()),
        first_at: row.first_at,
        last_at: row.last_at,
    };
    Ok(window.of_all(rows, key, view))
}
