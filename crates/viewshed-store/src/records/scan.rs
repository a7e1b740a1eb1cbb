//! Reading the whole of a large table, which is most of a node's start.

use futures_util::future::join;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Either, Row as _};
use viewshed_core::{Id, Timestamp};

use super::write::Table;
use crate::sql::Row;
use crate::{Error, Result, Snapshot, sql};

/// Few enough that rows of the largest size stay within SQLite's limit on one value.
const PACKED_ROWS: usize = 512;
/// Lies between packed values. UTF-8 never has this byte.
const BETWEEN: u8 = 0xFF;

/// Hands over every row that `org` has in the table of `T`.
///
/// SQLite's driver copies each value and sends each row between threads, which costs more than
/// reading them. So there many rows come as one, with each column's values joined.
pub(super) async fn each<T: Table>(
    snapshot: &Snapshot,
    org: &Id,
    mut take: impl FnMut(Cells) -> Result<()> + Send,
) -> Result<()> {
    let columns = &T::COLUMNS[1..];
    let rows = format!("SELECT {} FROM {} WHERE org = $1", columns.join(", "), T::NAME);
    if !snapshot.is_sqlite() {
        let mut on_row = |row: Row| match &row {
            Either::Right(row) => take(Cells { row: Either::Right(row), columns, next: 0 }),
            Either::Left(_) => unreachable!("this is PostgreSQL"),
        };
        return snapshot.run(sql(rows).bind(org), &mut on_row).await.map(drop);
    }
    let joined = |column| format!("group_concat(ifnull({column}, ''), x'{BETWEEN:X}')");
    let statement = format!(
        "SELECT {}, COUNT(*) AS count, MAX(id) AS last
         FROM ({rows} AND id > $2 ORDER BY id LIMIT {PACKED_ROWS})",
        columns.iter().map(joined).collect::<Vec<_>>().join(", ")
    );
    let fetch = async |after: String| {
        let mut packed = None;
        let mut keep = |row: Row| {
            packed = row.left();
            Ok(())
        };
        snapshot.run(sql(statement.clone()).bind(org).bind(after), &mut keep).await?;
        packed.ok_or(Error::Sql(sqlx::Error::RowNotFound))
    };
    let mut packed = fetch(String::new()).await?;
    while let Some(last) = packed.try_get("last")? {
        // SQLite's own thread packs the next rows meanwhile.
        let (next, taken) = join(fetch(last), async { unpack(&packed, columns, &mut take) }).await;
        packed = taken.and(next)?;
    }
    Ok(())
}

fn unpack(
    packed: &SqliteRow,
    columns: &'static [&'static str],
    mut take: impl FnMut(Cells) -> Result<()>,
) -> Result<()> {
    let count = packed.try_get::<u32, _>("count")? as usize;
    let mut cells = vec![""; count * columns.len()];
    for (column, name) in columns.iter().enumerate() {
        let joined = packed.try_get_unchecked::<Option<&[u8]>, _>(column)?.unwrap_or_default();
        let mut ends = memchr::memchr_iter(BETWEEN, joined);
        let mut start = 0;
        for row in 0..count {
            // The last value takes all that is left, so a stray separator fails as UTF-8.
            let end = if row + 1 < count { ends.next() } else { Some(joined.len()) };
            let value = end.and_then(|end| str::from_utf8(joined.get(start..end)?).ok());
            let value = value.ok_or_else(|| unreadable(name, "it is not text"))?;
            cells[row * columns.len() + column] = value;
            start += value.len() + 1;
        }
    }
    let mut rows = cells.chunks(columns.len());
    rows.try_for_each(|row| take(Cells { row: Either::Left(row), columns, next: 0 }))
}

/// One row's values, to be taken in the order of the table's columns.
pub(super) struct Cells<'a> {
    row: Either<&'a [&'a str], &'a PgRow>,
    columns: &'static [&'static str],
    next: usize,
}

impl<'a> Cells<'a> {
    /// Empty for NULL.
    pub fn text(&mut self, column: &str) -> Result<&'a str> {
        let at = self.place_of(column);
        match self.row {
            Either::Left(cells) => Ok(cells[at]),
            Either::Right(row) => Ok(row.try_get_unchecked::<Option<_>, _>(at)?.unwrap_or("")),
        }
    }

    pub fn parsed<T, E: ToString>(
        &mut self,
        column: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T> {
        parse(self.text(column)?).map_err(|cause| unreadable(column, cause))
    }

    pub fn optional<T, E: ToString>(
        &mut self,
        column: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.parsed(column, |text| (!text.is_empty()).then(|| parse(text)).transpose())
    }

    pub fn list<T: DeserializeOwned>(&mut self, column: &str) -> Result<Vec<T>> {
        self.parsed(column, |json| match json {
            "[]" => Ok(Vec::new()),
            json => serde_json::from_str(json),
        })
    }

    pub fn flag(&mut self, column: &str) -> Result<bool> {
        match self.row {
            Either::Left(_) => Ok(self.parsed(column, str::parse::<i64>)? != 0),
            Either::Right(row) => Ok(row.try_get_unchecked(self.place_of(column))?),
        }
    }

    pub fn count(&mut self, column: &str) -> Result<u32> {
        let count = self.number(column)?.and_then(|number| number.try_into().ok());
        count.ok_or_else(|| unreadable(column, "it is not a count"))
    }

    pub fn time(&mut self, column: &str) -> Result<Timestamp> {
        self.optional_time(column)?.ok_or_else(|| unreadable(column, "it is empty"))
    }

    pub fn optional_time(&mut self, column: &str) -> Result<Option<Timestamp>> {
        Ok(self.number(column)?.map(Timestamp::from_micros))
    }

    fn number(&mut self, column: &str) -> Result<Option<i64>> {
        match self.row {
            Either::Left(_) => self.optional(column, str::parse),
            Either::Right(row) => Ok(row.try_get_unchecked(self.place_of(column))?),
        }
    }

    fn place_of(&mut self, column: &str) -> usize {
        debug_assert_eq!(self.columns[self.next], column);
        self.next += 1;
        self.next - 1
    }
}

fn unreadable(column: &str, cause: impl ToString) -> Error {
    Error::Unreadable(format!("{column}: {}", cause.to_string()))
}
