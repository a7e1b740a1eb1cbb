//! A child's passages, kept in a file: a small document can hold a great deal of text.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Excerpt, Refusal};

/// A document's passages, which are read in order and once.
#[derive(Debug)]
pub struct Excerpts {
    spool: BufReader<File>,
    left: usize,
}

/// Writes the refusal, or else the number of passages and then each of them.
pub(crate) fn write(
    outcome: &Result<Vec<Excerpt>, Refusal>,
    mut out: impl Write,
) -> io::Result<()> {
    serde_json::to_writer(&mut out, &outcome.as_ref().map(Vec::len))?;
    for excerpt in outcome.iter().flatten() {
        serde_json::to_writer(&mut out, excerpt)?;
    }
    out.flush()
}

pub(crate) fn read(mut spool: File) -> io::Result<Result<Excerpts, Refusal>> {
    spool.rewind()?;
    let mut spool = BufReader::new(spool);
    let count: Result<usize, Refusal> = next_object(&mut spool)?;
    Ok(count.map(|left| Excerpts { spool, left }))
}

fn next_object<T: DeserializeOwned>(spool: &mut BufReader<File>) -> io::Result<T> {
    Ok(Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(spool))?)
}

impl Iterator for Excerpts {
    type Item = io::Result<Excerpt>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        Some(next_object(&mut self.spool))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Excerpts {}
