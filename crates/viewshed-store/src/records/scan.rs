//! Reading the whole of a large table.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use viewshed_core::{Id, Timestamp};

use super::write::Table;
use crate::sql::Record;
use crate::{Result, Snapshot, sql};

/// Few enough that rows of the largest size stay within SQLite's limit on one value.
const PACKED_ROWS: usize = 256;

/// Hands over every row that `org` has in the table of `T`.
///
/// SQLite's driver copies each value and sends each row between threads, which costs more than
/// reading them. So there the rows come packed, as JSON.
pub(super) async fn each<T: Table, Row: Record + DeserializeOwned>(
    snapshot: &Snapshot,
    org: &Id,
    mut take: impl FnMut(Row) + Send,
) -> Result<()> {
    let rows = format!("SELECT * FROM {} WHERE org = $1", T::NAME);
    if !snapshot.is_sqlite() {
        return sql(rows).bind(org).each(snapshot, take).await;
    }
    let columns = T::COLUMNS.iter().filter(|&&column| column != "org");
    let fields: Vec<_> = columns.map(|column| format!("'{column}', {column}")).collect();
    let packed = format!(
        "SELECT MAX(id), json_group_array(json_object({}))
         FROM ({rows} AND id > $2 ORDER BY id LIMIT {PACKED_ROWS})",
        fields.join(", ")
    );
    let mut after = String::new();
    loop {
        let query = sql(packed.clone()).bind(org).bind(after);
        let (last, json): (Option<String>, String) = query.one(snapshot).await?;
        let Some(last) = last else { return Ok(()) };
        serde_json::from_str::<Vec<Row>>(&json)?.into_iter().for_each(&mut take);
        after = last;
    }
}

// Flags and times are packed as the numbers that SQLite stores.

pub(super) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(i64::deserialize(deserializer)? != 0)
}

pub(super) fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    i64::deserialize(deserializer).map(Timestamp::from_micros)
}

pub(super) fn optional_time<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Timestamp::from_micros))
}
