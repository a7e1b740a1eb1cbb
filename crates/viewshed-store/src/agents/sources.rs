//! What each answer was made from.

use std::collections::BTreeSet;

use serde::Deserialize;
use viewshed_core::Id;

use super::{lineage, unwrapped};
use crate::rows::{IfTaken, put_all};
use crate::{Json, Result, Transaction, Value};

/// Something that a delivery was told about, and that its answer may therefore repeat.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A knowledge base, a skill that it loaded, or an app whose result it saw.
    Resource(Id),
    /// An app or a skill that was described to it, and the person who had asked.
    Offered(Id, Id),
    /// This person's memory, where it is not known which statement.
    Memory(Id),
    /// This person's memory, and the statement or document in it.
    Statement(Id, Id),
    /// Something that was fetched with this person's own account at an app.
    Account(Id),
    /// A file that a member brought to the conversation.
    Attachment,
    /// A delivery that has read a base or memory counts itself. Whatever is given its sources is
    /// thereby linked to it, which is how a recall finds the later answers.
    Answer(Id),
    /// One that has been deleted, and that nobody can read.
    Gone,
}

pub type Sources = BTreeSet<Source>;

unwrapped!(Json<Sources>);

impl Source {
    fn columns(&self) -> [Value; 2] {
        match self {
            Self::Resource(id) => ["resource".into(), id.into()],
            Self::Offered(id, _) => ["offered".into(), id.into()],
            Self::Memory(person) | Self::Statement(person, _) => ["memory".into(), person.into()],
            Self::Account(person) => ["account".into(), person.into()],
            Self::Attachment => ["attachment".into(), "".into()],
            Self::Answer(delivery) => ["answer".into(), delivery.into()],
            Self::Gone => ["gone".into(), "".into()],
        }
    }

    pub fn resource(&self) -> Option<&Id> {
        if let Self::Resource(id) | Self::Offered(id, _) = self { Some(id) } else { None }
    }

    pub fn statement(&self) -> Option<&Id> {
        if let Self::Statement(_, statement) = self { Some(statement) } else { None }
    }

    pub fn answer(&self) -> Option<&Id> {
        if let Self::Answer(delivery) = self { Some(delivery) } else { None }
    }

    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Memory(_) | Self::Statement(..))
    }
}

/// A subquery for the sources of the delivery `d`.
pub(super) fn of_delivery() -> String {
    let itself = r#"COALESCE(MAX(CASE WHEN s.kind IN ('resource', 'memory')
        THEN ',{"answer":"' || s.delivery || '"}' END), '')"#;
    of("delivery_sources", "delivery", itself)
}

/// A subquery for the sources in `table` whose `owner` is the id of `d`, with `more` JSON after
/// them. What was only offered, and has been deleted, is left out.
pub(super) fn of(table: &str, owner: &str, more: &str) -> String {
    let source = r#"CASE WHEN s.kind = 'offered' AND s.revision <= r.revision THEN NULL
        WHEN s.kind = 'gone' OR s.revision <= r.revision THEN '"gone"'
        WHEN s.kind = 'offered' THEN '{"offered":["' || s.source || '","' || d.person || '"]}'
        WHEN s.kind = 'attachment' THEN '"attachment"'
        WHEN s.kind = 'memory' AND s.item <> ''
            THEN '{"statement":["' || s.source || '","' || s.item || '"]}'
        ELSE '{"' || s.kind || '":"' || s.source || '"}' END"#;
    format!(
        "(SELECT '[' || COALESCE(string_agg({source}, ','), '') || {more} || ']'
         FROM {table} s LEFT JOIN retired_sources r ON r.org = s.org AND r.source = s.source
             AND r.kind = CASE s.kind WHEN 'offered' THEN 'resource' WHEN 'account' THEN 'memory'
                 ELSE s.kind END
         WHERE s.org = d.org AND s.{owner} = d.id)"
    )
}

/// Each source comes with the document or statement that was read, if one was.
pub async fn add(
    transaction: &Transaction,
    org: &Id,
    delivery: &Id,
    revision: i64,
    read: &BTreeSet<(Source, Option<Id>)>,
) -> Result<()> {
    let row = |(source, item): &(Source, Option<Id>)| {
        let item = item.as_ref().or(source.statement()).map_or("", Id::as_str);
        let [kind, source] = source.columns();
        vec![org.into(), delivery.into(), kind, source, item.into(), revision.into()]
    };
    let rows: Vec<_> =
        read.iter().filter(|(source, _)| source.answer().is_none()).map(row).collect();
    let earlier = read.iter().filter_map(|(source, _)| source.answer()).collect();
    lineage::link(transaction, org, delivery, earlier).await?;
    let columns = &["org", "delivery", "kind", "source", "item", "revision"];
    put_all(transaction, "delivery_sources", IfTaken::Skip, columns, rows.into_iter()).await
}

/// Makes each of `gone` unreadable for the deliveries that were given it up to `revision`.
pub async fn retire(
    transaction: &Transaction,
    org: &Id,
    gone: &Sources,
    revision: i64,
) -> Result<()> {
    let row = |source: &Source| {
        let [kind, source] = source.columns();
        vec![org.into(), kind, source, revision.into()]
    };
    let rows: Vec<_> = gone.iter().map(row).collect();
    let columns = &["org", "kind", "source", "revision"];
    let taken = IfTaken::Replace(&columns[..3]);
    put_all(transaction, "retired_sources", taken, columns, rows.into_iter()).await
}
