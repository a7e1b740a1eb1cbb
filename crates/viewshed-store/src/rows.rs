//! The one way to write whole rows: many in few statements.

use crate::{Result, Transaction, Value, sql};

/// Both databases take over 32,000 parameters in a statement.
const PARAMETERS_PER_STATEMENT: usize = 8_000;
/// A statement is copied on its way, so it takes no more rows once it has this much.
const BYTES_PER_STATEMENT: usize = 4 << 20;

/// What to do about a row whose key is taken.
#[derive(Clone, Copy)]
pub(crate) enum IfTaken<'a> {
    Fail,
    Skip,
    /// Replaces the given columns of the row with this key. No key may come twice.
    Replace(&'a [&'a str]),
    /// The same, but adds to them.
    Add(&'a [&'a str]),
    /// The same, but keeps the earlier `first_at` and the later of any other column.
    Widen(&'a [&'a str]),
}

/// Writes one row: `put!(transaction, "table", IfTaken::Fail, { column: value })`.
macro_rules! put {
    ($transaction:expr, $table:literal, $taken:expr, { $($column:ident: $value:expr),* $(,)? }) => {{
        let row: Vec<$crate::Value> = vec![$($value.into()),*];
        let columns = &[$(stringify!($column)),*];
        $crate::rows::put_all($transaction, $table, $taken, columns, [row].into_iter()).await
    }};
}

pub(crate) use put;

/// Writes rows, each with one value per column. An error may come from a later call.
pub(crate) async fn put_all(
    transaction: &Transaction,
    table: &str,
    taken: IfTaken<'_>,
    columns: &[&str],
    mut rows: impl Iterator<Item = Vec<Value>> + Send,
) -> Result<()> {
    let rows_per_statement = PARAMETERS_PER_STATEMENT / columns.len();
    loop {
        let (mut values, mut bytes) = (Vec::new(), 0);
        for row in rows.by_ref().take(rows_per_statement) {
            bytes += row.iter().map(Value::length).sum::<usize>();
            values.extend(row);
            if bytes >= BYTES_PER_STATEMENT {
                break;
            }
        }
        if values.is_empty() {
            return Ok(());
        }
        let count = values.len() / columns.len();
        let text = statement(transaction.is_sqlite(), table, taken, columns, count);
        transaction.write_soon(table, sql(text).bind_all(values)).await?;
    }
}

fn statement(
    is_sqlite: bool,
    table: &str,
    taken: IfTaken,
    columns: &[&str],
    rows: usize,
) -> String {
    // SQLite looks a numbered parameter up by name, in time that grows with their count.
    let parameter = |number| if is_sqlite { "?".into() } else { format!("${number}") };
    let row = |row: usize| {
        let numbers = row * columns.len() + 1..=(row + 1) * columns.len();
        format!("({})", numbers.map(parameter).collect::<Vec<String>>().join(","))
    };
    let rows = (0..rows).map(row).collect::<Vec<_>>().join(",");
    let insert = format!("INSERT INTO {table} ({}) VALUES {rows}", columns.join(","));
    match taken {
        IfTaken::Fail => insert,
        IfTaken::Skip => insert + " ON CONFLICT DO NOTHING",
        IfTaken::Replace(key) | IfTaken::Add(key) | IfTaken::Widen(key) => {
            let others = columns.iter().filter(|column| !key.contains(column));
            let assign = |column: &&str| match taken {
                IfTaken::Add(_) => format!("{column} = {table}.{column} + excluded.{column}"),
                IfTaken::Widen(_) => format!(
                    "{column} = CASE WHEN excluded.{column} {} {table}.{column}
                     THEN excluded.{column} ELSE {table}.{column} END",
                    if *column == "first_at" { '<' } else { '>' }
                ),
                _ => format!("{column} = excluded.{column}"),
            };
            let set: Vec<_> = others.map(assign).collect();
            format!("{insert} ON CONFLICT ({}) DO UPDATE SET {}", key.join(","), set.join(","))
        }
    }
}
