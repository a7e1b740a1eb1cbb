//! Searching a set of bases as if the index held nothing else.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use tantivy::DocId;

use crate::candidates::{Candidates, DEPTH, Searched};
use crate::postings::Postings;
use crate::ranking::{Top, Weight};
use crate::segment::Segment;
use crate::words::all_query_terms;
use crate::{Error, Hit, Query};

/// Some bases as they stood when [`crate::PassageIndex::scope`] was called. It serves any number
/// of searches, and sees no later commit.
pub struct Scope {
    parts: Vec<Part>,
    terms: u64,
}

/// The share of a scope that lies in one segment.
#[derive(Clone)]
pub(crate) struct Part {
    pub segment: Arc<Segment>,
    pub zones: Vec<u32>,
    pub zone_set: FixedBitSet,
    pub passages: usize,
    /// Positions in the segment's `conditional`.
    conditional: Vec<usize>,
}

impl Part {
    /// The passages whose conditions this query does not meet, in order.
    fn absent(&self, query: &Query<'_>) -> Vec<DocId> {
        let conditional = self.conditional.iter().map(|&at| &self.segment.conditional[at]);
        conditional.filter(|(_, own)| !own.are_met_by(query)).map(|&(doc, _)| doc).collect()
    }
}

impl Scope {
    pub(crate) fn new(segments: &[Arc<Segment>], bases: &FixedBitSet) -> Self {
        let mut scope = Self { parts: Vec::new(), terms: 0 };
        for segment in segments {
            let (mut zones, mut passages) = (Vec::new(), 0);
            let mut zone_set = FixedBitSet::with_capacity(segment.zones.len());
            for (number, zone) in segment.zones.iter().enumerate() {
                if bases.contains(zone.base as usize) {
                    zones.push(number as u32);
                    zone_set.insert(number);
                    passages += zone.live_passages as usize;
                    scope.terms += zone.live_terms;
                }
            }
            if zones.is_empty() {
                continue;
            }
            let conditional = (segment.conditional.iter().enumerate())
                .filter(|(_, (doc, _))| zone_set.contains(segment.zone_of[*doc as usize] as usize))
                .map(|(at, _)| at)
                .collect();
            let segment = Arc::clone(segment);
            scope.parts.push(Part { segment, zones, zone_set, passages, conditional });
        }
        scope
    }

    /// The best passages by BM25, best first. Of two with one score, the lower key comes first.
    pub fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        Ok(self.matches(query)?.by_words())
    }

    /// The candidates of a search that goes by words alone.
    pub fn matches(&self, query: &Query<'_>) -> Result<Candidates, Error> {
        self.find(query, query.limit)
    }

    /// The first half of a search that may also go by meaning. With no text, only meaning counts.
    pub fn candidates(&self, query: &Query<'_>) -> Result<Candidates, Error> {
        self.find(query, query.limit.max(DEPTH))
    }

    fn find(&self, query: &Query<'_>, depth: usize) -> Result<Candidates, Error> {
        let searched = |part: &Part| Searched {
            part: part.clone(),
            absent: part.absent(query),
            terms: Vec::new(),
        };
        let mut parts: Vec<_> = self.parts.iter().map(searched).collect();
        let (mut passages, mut length) = (0, self.terms);
        for Searched { part, absent, .. } in &parts {
            passages += (part.passages - absent.len()) as u64;
            for &doc in absent {
                length -= u64::from(part.segment.lengths[doc as usize]);
            }
        }

        let mut ceiling = 0.0;
        for (term, kind) in all_query_terms(query.text) {
            let opened = (parts.iter())
                .map(|searched| Postings::open(&searched.part, &searched.absent, &term))
                .collect::<Result<Vec<_>, _>>()?;
            let weight =
                Weight::new(kind, opened.iter().map(|(_, count)| count).sum(), passages, length);
            ceiling += weight.ceiling;
            for (searched, (postings, count)) in parts.iter_mut().zip(opened) {
                if count > 0 {
                    searched.terms.push((postings, weight));
                }
            }
        }

        let mut top = Top::new(depth);
        for (number, searched) in parts.iter().enumerate() {
            if !searched.terms.is_empty() {
                searched.collect(number, &mut top)?;
            }
        }
        Ok(Candidates { parts, limit: query.limit, ceiling, by_words: top.into_best() })
    }
}
