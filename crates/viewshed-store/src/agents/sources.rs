//! What each answer was made from.

use std::collections::BTreeSet;

use serde::Deserialize;
use viewshed_core::Id;

use super::{json_list, unwrapped};
use crate::rows::{IfTaken, put_all};
use crate::{Json, Result, Transaction, Value};

/// Something that a delivery was told about, and that its answer may therefore repeat.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A knowledge base, or an app whose tools or result it saw.
    Resource(Id),
    /// This person's memory.
    Memory(Id),
    /// One that has been deleted, and that nobody can read.
    Gone,
}

pub type Sources = BTreeSet<Source>;

unwrapped!(Json<Sources>);

impl Source {
    fn columns(&self) -> [Value; 2] {
        match self {
            Self::Resource(id) => ["resource".into(), id.into()],
            Self::Memory(person) => ["memory".into(), person.into()],
            Self::Gone => ["gone".into(), "".into()],
        }
    }
}

/// A subquery for the sources of the delivery `d`.
pub(super) fn of_delivery() -> String {
    json_list(
        r#"CASE WHEN s.kind = 'gone' OR s.revision <= r.revision THEN '"gone"'
           ELSE '{"' || s.kind || '":"' || s.source || '"}' END"#,
        "delivery_sources s
         LEFT JOIN retired_sources r ON r.org = s.org AND r.kind = s.kind AND r.source = s.source
         WHERE s.org = d.org AND s.delivery = d.id",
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
        let ([kind, source], item) = (source.columns(), item.as_deref().unwrap_or_default());
        vec![org.into(), delivery.into(), kind, source, item.into(), revision.into()]
    };
    let rows: Vec<_> = read.iter().map(row).collect();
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
