//! One statement, written once for both databases.
//!
//! Write PostgreSQL's syntax with `$1` parameters. On SQLite, `= ANY($1)` is rewritten, and row
//! locks are dropped because its one writer holds the whole database. `$now` is the node's clock, in
//! any statement that is run at once.

use std::borrow::Cow;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryStreamExt};
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Either, Executor, FromRow, PgConnection, SqliteConnection};

use crate::{Db, Error, Result, Store, Transaction, Value};

/// Anything that a row of either database converts to: a `#[derive(sqlx::FromRow)]` or a tuple.
pub trait Record: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send {}

impl<T> Record for T where T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send {}

pub(crate) type Row = Either<SqliteRow, PgRow>;
pub(crate) type OnRow<'a> = &'a mut (dyn FnMut(Row) -> Result<()> + Send);

#[derive(Clone)]
#[must_use]
pub struct Sql {
    pub(crate) text: Cow<'static, str>,
    pub(crate) values: Vec<Value>,
    pub(crate) overtakes: bool,
}

/// Starts a statement. Users' text goes in through [`Sql::bind`], never into `text`.
pub fn sql(text: impl Into<Cow<'static, str>>) -> Sql {
    Sql { text: text.into(), values: Vec::new(), overtakes: false }
}

impl Sql {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn bind_all(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.values.extend(values);
        self
    }

    /// Returns how many rows changed.
    pub async fn execute(self, transaction: &Transaction) -> Result<u64> {
        self.command(transaction).await
    }

    /// Runs a write that is safe to repeat, as a transaction of its own and under no lock.
    pub async fn commit(self, store: &Store) -> Result<u64> {
        store.write_alone(self, &mut |_| Ok(())).await
    }

    pub(crate) async fn commit_returning<T: Record>(self, store: &Store) -> Result<Vec<T>> {
        let mut records = Vec::new();
        store.write_alone(self, &mut |row| decode(row).map(|record| records.push(record))).await?;
        Ok(records)
    }

    /// For what steers a connection, such as `BEGIN`.
    pub(crate) async fn command(self, db: &Db) -> Result<u64> {
        db.run(self, &mut |_| Ok(())).await
    }

    pub(crate) fn with_clock(mut self) -> Self {
        if !self.text.contains("$now") {
            return self;
        }
        self.text = self.text.replace("$now", &format!("${}", self.values.len() + 1)).into();
        self.bind(viewshed_core::Timestamp::now())
    }

    /// Says that it does not depend on the writes that are waiting to be sent.
    pub(crate) fn overtaking(self) -> Self {
        Self { overtakes: true, ..self }
    }

    /// Hands over the rows as they arrive.
    pub async fn each<T: Record>(self, db: &Db, mut take: impl FnMut(T) + Send) -> Result<()> {
        let mut on_row = |row: Row| {
            take(decode(row)?);
            Ok(())
        };
        db.run(self, &mut on_row).await.map(drop)
    }

    pub async fn all<T: Record>(self, db: &Db) -> Result<Vec<T>> {
        let mut records = Vec::new();
        self.each(db, |record| records.push(record)).await?;
        Ok(records)
    }

    /// Like [`Sql::all`], for rows that hold files. They are copied out only once the database
    /// has let go of its own copy.
    pub(crate) async fn all_decoded_last<T: Record>(self, db: &Db) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        let mut keep = |row| {
            rows.push(row);
            Ok(())
        };
        db.run(self, &mut keep).await?;
        rows.into_iter().map(decode).collect()
    }

    pub async fn optional<T: Record>(self, db: &Db) -> Result<Option<T>> {
        Ok(self.all(db).await?.into_iter().next())
    }

    pub async fn one<T: Record>(self, db: &Db) -> Result<T> {
        self.optional(db).await?.ok_or(Error::Sql(sqlx::Error::RowNotFound))
    }

    /// The one value in each row.
    pub(crate) async fn column<T: Send>(self, db: &Db) -> Result<Vec<T>>
    where
        (T,): Record,
    {
        let mut values = Vec::new();
        self.each(db, |(value,): (T,)| values.push(value)).await?;
        Ok(values)
    }

    /// The one value in the first row, if there is a row.
    pub(crate) async fn value<T: Send>(self, db: &Db) -> Result<Option<T>>
    where
        (T,): Record,
    {
        Ok(self.optional::<(T,)>(db).await?.map(|(value,)| value))
    }

    /// The result of a `SELECT COUNT(*)`.
    pub async fn count(self, db: &Db) -> Result<usize> {
        let (count,): (i64,) = self.one(db).await?;
        Ok(usize::try_from(count).unwrap_or(0))
    }

    /// The one number in each row.
    pub(crate) async fn sizes(self, db: &Db) -> Result<Vec<usize>> {
        let sizes: Vec<i64> = self.column(db).await?;
        Ok(sizes.into_iter().map(|size| usize::try_from(size).unwrap_or(0)).collect())
    }
}

fn decode<T: Record>(row: Row) -> Result<T> {
    Ok(row.either(|row| T::from_row(&row), |row| T::from_row(&row))?)
}

/// The same steps for each driver, whose types share no trait that would let a function say this.
macro_rules! driver {
    ($name:ident, $connection:ty, $row:path, $rewrite:expr, $list:expr) => {
        impl Sql {
            pub(crate) fn $name<'a>(
                self,
                connection: &'a mut $connection,
                on_row: OnRow<'a>,
            ) -> BoxFuture<'a, Result<u64>> {
                async move {
                    let mut query = sqlx::query(AssertSqlSafe($rewrite(self.text)));
                    for value in self.values {
                        query = match value {
                            Value::Text(text) => query.bind(text),
                            Value::Int(number) => query.bind(number),
                            Value::Bool(flag) => query.bind(flag),
                            Value::Bytes(bytes) => query.bind(bytes),
                            Value::List(items) => query.bind($list(items)),
                            Value::Unwritable(cause) => {
                                return Err(sqlx::Error::Encode(cause.into()).into());
                            }
                        };
                    }
                    let (mut results, mut changed) = (connection.fetch_many(query), 0);
                    while let Some(result) = results.try_next().await? {
                        match result {
                            Either::Left(done) => changed += done.rows_affected(),
                            Either::Right(row) => on_row($row(row))?,
                        }
                    }
                    Ok(changed)
                }
                .boxed()
            }
        }
    };
}

driver!(on_sqlite, SqliteConnection, Either::Left, for_sqlite, json_array);
driver!(on_postgres, PgConnection, Either::Right, std::convert::identity, std::convert::identity);

fn json_array(items: Vec<String>) -> String {
    serde_json::Value::from(items).to_string()
}

fn for_sqlite(mut text: Cow<'static, str>) -> Cow<'static, str> {
    for lock in ["FOR UPDATE SKIP LOCKED", "FOR NO KEY UPDATE", "FOR UPDATE"] {
        if text.contains(lock) {
            text = text.replace(lock, "").into();
        }
    }
    while let Some((before, rest)) = text.split_once("= ANY(")
        && let Some((list, after)) = rest.split_once(')')
    {
        text = format!("{before}IN (SELECT value FROM json_each({list})){after}").into();
    }
    text
}
