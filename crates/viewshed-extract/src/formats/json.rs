//! JSON. A list of like records is a table, and any other value stands after its path.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Refusal;
use crate::model::{Cell, Document, Grid, shorten};

const MAX_DEPTH: usize = 100;
const MAX_PATH_CHARS: usize = 200;

/// Numbers stay as they are written, and members in their order.
enum Value {
    Text(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
}

pub(super) fn read(text: &str, out: &mut Document) -> Result<(), Refusal> {
    // Exports often have one value a line.
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let values: Vec<_> =
        values.map(|raw| parse(raw.map_err(invalid)?, 0)).collect::<Result<_, _>>()?;
    let mut lines = String::new();
    match &values[..] {
        [value] => write("", value, &mut lines, out),
        _ => write("", &Value::List(values), &mut lines, out),
    }
    out.paragraph(&lines);
    Ok(())
}

fn invalid(error: serde_json::Error) -> Refusal {
    Refusal::unreadable(format!("it is not valid JSON ({error})"))
}

fn parse(raw: &RawValue, depth: usize) -> Result<Value, Refusal> {
    if depth > MAX_DEPTH {
        return Err(Refusal::too_deep(MAX_DEPTH));
    }
    let text = raw.get();
    Ok(match text.as_bytes().first() {
        Some(b'{') => {
            let Members(members) = serde_json::from_str(text).map_err(invalid)?;
            let members = members.into_iter().map(|(key, raw)| Ok((key, parse(raw, depth + 1)?)));
            Value::Object(members.collect::<Result<_, _>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
            Value::List(
                items.into_iter().map(|raw| parse(raw, depth + 1)).collect::<Result<_, _>>()?,
            )
        }
        Some(b'"') => Value::Text(serde_json::from_str(text).map_err(invalid)?),
        _ => Value::Text(text.to_owned()),
    })
}

/// `lines` holds the open paragraph: the values of one object, which belong in one passage.
fn write(path: &str, value: &Value, lines: &mut String, out: &mut Document) {
    match value {
        _ if let Some(text) = as_text(value) => {
            let colon = if path.is_empty() { "" } else { ": " };
            lines.extend([path, colon, &text, "\n"]);
        }
        Value::List(items) if let Some(grid) = as_table(items) => {
            out.paragraph(&std::mem::take(lines));
            if path.is_empty() {
                out.table(&grid)
            } else {
                out.enclosed(path, |out| out.table(&grid))
            }
        }
        Value::List(items) => {
            for (at, item) in items.iter().enumerate() {
                out.paragraph(&std::mem::take(lines));
                write(&format!("{path}[{at}]"), item, lines, out);
            }
            out.paragraph(&std::mem::take(lines));
        }
        Value::Object(members) => {
            for (key, member) in members {
                write(&join(path, key), member, lines, out);
            }
        }
        Value::Text(_) => {}
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() {
        key.to_owned()
    } else {
        format!("{}.{key}", shorten(path, MAX_PATH_CHARS))
    }
}

/// A single value, or a list of them.
fn as_text(value: &Value) -> Option<String> {
    let item = |item: &Value| match item {
        Value::Text(text) if text.contains(',') => Some(format!("\"{text}\"")),
        Value::Text(text) => Some(text.clone()),
        _ => None,
    };
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::List(items) => Some(items.iter().map(item).collect::<Option<Vec<_>>>()?.join(", ")),
        Value::Object(_) => None,
    }
}

/// None unless the items are objects that mostly share their keys and hold no tables themselves.
fn as_table(items: &[Value]) -> Option<Grid> {
    let mut columns = HashMap::new();
    let mut rows = Vec::with_capacity(items.len());
    for item in items {
        let (Value::Object(_), mut row) = (item, Vec::new()) else { return None };
        flatten("", item, &mut columns, &mut row)?;
        rows.push(row);
    }
    let filled: usize = rows.iter().map(Vec::len).sum();
    if rows.len() < 2
        || columns.len() < 2
        || columns.len() > 1_000
        || filled * 2 < rows.len() * columns.len()
    {
        return None;
    }
    let mut grid = Grid::default();
    grid.push_row_at(
        columns.into_iter().map(|(name, at)| (at, Cell { is_header: true, ..Cell::new(name) })),
    );
    rows.into_iter().for_each(|row| grid.push_row_at(row));
    Some(grid)
}

fn flatten(
    path: &str,
    value: &Value,
    columns: &mut HashMap<String, usize>,
    row: &mut Vec<(usize, Cell)>,
) -> Option<()> {
    if let Value::Object(members) = value {
        return members
            .iter()
            .try_for_each(|(key, member)| flatten(&join(path, key), member, columns, row));
    }
    let next = columns.len();
    row.push((*columns.entry(path.to_owned()).or_insert(next), Cell::new(as_text(value)?)));
    Some(())
}

struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
