//! Random histories, checked against a naive BM25 and against a world without the hidden parts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use viewshed_search::{Conditions, Direction, Frame, Hit, Passage, PassageIndex, Query, Vectors};

use crate::unit;

const VISIBLE: [&str; 2] = ["b0", "b2"];
const NOW: i64 = 5;

#[derive(Debug, Clone)]
enum Step {
    Put { base: u8, item: u8, texts: Vec<String>, conditions: Conditions },
    RemoveItem { base: u8, item: u8 },
    RemoveBase(u8),
    Commit,
    Erase,
}

#[derive(Clone)]
struct Row {
    key: u64,
    base: String,
    item: String,
    text: String,
    conditions: Conditions,
}

impl Row {
    fn is_searched(&self) -> bool {
        let Conditions { expires_at, conversation, sources } = &self.conditions;
        VISIBLE.contains(&self.base.as_str())
            && !matches!(expires_at, Some(..=NOW))
            && conversation.as_deref() != Some("other")
            && !sources.contains(&"hidden".to_owned())
    }

    fn passage(&self) -> Passage<'_> {
        let conditions = self.conditions.clone();
        Passage { conditions, ..Passage::new(self.key, &self.base, &self.item, &self.text) }
    }
}

/// A few words are everywhere and most are rare, so both kinds of postings are read.
fn text(max_words: usize) -> impl Strategy<Value = String> {
    let word = prop_oneof![0..3, 0..12, 0..400].prop_map(|rank| format!("w{rank}"));
    prop::collection::vec(word, 1..=max_words).prop_map(|words| words.join(" "))
}

fn conditions() -> impl Strategy<Value = Conditions> {
    let conversation = prop::option::of("this|other");
    let sources = prop::collection::vec("readable|hidden", 0..2);
    let some = (prop::option::of(NOW - 1..NOW + 3), conversation, sources).prop_map(
        |(expires_at, conversation, sources)| Conditions { expires_at, conversation, sources },
    );
    prop_oneof![2 => Just(Conditions::default()), 1 => some]
}

fn step() -> impl Strategy<Value = Step> {
    let texts = prop_oneof![
        6 => prop::collection::vec(text(8), 1..6),
        1 => prop::collection::vec(text(8), 100..300),
    ];
    prop_oneof![
        14 => (0..4_u8, 0..5_u8, texts, conditions())
            .prop_map(|(base, item, texts, conditions)| Step::Put { base, item, texts, conditions }),
        3 => (0..4_u8, 0..5_u8).prop_map(|(base, item)| Step::RemoveItem { base, item }),
        1 => (0..4_u8).prop_map(Step::RemoveBase),
        3 => Just(Step::Commit),
        1 => Just(Step::Erase),
    ]
}

/// Sixty-four directions, so that many passages tie and others are close.
fn vector_of(seed: u64) -> Vec<f32> {
    let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
    let number =
        |at: u64| (at as f32 * (1.0 + bits as f32 / 500.0)).sin() + f32::from(at == 3) * 5.0;
    unit((0..70).map(number).collect())
}

/// Every seventh passage still waits for its own.
fn vectors_of(frame: &Frame, keys: impl Iterator<Item = u64>) -> Vectors {
    let mut vectors = Vectors::new(frame);
    keys.filter(|key| key % 7 != 0).for_each(|key| vectors.put(key, &frame.store(&vector_of(key))));
    vectors
}

/// Returns the rows that are left.
fn replay(index: &PassageIndex, steps: &[Step]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut keys = 0..;
    let mut batch = index.batch();
    for step in steps {
        if let Step::Put { base, item, .. } | Step::RemoveItem { base, item } = step {
            let item = format!("{base}/{item}");
            batch.remove_item(&item);
            rows.retain(|row| row.item != item);
        }
        match step {
            Step::Put { base, item, texts, conditions } => {
                for (text, key) in texts.iter().zip(&mut keys) {
                    let (base, item) = (format!("b{base}"), format!("{base}/{item}"));
                    let (text, conditions) = (text.clone(), conditions.clone());
                    let row = Row { key, base, item, text, conditions };
                    batch.add(&row.passage()).unwrap();
                    rows.push(row);
                }
            }
            Step::RemoveItem { .. } => {}
            Step::RemoveBase(base) => {
                let base = format!("b{base}");
                batch.remove_base(&base);
                rows.retain(|row| row.base != base);
            }
            Step::Commit | Step::Erase => {
                batch.commit("").unwrap();
                if matches!(step, Step::Erase) {
                    index.erase_removed().unwrap();
                }
                batch = index.batch();
            }
        }
    }
    batch.commit("").unwrap();
    rows
}

fn query(text: &str, limit: usize) -> Query<'_> {
    let source_is_readable = &|source: &str| source == "readable";
    Query { text, limit, now: NOW, conversation: Some("this"), source_is_readable }
}

fn search(index: &PassageIndex, text: &str, limit: usize) -> Vec<Hit> {
    index.scope(VISIBLE).search(&query(text, limit)).unwrap()
}

fn joined(index: &PassageIndex, text: &str, by: (&Direction, &Vectors), limit: usize) -> Vec<Hit> {
    index.scope(VISIBLE).candidates(&query(text, limit)).unwrap().with_meaning(by.0, by.1)
}

/// An index that never held anything but these rows, added in another order.
fn fill_with(index: &PassageIndex, rows: &[Row]) {
    let mut batch = index.batch();
    for row in rows.iter().rev() {
        batch.add(&Passage::new(row.key, &row.base, &row.item, &row.text)).unwrap();
    }
    batch.commit("").unwrap();
}

