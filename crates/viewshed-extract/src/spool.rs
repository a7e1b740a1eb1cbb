//! A child's passages, kept in a file: a small document can hold a great deal of text.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Excerpt, Reading, Refusal};

/// A document's passages, which are read in order and once.
#[derive(Debug)]
pub struct Excerpts {
    spool: BufReader<File>,
    left: usize,
    unread_pages: Vec<u32>,
}

impl Excerpts {
    /// As [`Reading::unread_pages`].
    pub fn unread_pages(&self) -> &[u32] {
        &self.unread_pages
    }
}

/// Writes the refusal, or else the number of passages, the unread pages and each passage.
pub(crate) fn write(outcome: &Result<Reading, Refusal>, mut out: impl Write) -> io::Result<()> {
    let head = outcome.as_ref().map(|reading| (reading.passages.len(), &reading.unread_pages));
    serde_json::to_writer(&mut out, &head)?;
    for excerpt in outcome.iter().flat_map(|reading| &reading.passages) {
        serde_json::to_writer(&mut out, excerpt)?;
    }
    out.flush()
}

pub(crate) fn read(mut spool: File) -> io::Result<Result<Excerpts, Refusal>> {
    spool.rewind()?;
    let mut spool = BufReader::new(spool);
    let head: Result<(usize, Vec<u32>), Refusal> = next_object(&mut spool)?;
    Ok(head.map(|(left, unread_pages)| Excerpts { spool, left, unread_pages }))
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
