//! Where one term occurs among the searched passages of one segment.

use std::ops::Range;
use std::sync::Arc;

use tantivy::DocId;
use tantivy::postings::{BlockSegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;

use crate::Error;
use crate::ranking::Weight;
use crate::scope::Part;
use crate::segment::{MAX_ZONE_DOCS, NO_ZONE, Segment};

/// A frequent term within one zone: enough to count it and to bound its score without decoding.
#[derive(Clone, Copy)]
pub(crate) struct ZoneSummary {
    passages: u32,
    /// The least `1 / frequency`.
    rarity: f32,
    /// The least `length / frequency`.
    dilution: f32,
}

#[derive(Clone)]
pub(crate) enum Postings {
    /// Decoded once and filtered: `(passage, frequency)`, and how many were scored or skipped.
    Rare(Arc<Vec<(DocId, u32)>>, usize),
    /// Decoded only in the zones that could reach the top.
    Frequent(Box<BlockSegmentPostings>, Arc<[ZoneSummary]>),
}

impl Postings {
    /// Also returns how many passages of `part`, leaving out the `absent`, have the term.
    pub fn open(part: &Part, absent: &[DocId], term: &str) -> Result<(Self, u64), Error> {
        let segment = &*part.segment;
        let Some(info) = segment.terms.terms().get(term)? else {
            return Ok((Self::Rare(Arc::default(), 0), 0));
        };
        let blocks =
            segment.terms.read_block_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;

        // A summary pays off once it is shorter than the postings, which also bounds its memory.
        if (info.doc_freq as usize) < segment.zones.len().max(MAX_ZONE_DOCS) {
            let mut found = Vec::with_capacity(info.doc_freq as usize);
            for_each_posting(blocks, |doc, frequency| {
                if part.zone_set.contains(segment.zone_of[doc as usize] as usize) {
                    found.push((doc, frequency));
                }
            });
            if !absent.is_empty() {
                found.retain(|(doc, _)| absent.binary_search(doc).is_err());
            }
            let count = found.len() as u64;
            return Ok((Self::Rare(found.into(), 0), count));
        }

        let summaries = summaries(segment, &info, &blocks);
        let mut count: u64 =
            part.zones.iter().map(|&zone| u64::from(summaries[zone as usize].passages)).sum();
        if !absent.is_empty() {
            let mut probe = blocks.clone();
            for &doc in absent {
                let at = probe.seek(doc);
                count -= u64::from(probe.doc(at) == doc);
            }
        }
        Ok((Self::Frequent(Box::new(blocks), summaries), count))
    }

    /// Adds to each searched zone's bound the most that this term scores there.
    pub fn raise_bounds(&self, part: &Part, weight: Weight, bounds: &mut [f32]) {
        let segment = &*part.segment;
        match self {
            Self::Frequent(_, summaries) => {
                for &zone in &part.zones {
                    let summary = summaries[zone as usize];
                    bounds[zone as usize] += weight.bound(summary.rarity, summary.dilution);
                }
            }
            Self::Rare(found, _) => {
                let (mut current, mut before, mut best) = (NO_ZONE, 0.0, 0.0_f32);
                for &(doc, frequency) in found.iter() {
                    let zone = segment.zone_of[doc as usize];
                    if zone != current {
                        (current, before, best) = (zone, bounds[zone as usize], 0.0);
                    }
                    best = best.max(weight.score(frequency, segment.lengths[doc as usize]));
                    bounds[zone as usize] = before + best;
                }
            }
        }
    }

    /// Visits the postings within `docs`. Ranges must come in rising order.
    pub fn visit(&mut self, docs: &Range<DocId>, mut visit: impl FnMut(DocId, u32)) {
        match self {
            Self::Rare(found, passed) => {
                *passed += found[*passed..].partition_point(|&(doc, _)| doc < docs.start);
                let within = found[*passed..].iter().take_while(|&&(doc, _)| doc < docs.end);
                within.for_each(|&(doc, frequency)| visit(doc, frequency));
            }
            Self::Frequent(blocks, _) => {
                let mut from = blocks.seek(docs.start);
                while !blocks.docs().is_empty() {
                    for (&doc, &frequency) in blocks.docs().iter().zip(blocks.freqs()).skip(from) {
                        if doc >= docs.end {
                            return;
                        }
                        visit(doc, frequency);
                    }
                    blocks.advance();
                    from = 0;
                }
            }
        }
    }
}

fn summaries(
    segment: &Segment,
    info: &TermInfo,
    blocks: &BlockSegmentPostings,
) -> Arc<[ZoneSummary]> {
    let term = info.postings_range.start;
    if let Some(known) = segment.summaries.read().get(&term) {
        return Arc::clone(known);
    }
    // Infinite rarity gives a bound of zero.
    let empty = ZoneSummary { passages: 0, rarity: f32::INFINITY, dilution: f32::INFINITY };
    let mut summaries = vec![empty; segment.zones.len()];
    for_each_posting(blocks.clone(), |doc, frequency| {
        if let Some(summary) = summaries.get_mut(segment.zone_of[doc as usize] as usize) {
            let rarity = 1.0 / frequency as f32;
            summary.passages += 1;
            summary.rarity = summary.rarity.min(rarity);
            summary.dilution = summary.dilution.min(segment.lengths[doc as usize] as f32 * rarity);
        }
    });
    Arc::clone(segment.summaries.write().entry(term).or_insert(summaries.into()))
}

fn for_each_posting(mut blocks: BlockSegmentPostings, mut visit: impl FnMut(DocId, u32)) {
    while !blocks.docs().is_empty() {
        for (&doc, &frequency) in blocks.docs().iter().zip(blocks.freqs()) {
            visit(doc, frequency);
        }
        blocks.advance();
    }
}
