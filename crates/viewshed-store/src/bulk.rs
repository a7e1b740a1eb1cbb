//! Many rows in few statements.

use crate::{Db, Result, Value, sql};

/// Both databases take over 32,000 parameters in a statement.
const PARAMETERS_PER_STATEMENT: usize = 8_000;
/// A statement is copied on its way, so it takes no more rows once it has this much.
const BYTES_PER_STATEMENT: usize = 4 << 20;

/// Inserts rows, each with one value per column. If `key` is not empty, a row replaces the given
/// columns of the one with the same key, and no key may come twice.
pub(crate) async fn insert(
    db: &Db,
    table: &str,
    key: &[&str],
    columns: &[&str],
    mut rows: impl Iterator<Item = Vec<Value>> + Send,
) -> Result<()> {
    let rows_per_statement = PARAMETERS_PER_STATEMENT / columns.len();
    loop {
        let (mut values, mut bytes) = (Vec::new(), 0);
        for row in rows.by_ref().take(rows_per_statement) {
            bytes += row.iter().map(length).sum::<usize>();
            values.extend(row);
            if bytes >= BYTES_PER_STATEMENT {
                break;
            }
        }
        if values.is_empty() {
            return Ok(());
        }
        let text = statement(db.is_sqlite(), table, key, columns, values.len() / columns.len());
        sql(text).bind_all(values).execute(db).await?;
    }
}

fn length(value: &Value) -> usize {
    match value {
        Value::Text(Some(text)) => text.len(),
        Value::Bytes(Some(bytes)) => bytes.len(),
        _ => 0,
    }
}

fn statement(is_sqlite: bool, table: &str, key: &[&str], columns: &[&str], rows: usize) -> String {
    // SQLite looks a numbered parameter up by name, in time that grows with their count.
    let parameter = |number| if is_sqlite { "?".into() } else { format!("${number}") };
    let row = |row: usize| {
        let numbers = row * columns.len() + 1..=(row + 1) * columns.len();
        format!("({})", numbers.map(parameter).collect::<Vec<String>>().join(","))
    };
    let rows = (0..rows).map(row).collect::<Vec<_>>().join(",");
    let insert = format!("INSERT INTO {table} ({}) VALUES {rows}", columns.join(","));
    if key.is_empty() {
        return insert;
    }
    let others = columns.iter().filter(|column| !key.contains(column));
    let updates: Vec<_> = others.map(|column| format!("{column} = excluded.{column}")).collect();
    format!("{insert} ON CONFLICT ({}) DO UPDATE SET {}", key.join(","), updates.join(","))
}