/// The textbook formula, with a quarter for each two neighbours, in order of key.
fn naive_bm25(rows: &[Row], query: &str) -> Vec<(u64, f64)> {
    let passages: Vec<Vec<&str>> = rows.iter().map(|row| row.text.split(' ').collect()).collect();
    let count = passages.len() as f64;
    let average = passages.iter().map(Vec::len).sum::<usize>() as f64 / count;
    let mut scores = vec![0.0; rows.len()];
    let query: Vec<_> = query.split(' ').collect();
    for term in query.windows(1).chain(query.windows(2)).collect::<std::collections::BTreeSet<_>>()
    {
        let repeats = |words: &[&str]| words.windows(term.len()).filter(|&it| it == term).count();
        let matching = passages.iter().filter(|words| repeats(words) > 0).count() as f64;
        let share = if term.len() == 2 { 0.25 } else { 1.0 };
        let idf = (1.0 + (count - matching + 0.5) / (matching + 0.5)).ln();
        for (score, words) in scores.iter_mut().zip(&passages) {
            let frequency = repeats(words) as f64;
            let norm = 1.2 * (0.25 + 0.75 * words.len() as f64 / average);
            *score += share * idf * frequency * 2.2 / (frequency + norm);
        }
    }
    rows.iter().map(|row| row.key).zip(scores).filter(|&(_, score)| score > 0.0).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        max_shrink_iters: 64,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn results_are_naive_bm25_over_the_searched_passages_alone(
        steps in prop::collection::vec(step(), 5..40),
        queries in prop::collection::vec(text(4), 12),
    ) {
        let directories = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let [whole, bare] = directories.each_ref().map(|d| PassageIndex::open(d.path()).unwrap());
        let mut rows = replay(&whole, &steps);
        rows.retain(Row::is_searched);
        fill_with(&bare, &rows);

        for query in &queries {
            let all = search(&whole, query, usize::MAX);
            prop_assert_eq!(&all, &search(&bare, query, usize::MAX), "hidden passages showed");
            prop_assert!(all.is_sorted_by_key(|hit| (-hit.score, hit.key)));
            for limit in [1, 3, 10] {
                prop_assert_eq!(&search(&whole, query, limit)[..], &all[..limit.min(all.len())]);
            }

            let mut by_key = all;
            by_key.sort_by_key(|hit| hit.key);
            let expected = naive_bm25(&rows, query);
            prop_assert_eq!(by_key.len(), expected.len());
            for (hit, (key, score)) in by_key.iter().zip(expected) {
                prop_assert_eq!(hit.key, key);
                prop_assert!((f64::from(hit.score) / score - 1.0).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn hidden_and_deleted_vectors_and_their_order_change_no_result(
        steps in prop::collection::vec(step(), 5..40),
        queries in prop::collection::vec((text(4), any::<u64>()), 6),
    ) {
        let directories = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let [whole, bare] = directories.each_ref().map(|d| PassageIndex::open(d.path()).unwrap());
        let mut rows = replay(&whole, &steps);
        rows.retain(Row::is_searched);
        fill_with(&bare, &rows);
        let written = |step: &Step| if let Step::Put { texts, .. } = step { texts.len() } else { 0 };
        let keys = 0..steps.iter().map(written).sum::<usize>() as u64;
        let frame = &Frame::new(&[1, 2, 3].map(vector_of));
        let (all, mut swept) = (vectors_of(frame, keys.clone()), vectors_of(frame, keys));
        let own = vectors_of(frame, rows.iter().rev().map(|row| row.key));
        swept.retain(|key| rows.binary_search_by_key(&key, |row| row.key).is_ok());
        prop_assert_eq!(swept.keys().count(), own.keys().count());

        for (text, seed) in &queries {
            let query = &frame.direction(&vector_of(*seed));
            let among = |vectors| (query, vectors);
            let best = joined(&bare, text, among(&own), 100);
            prop_assert_eq!(&best, &joined(&whole, text, among(&all), 100));
            prop_assert_eq!(&best, &joined(&whole, text, among(&swept), 100));
            prop_assert!(best.is_sorted_by_key(|hit| (-hit.score, hit.key)));
            prop_assert_eq!(&joined(&whole, text, among(&all), 3)[..], &best[..best.len().min(3)]);

            // A passage that only meaning puts forward gets its words' full score too.
            let everything = joined(&whole, text, among(&all), usize::MAX);
            prop_assert!(best.iter().all(|hit| everything.contains(hit)));

            // The scan, with its bounds, finds what comparing each in full does.
            let hit = |row: &Row| Some(Hit { key: row.key, score: own.nearness(query, row.key)? });
            let mut nearest: Vec<_> = rows.iter().filter_map(hit).collect();
            nearest.retain(|hit| hit.score >= 0.05);
            nearest.sort_by(|one, other| other.score.total_cmp(&one.score));
            nearest.truncate(100);
            prop_assert_eq!(joined(&whole, "", among(&all), 100), nearest);

            let matching: Vec<_> = search(&bare, text, usize::MAX).iter().map(|it| it.key).collect();
            let mut below_unmatched = best.iter().skip_while(|hit| matching.contains(&hit.key));
            prop_assert!(below_unmatched.all(|hit| hit.key % 7 != 0), "one that waits was passed");
        }
    }
}
