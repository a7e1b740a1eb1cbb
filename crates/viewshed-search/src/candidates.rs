//! One search under way: what its words found, and the ranking once its meaning is known too.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tantivy::DocId;

use crate::fusion::{LEAST_NEARNESS, bonus};
use crate::postings::Postings;
use crate::ranking::{Found, Top, Weight};
use crate::scope::Part;
use crate::segment::MAX_ZONE_DOCS;
use crate::{Direction, Error, Hit, Vectors};

/// How many passages each of words and meaning puts forward, unless more are asked for.
pub(crate) const DEPTH: usize = 100;
/// A thread is worth starting for this many vectors.
const VECTORS_PER_THREAD: usize = 32_768;
const ZONES_AT_A_TIME: usize = 16;
/// More of them only wait for memory.
const MOST_THREADS: usize = 4;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS)
});

/// What [`crate::Scope::candidates`] found. It needs no vector, so the query can be embedded
/// meanwhile.
pub struct Candidates {
    pub(crate) parts: Vec<Searched>,
    pub(crate) limit: usize,
    /// The score of a passage that had every term without end.
    pub(crate) ceiling: f32,
    pub(crate) by_words: Vec<Found>,
}

/// One part of the scope, as one query sees it.
pub(crate) struct Searched {
    pub part: Part,
    /// The passages whose conditions the query does not meet, in order.
    pub absent: Vec<DocId>,
    pub terms: Vec<(Postings, Weight)>,
}

impl Candidates {
    /// The best by BM25 alone.
    pub fn by_words(&self) -> Vec<Hit> {
        self.by_words.iter().take(self.limit).map(|found| found.hit).collect()
    }

    /// The best by words and meaning. Every vector in the scope is compared.
    pub fn with_meaning(mut self, query: &Direction, vectors: &Vectors) -> Vec<Hit> {
        assert_eq!(query.dimensions, vectors.dimensions(), "unlike vectors");
        let mut by_meaning = self.nearest(query, vectors);
        // A passage that waits for its vector is taken to be nearer than any that has one, so that
        // nothing unrelated can pass its words.
        let unknown = by_meaning.first().map_or(0.0, |nearest| nearest.hit.score.next_up());

        by_meaning.retain(|near| self.by_words.iter().all(|it| it.hit.key != near.hit.key));
        by_meaning.sort_by_key(|found| (found.part, found.doc));
        for found in &mut by_meaning {
            found.hit.score = self.parts[found.part].score(found.doc);
        }
        let mut top = Top::new(self.limit);
        for mut found in self.by_words.into_iter().chain(by_meaning) {
            let share = found.hit.score / self.ceiling.max(f32::MIN_POSITIVE);
            let nearness = vectors.nearness(query, found.hit.key).unwrap_or(unknown);
            found.hit.score = nearness.max(0.0) + bonus(share);
            top.offer(found);
        }
        top.into_best().iter().map(|found| found.hit).collect()
    }

    fn nearest(&self, query: &Direction, vectors: &Vectors) -> Vec<Found> {
        let shares = self.parts.iter().enumerate().flat_map(|(part, searched)| {
            searched.part.zones.chunks(ZONES_AT_A_TIME).map(move |zones| (part, zones))
        });
        // A thread takes a share at a time, so that one which gets no core holds nothing up.
        let (shares, least) = (Mutex::new(shares), AtomicU32::default());
        let next = || shares.lock().next();
        let scan = || {
            let mut top = Top::above(LEAST_NEARNESS, self.limit.max(DEPTH));
            let mut sifted = Vec::new();
            while let Some((part, zones)) = next() {
                // What one thread has no room for, the whole has none for either.
                top.raise(f32::from_bits(least.fetch_max(top.floor().to_bits(), Relaxed)));
                let Searched { part: Part { segment, .. }, absent, .. } = &self.parts[part];
                let runs = zones.iter().flat_map(|&zone| segment.zones[zone as usize].runs.clone());
                sifted.clear();
                for run in runs.map(|at| &segment.runs[at as usize]) {
                    let keys = run.key..run.key + u64::from(run.count);
                    vectors.sift(query, keys, run.doc, top.floor(), &mut sifted);
                }
                for sifted in &sifted {
                    let (doc, (key, score)) = (sifted.number, vectors.finish(query, sifted));
                    if top.admits(score) && absent.binary_search(&doc).is_err() {
                        top.offer(Found { hit: Hit { key, score }, part, doc });
                    }
                }
            }
            top
        };
        let passages: usize = self.parts.iter().map(|searched| searched.part.passages).sum();
        std::thread::scope(|scope| {
            let helpers = 1..(passages / VECTORS_PER_THREAD).min(*THREADS);
            let start = |_| std::thread::Builder::new().spawn_scoped(scope, scan).ok();
            let helpers: Vec<_> = helpers.filter_map(start).collect();
            let mut top = scan();
            for helper in helpers {
                let theirs = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                theirs.into_best().into_iter().for_each(|found| top.offer(found));
            }
            top.into_best()
        })
    }
}

impl Searched {
    fn is_present(&self, zone: u32, doc: DocId) -> bool {
        self.part.segment.zone_of[doc as usize] == zone && self.absent.binary_search(&doc).is_err()
    }

    /// One passage's BM25. Passages must come in rising order.
    fn score(&mut self, doc: DocId) -> f32 {
        let (length, mut score) = (self.part.segment.lengths[doc as usize], 0.0);
        for (postings, weight) in &mut self.terms {
            postings
                .visit(&(doc..doc + 1), |_, frequency| score += weight.score(frequency, length));
        }
        score
    }

    /// Offers the best by BM25 of this part, which is the scope's `number`th.
    pub fn collect(&self, number: usize, top: &mut Top) -> Result<(), Error> {
        let (segment, mut terms) = (&*self.part.segment, self.terms.clone());
        let mut bounds = vec![0.0; segment.zones.len()];
        for (postings, weight) in &terms {
            postings.raise_bounds(&self.part, *weight, &mut bounds);
        }
        for &zone in &self.part.zones {
            if !top.is_within_reach(bounds[zone as usize]) {
                continue;
            }
            // Terms are added in one order, so a score does not depend on where a passage lies.
            let docs = &segment.zones[zone as usize].docs;
            let mut scores = [0.0; MAX_ZONE_DOCS];
            for (postings, weight) in &mut terms {
                postings.visit(docs, |doc, frequency| {
                    scores[(doc - docs.start) as usize] +=
                        weight.score(frequency, segment.lengths[doc as usize]);
                });
            }
            for (doc, &score) in docs.clone().zip(&scores) {
                if top.admits(score) && self.is_present(zone, doc) {
                    let hit = Hit { key: segment.key(doc)?, score };
                    top.offer(Found { hit, part: number, doc });
                }
            }
        }
        Ok(())
    }
}
