//! Searching a set of bases as if the index held nothing else.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use tantivy::DocId;

use crate::postings::Postings;
use crate::ranking::{Top, Weight};
use crate::segment::{MAX_ZONE_DOCS, Segment};
use crate::words::all_query_terms;
use crate::{Error, Hit, Query};

/// Some bases as they stood when [`crate::PassageIndex::scope`] was called. It serves any number
/// of searches, and sees no later commit.
pub struct Scope {
    parts: Vec<Part>,
    passages: u64,
    terms: u64,
}

/// The share of a scope that lies in one segment.
pub(crate) struct Part {
    pub segment: Arc<Segment>,
    pub zones: Vec<u32>,
    pub zone_set: FixedBitSet,
    /// Positions in the segment's `conditional`.
    conditional: Vec<usize>,
}

impl Part {
    /// The passages whose conditions this query does not meet, in order.
    fn absent(&self, query: &Query<'_>) -> Vec<DocId> {
        let conditional = self.conditional.iter().map(|&at| &self.segment.conditional[at]);
        conditional.filter(|(_, own)| !own.are_met_by(query)).map(|&(doc, _)| doc).collect()
    }

    fn collect(
        &self,
        absent: &[DocId],
        terms: &mut [(Postings, Weight)],
        top: &mut Top,
    ) -> Result<(), Error> {
        let segment = &*self.segment;
        let mut bounds = vec![0.0; segment.zones.len()];
        for (postings, weight) in &*terms {
            postings.raise_bounds(self, *weight, &mut bounds);
        }
        for &zone in &self.zones {
            if !top.is_within_reach(bounds[zone as usize]) {
                continue;
            }
            // Terms are added in one order, so a score does not depend on where a passage lies.
            let docs = &segment.zones[zone as usize].docs;
            let mut scores = [0.0; MAX_ZONE_DOCS];
            for (postings, weight) in &mut *terms {
                postings.visit(docs, |doc, frequency| {
                    scores[(doc - docs.start) as usize] +=
                        weight.score(frequency, segment.lengths[doc as usize]);
                });
            }
            for (doc, &score) in docs.clone().zip(&scores) {
                if top.admits(score)
                    && segment.zone_of[doc as usize] == zone
                    && absent.binary_search(&doc).is_err()
                {
                    top.offer(Hit { key: segment.key(doc)?, score });
                }
            }
        }
        Ok(())
    }
}

impl Scope {
    pub(crate) fn new(segments: &[Arc<Segment>], bases: &FixedBitSet) -> Self {
        let mut scope = Self { parts: Vec::new(), passages: 0, terms: 0 };
        for segment in segments {
            let mut zones = Vec::new();
            let mut zone_set = FixedBitSet::with_capacity(segment.zones.len());
            for (number, zone) in segment.zones.iter().enumerate() {
                if bases.contains(zone.base as usize) {
                    zones.push(number as u32);
                    zone_set.insert(number);
                    scope.passages += u64::from(zone.live_passages);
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
            scope.parts.push(Part { segment: Arc::clone(segment), zones, zone_set, conditional });
        }
        scope
    }

    /// The best passages by BM25, best first. Of two with one score, the lower key comes first.
    pub fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        let absent: Vec<_> = self.parts.iter().map(|part| part.absent(query)).collect();
        let (mut passages, mut length) = (self.passages, self.terms);
        for (part, absent) in self.parts.iter().zip(&absent) {
            for &doc in absent {
                passages -= 1;
                length -= u64::from(part.segment.lengths[doc as usize]);
            }
        }

        let mut terms_by_part: Vec<_> = self.parts.iter().map(|_| Vec::new()).collect();
        for (term, kind) in all_query_terms(query.text) {
            let opened = (self.parts.iter().zip(&absent))
                .map(|(part, absent)| Postings::open(part, absent, &term))
                .collect::<Result<Vec<_>, _>>()?;
            let weight =
                Weight::new(kind, opened.iter().map(|(_, count)| count).sum(), passages, length);
            for (terms, (postings, count)) in terms_by_part.iter_mut().zip(opened) {
                if count > 0 {
                    terms.push((postings, weight));
                }
            }
        }

        let mut top = Top::new(query.limit);
        for ((part, absent), mut terms) in self.parts.iter().zip(&absent).zip(terms_by_part) {
            if !terms.is_empty() {
                part.collect(absent, &mut terms, &mut top)?;
            }
        }
        Ok(top.into_hits())
    }
}
