//! The tables of a format, learnt by running its migrations on an empty database in memory. That
//! gives one answer for both databases, and leaves out other programs' tables in a shared schema.

use serde::{Deserialize, Serialize};
use sqlx::{Connection, SqliteConnection};

use crate::db::Held;
use crate::migrate::MIGRATIONS;
use crate::{Db, Error, Result, sql};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Text,
    Int,
    Bool,
    Bytes,
}

impl Table {
    pub(super) fn quoted_columns(&self) -> Vec<String> {
        self.columns.iter().map(|column| format!("\"{}\"", column.name)).collect()
    }
}

/// The number of this release's last migration.
pub fn latest_format() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}

/// In the order of their creation, which puts a table after those that it refers to.
pub async fn tables(format: i64) -> Result<Vec<Table>> {
    let scratch = Db::held(Held::Sqlite(SqliteConnection::connect("sqlite::memory:").await?));
    super::migrate(&scratch, |version| version <= format).await?;
    let query = sql("SELECT t.name, c.name, upper(c.type)
         FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' ORDER BY t.rowid, c.cid");
    let mut tables: Vec<Table> = Vec::new();
    for (table, name, declared) in query.all::<(String, String, String)>(&scratch).await? {
        let kind = match declared.as_str() {
            "TEXT" | "ID_TEXT" => ColumnType::Text,
            "BIGINT" => ColumnType::Int,
            "BOOLEAN" => ColumnType::Bool,
            "BLOB" => ColumnType::Bytes,
            _ => return Err(Error::Unreadable(format!("{table}.{name} has the type {declared}"))),
        };
        match tables.last_mut() {
            Some(last) if last.name == table => last.columns.push(Column { name, kind }),
            _ => tables.push(Table { name: table, columns: vec![Column { name, kind }] }),
        }
    }
    Ok(tables)
}
