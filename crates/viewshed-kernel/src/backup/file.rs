//! A backup file. It is JSON Lines: a header; for each table, a line that describes it and an
//! array for each row; and last, the SHA-256 of all that came before.

use std::io::{self, BufRead, BufWriter, Read, Write};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use viewshed_core::Timestamp;
use viewshed_store::Value;
use viewshed_store::backup::{ColumnType, Table};

/// Far above a row with the largest file, and a bound on what a wrong file can make us hold.
const LONGEST_LINE: u64 = 1 << 30;
const LONGEST_HEADER: u64 = 4 << 10;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The number of the store's last migration.
    #[serde(rename = "viewshed_backup")]
    pub format: i64,
    pub release: String,
    pub taken_at: Timestamp,
    /// Tells the store's master key from others. None if it had none yet.
    pub master_key_check: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Table(Table),
    Sha256(String),
}

pub(super) enum Line {
    Table(Table),
    Row {
        cells: Vec<Json>,
        bytes: usize,
    },
    /// The checksum, which was right.
    End,
}

pub(super) struct Writer<W: Write> {
    output: BufWriter<W>,
    digest: Sha256,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, header: &Header) -> io::Result<Self> {
        let output = BufWriter::with_capacity(256 << 10, output);
        let mut writer = Self { output, digest: Sha256::new() };
        writer.line(header)?;
        Ok(writer)
    }

    pub fn table(&mut self, table: &Table) -> io::Result<()> {
        self.line(&Mark::Table(table.clone()))
    }

    pub fn row(&mut self, cells: Vec<Value>) -> io::Result<()> {
        let cell = |cell| match cell {
            Value::Text(text) => Json::from(text),
            Value::Int(number) => json!(number),
            Value::Bool(flag) => json!(flag),
            Value::Bytes(bytes) => Json::from(bytes.map(|bytes| BASE64_STANDARD.encode(bytes))),
            Value::List(_) | Value::Unwritable(_) => unreachable!("no column holds this"),
        };
        self.line(&cells.into_iter().map(cell).collect::<Vec<_>>())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.line(&Mark::Sha256(hex::encode(self.digest.clone().finalize())))?;
        self.output.flush()
    }

    fn line(&mut self, line: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        self.digest.update(&bytes);
        self.output.write_all(&bytes)
    }
}

pub(super) struct Reader<R> {
    input: R,
    digest: Sha256,
    lines_read: usize,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Result<(Self, Header)> {
        let mut reader = Self { input, digest: Sha256::new(), lines_read: 0 };
        let line = reader.raw_line(LONGEST_HEADER)?;
        reader.digest.update(&line);
        let header = serde_json::from_slice(&line).map_err(|_| match line.as_slice() {
            [] => anyhow!("the file is empty"),
            line if line.starts_with(br#"{"viewshed_backup""#) => reader.cut_off(),
            _ => {
                anyhow!("this is not what `viewshed backup` writes; if it is compressed, unpack it")
            }
        })?;
        Ok((reader, header))
    }

    pub fn next(&mut self) -> Result<Line> {
        let line = self.raw_line(LONGEST_LINE)?;
        ensure!(line.ends_with(b"\n"), self.cut_off());
        let read = if line.starts_with(b"[") {
            let cells = serde_json::from_slice(&line).with_context(|| self.damaged())?;
            Line::Row { cells, bytes: line.len() }
        } else {
            match serde_json::from_slice(&line).with_context(|| self.damaged())? {
                Mark::Table(table) => Line::Table(table),
                Mark::Sha256(sum) => {
                    let is_right = sum == hex::encode(self.digest.clone().finalize());
                    ensure!(is_right, "the backup is damaged: its checksum does not match");
                    ensure!(self.raw_line(1)?.is_empty(), "the file goes on past the backup's end");
                    Line::End
                }
            }
        };
        self.digest.update(&line);
        Ok(read)
    }

    /// Gives the row just read its columns' types.
    pub fn typed(&self, table: &Table, cells: Vec<Json>) -> Result<Vec<Value>> {
        ensure!(cells.len() == table.columns.len(), self.damaged());
        let typed = cells.into_iter().zip(&table.columns).map(|(cell, column)| {
            Ok(match column.kind {
                ColumnType::Text => Value::Text(serde_json::from_value(cell)?),
                ColumnType::Int => Value::Int(serde_json::from_value(cell)?),
                ColumnType::Bool => Value::Bool(serde_json::from_value(cell)?),
                ColumnType::Bytes => {
                    let text: Option<String> = serde_json::from_value(cell)?;
                    Value::Bytes(text.map(|text| BASE64_STANDARD.decode(text)).transpose()?)
                }
            })
        });
        typed.collect::<Result<_>>().with_context(|| self.damaged())
    }

    pub fn damaged(&self) -> String {
        format!("the backup is damaged at line {}", self.lines_read)
    }

    fn cut_off(&self) -> anyhow::Error {
        anyhow!("the backup is truncated: it breaks off at line {}", self.lines_read)
    }

    fn raw_line(&mut self, longest: u64) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        self.lines_read += 1;
        let read = self.input.by_ref().take(longest).read_until(b'\n', &mut line);
        read.context("cannot read the backup")?;
        Ok(line)
    }
}
