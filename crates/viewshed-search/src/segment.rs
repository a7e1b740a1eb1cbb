//! What is kept in memory about one segment: its zones, and their statistics.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use tantivy::columnar::{Column, StrColumn};
use tantivy::schema::Field;
use tantivy::{DocId, InvertedIndexReader, SegmentReader};

use crate::postings::ZoneSummary;
use crate::schema::{BASE, CONDITIONS, KEY, LENGTH};
use crate::{Conditions, Error};

/// Large bases are cut into zones of this size, which keeps their score bounds tight.
pub(crate) const MAX_ZONE_DOCS: usize = 128;

/// The zone of a deleted passage. No scope contains it.
pub(crate) const NO_ZONE: u32 = u32::MAX;

/// Numbers the bases, so that a scope can be a bit set.
#[derive(Default)]
pub(crate) struct BaseNumbers(RwLock<HashMap<Box<str>, u32>>);

impl BaseNumbers {
    fn assign(&self, base: &str) -> u32 {
        let mut numbers = self.0.write();
        let next = numbers.len() as u32;
        *numbers.entry(base.into()).or_insert(next)
    }

    pub fn set_of(
        &self,
        bases: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> fixedbitset::FixedBitSet {
        let numbers = self.0.read();
        let known = bases.into_iter().filter_map(|base| numbers.get(base.as_ref()));
        known.map(|&number| number as usize).collect()
    }
}

/// Neighbouring passages of one base: the unit in which a search counts, skips and scores.
pub(crate) struct Zone {
    pub base: u32,
    pub docs: Range<DocId>,
    pub live_passages: u32,
    pub live_terms: u64,
    /// Positions in the segment's `runs`.
    pub runs: Range<u32>,
}

/// Live passages that follow each other both in a zone and by their keys, as a document's do.
pub(crate) struct Run {
    pub doc: DocId,
    pub count: u32,
    pub key: u64,
}

/// A segment as of one set of deletions.
pub(crate) struct Segment {
    pub reader: SegmentReader,
    pub terms: Arc<InvertedIndexReader>,
    pub keys: Column<u64>,
    pub zones: Vec<Zone>,
    pub runs: Vec<Run>,
    pub zone_of: Vec<u32>,
    pub lengths: Vec<u32>,
    /// Live passages that have conditions, in order.
    pub conditional: Vec<(DocId, Conditions)>,
    /// Made for a frequent term when it is first searched for, and keyed by its postings' offset.
    pub summaries: RwLock<HashMap<usize, Arc<[ZoneSummary]>>>,
}

impl Segment {
    pub fn load(reader: &SegmentReader, terms: Field, bases: &BaseNumbers) -> Result<Self, Error> {
        let columns = reader.fast_fields();
        let base_column = columns.str(BASE)?.ok_or_else(|| lacks(BASE))?;
        let base_numbers = number_bases(&base_column, bases)?;
        let length_column = columns.u64(LENGTH)?;
        let condition_column = columns.str(CONDITIONS)?;

        let size = reader.max_doc() as usize;
        let mut segment = Self {
            reader: reader.clone(),
            terms: reader.inverted_index(terms)?,
            keys: columns.u64(KEY)?,
            zones: Vec::new(),
            runs: Vec::new(),
            zone_of: vec![NO_ZONE; size],
            lengths: vec![0; size],
            conditional: Vec::new(),
            summaries: RwLock::default(),
        };
        for doc in reader.doc_ids_alive() {
            let base = base_column.ords().first(doc).and_then(|at| base_numbers.get(at as usize));
            let length = length_column.first(doc).ok_or_else(|| lacks(LENGTH))?;
            segment.place(doc, *base.ok_or_else(|| lacks(BASE))?, length);
            segment.join_run(doc, segment.key(doc)?);
            if let Some(column) = &condition_column
                && let Some(ordinal) = column.ords().first(doc)
            {
                let mut json = String::new();
                column.ord_to_str(ordinal, &mut json)?;
                segment.conditional.push((doc, serde_json::from_str(&json)?));
            }
        }
        Ok(segment)
    }

    fn place(&mut self, doc: DocId, base: u32, length: u64) {
        match self.zones.last_mut() {
            Some(zone) if zone.base == base && doc - zone.docs.start < MAX_ZONE_DOCS as u32 => {
                zone.docs.end = doc + 1;
                zone.live_passages += 1;
                zone.live_terms += length;
            }
            _ => {
                let (docs, runs) = (doc..doc + 1, self.runs.len() as u32..self.runs.len() as u32);
                self.zones.push(Zone { base, docs, live_passages: 1, live_terms: length, runs });
            }
        }
        self.zone_of[doc as usize] = self.zones.len() as u32 - 1;
        self.lengths[doc as usize] = length as u32;
    }

    /// For the passage that was placed last.
    fn join_run(&mut self, doc: DocId, key: u64) {
        let Some(zone) = self.zones.last_mut() else { return };
        match self.runs[zone.runs.start as usize..].last_mut() {
            Some(run) if (run.doc + run.count, run.key + u64::from(run.count)) == (doc, key) => {
                run.count += 1;
            }
            _ => {
                self.runs.push(Run { doc, count: 1, key });
                zone.runs.end += 1;
            }
        }
    }

    pub fn is_view_of(&self, reader: &SegmentReader) -> bool {
        self.reader.segment_id() == reader.segment_id()
            && self.reader.num_deleted_docs() == reader.num_deleted_docs()
    }

    pub fn key(&self, doc: DocId) -> Result<u64, Error> {
        self.keys.first(doc).ok_or_else(|| lacks(KEY))
    }
}

fn number_bases(column: &StrColumn, bases: &BaseNumbers) -> Result<Vec<u32>, Error> {
    let mut numbers = Vec::with_capacity(column.num_terms());
    let mut names = column.dictionary().stream()?;
    while names.advance() {
        numbers.push(bases.assign(&String::from_utf8_lossy(names.key())));
    }
    Ok(numbers)
}

fn lacks(column: &str) -> Error {
    Error::Damaged(format!("a passage has no {column}"))
}
