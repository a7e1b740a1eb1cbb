//! Random histories, checked against a naive BM25 and against a world without the hidden parts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use viewshed_search::{Conditions, Hit, Passage, PassageIndex, Query};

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

fn search(index: &PassageIndex, text: &str, limit: usize) -> Vec<Hit> {
    let source_is_readable = &|source: &str| source == "readable";
    let query = Query { text, limit, now: NOW, conversation: Some("this"), source_is_readable };
    index.scope(VISIBLE).search(&query).unwrap()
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

        let mut batch = bare.batch();
        for row in rows.iter().rev() {
            batch.add(&Passage::new(row.key, &row.base, &row.item, &row.text)).unwrap();
        }
        batch.commit("").unwrap();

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
}
