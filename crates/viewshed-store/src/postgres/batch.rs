//! Writes to different tables, sent as one statement to save their round trips.

use std::fmt::Write;

use crate::{Sql, Value, sql};

/// Half of what one statement may have.
const MAX_PARAMETERS: usize = 32_000;
const MAX_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Batch {
    /// The parts of one statement do not see each other's work, so a table comes only once.
    tables: Vec<String>,
    parts: String,
    values: Vec<Value>,
    bytes: usize,
}

impl Batch {
    pub fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|taken| taken == table)
    }

    pub fn is_full(&self) -> bool {
        self.values.len() > MAX_PARAMETERS || self.bytes > MAX_BYTES
    }

    pub fn add(&mut self, table: &str, write: Sql) {
        let lead = if self.tables.is_empty() { "WITH" } else { "," };
        let text = renumbered(&write.text, self.values.len());
        let _ = write!(self.parts, "{lead} write_{} AS ({text})", self.tables.len());
        self.tables.push(table.into());
        self.bytes += write.values.iter().map(Value::length).sum::<usize>();
        self.values.extend(write.values);
    }

    /// Empties the batch into a statement that ends with `query`. None if both are empty.
    pub fn take(&mut self, query: Option<Sql>) -> Option<Sql> {
        let Self { parts, values, .. } = std::mem::take(self);
        let query = query.or_else(|| (!parts.is_empty()).then(|| sql("SELECT")))?;
        let text = format!("{parts} {}", renumbered(&query.text, values.len()));
        Some(sql(text).bind_all(values).bind_all(query.values))
    }
}

fn renumbered(text: &str, offset: usize) -> String {
    let mut pieces = text.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let _ = match piece[..piece.len() - rest.len()].parse::<usize>() {
            Ok(number) => write!(result, "${}{rest}", number + offset),
            Err(_) => write!(result, "${piece}"),
        };
    }
    result
}
