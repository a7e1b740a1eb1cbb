//! A passage as its readers get it.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Result};
use viewshed_store::knowledge::passages::{self as stored, Passage as Row};

use super::base::{Base, address_of, may_read, may_read_source};
use super::receipts::{self, Way};

/// How many passages on each side of one make up its surroundings.
const NEIGHBOURS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PassageKind {
    Excerpt,
    Statement,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Passage {
    pub id: Id,
    pub kind: PassageKind,
    /// A base's id, or `me`.
    pub knowledge_base: String,
    pub document: Option<Named>,
    /// `page 3`, `slide 3`, `sheet Prices` or `section Annual leave`.
    pub location: Option<String>,
    /// Its document's name and the sheet and headings above it, as in `Guide.md > Leave > Norway`.
    /// Empty for a statement.
    pub context: String,
    pub text: String,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub conversation: Option<String>,
    /// Whether an agent wrote it.
    pub by_agent: bool,
    /// That agent, while the reader can see it.
    pub agent: Option<Named>,
    /// The resources that the agent had drawn on.
    #[serde(skip)]
    pub sources: Vec<Id>,
}

impl Passage {
    pub(super) fn new(caller: &Caller, row: Row) -> Self {
        let agent = row.agent.as_ref().and_then(|agent| {
            caller.authorize::<Read>(agent).ok()?;
            Some(Named::new(agent, caller.index().resource(agent)?.name()))
        });
        Self {
            context: context_of(&row),
            id: row.id,
            kind: if row.edition.is_some() { PassageKind::Excerpt } else { PassageKind::Statement },
            knowledge_base: address_of(&row.base).into(),
            document: (row.filed.document_id.zip(row.filed.document_name))
                .map(|(id, name)| Named::new(&id, &name)),
            location: row.location,
            text: row.text,
            created_at: row.created_at,
            expires_at: row.expires_at,
            conversation: row.conversation,
            by_agent: row.agent.is_some(),
            agent,
            sources: row.sources.0,
        }
    }
}

/// A stretch of a document, with the ids of the passages just outside it.
pub struct Stretch {
    pub earlier: Option<Id>,
    pub passages: Vec<Passage>,
    pub later: Option<Id>,
}

pub(super) fn context_of(row: &Row) -> String {
    let parts = row.filed.document_name.iter().chain([&row.context]);
    parts.filter(|part| !part.is_empty()).join(" > ")
}

/// The one test of whether a passage exists for someone.
pub(super) fn is_readable(caller: &Caller, row: &Row, now: Timestamp) -> bool {
    may_read(caller, &row.base)
        && row.expires_at.is_none_or(|expiry| now < expiry)
        && row.sources.0.iter().all(|source| may_read_source(caller, source))
}

async fn find(caller: &Caller, id: &str) -> Result<Row> {
    let exists = |row: &Row| is_readable(caller, row, Timestamp::now());
    let mut row = stored::by_id(caller.db(), caller.org(), id).await?.filter(exists);
    if row.is_none() {
        row = stored::successor_of(caller.db(), caller.org(), id).await?.filter(exists);
    }
    let row = row.ok_or(Error::NotFound)?;
    let place = row.filed.document_id.as_ref().map(|document| (address_of(&row.base), document));
    receipts::note(caller, Way::Opened, place);
    Ok(row)
}

/// What a citation opens. If its file has been read again since, that is its successor.
pub async fn open(caller: &Caller, id: &str) -> Result<Passage> {
    Ok(Passage::new(caller, find(caller, id).await?))
}

/// A passage among its neighbours. A statement has none.
pub async fn surroundings(caller: &Caller, id: &str) -> Result<Stretch> {
    let row = find(caller, id).await?;
    let Some(edition) = &row.edition else {
        return Ok(Stretch {
            earlier: None,
            passages: vec![Passage::new(caller, row)],
            later: None,
        });
    };
    let (from, limit) = (row.position - NEIGHBOURS as i64 - 1, 2 * NEIGHBOURS + 3);
    let rows = stored::of_edition(caller.db(), caller.org(), edition, from, limit).await?;
    let mut stretch = Stretch { earlier: None, passages: Vec::new(), later: None };
    for neighbour in rows {
        if neighbour.position.abs_diff(row.position) <= NEIGHBOURS as u64 {
            stretch.passages.push(Passage::new(caller, neighbour));
        } else if neighbour.position < row.position {
            stretch.earlier = Some(neighbour.id);
        } else {
            stretch.later.get_or_insert(neighbour.id);
        }
    }
    Ok(stretch)
}

/// The id of a document's first passage.
pub async fn first_of(caller: &Caller, address: &str, document: &str) -> Result<Id> {
    let base = Base::<Read>::check(caller, address)?;
    let document = super::documents::find(caller.db(), caller.org(), &base, document).await?;
    let mut first = stored::of_edition(caller.db(), caller.org(), &document.edition, 0, 1).await?;
    first.pop().map(|row| row.id).ok_or(Error::NotFound)
}
