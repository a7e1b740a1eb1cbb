use viewshed_search::{Frame, PassageIndex, Query, Vectors, cosine};

use crate::{fill, unit};

/// The keys that a query finds, where each passage has this cosine to it.
fn ranked(passages: &[(&str, f32)], text: &str, baseline: f32) -> Vec<u64> {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &passages.iter().map(|&(text, _)| text).collect::<Vec<_>>());
    let at = |cosine: f32| vec![cosine, (1.0 - cosine * cosine).sqrt()];
    let frame = Frame::new(&[at(1.0), at(baseline)]);
    let mut vectors = Vectors::new(&frame);
    for (key, &(_, cosine)) in (0..).zip(passages) {
        vectors.put(key, &frame.store(&at(cosine)));
    }
    let candidates = index.scope(["kb"]).candidates(&Query::new(text, 10)).unwrap();
    let hits = candidates.with_meaning(&frame.direction(&at(1.0)), &vectors);
    hits.iter().map(|hit| hit.key).collect()
}

#[test]
fn stray_words_lose_to_meaning_and_a_full_match_wins() {
    let passages = [("the car park", 0.75), ("nghỉ phép năm", 0.85), ("order XR-200", 0.72)];
    assert_eq!(ranked(&passages, "how long is the annual leave", 0.7), [1, 0, 2]);
    assert_eq!(ranked(&passages, "xr200", 0.7), [2, 1, 0]);
}

#[test]
fn what_is_no_nearer_than_unrelated_texts_is_found_only_by_its_words() {
    let passages = [("tea", 0.6), ("coffee", 0.7)];
    assert_eq!(ranked(&passages, "volcano", 0.7), [0; 0]);
    assert_eq!(ranked(&passages, "volcano tea", 0.7), [0]);
    assert_eq!(ranked(&passages, "volcano", 0.1), [1, 0]);
}

#[test]
fn a_scan_that_is_split_between_threads_misses_nothing() {
    let mut passages = vec![("", 0.5); 70_000];
    for (key, cosine) in [(69_999, 0.9), (3, 0.8), (35_000, 0.8)] {
        passages[key].1 = cosine;
    }
    assert_eq!(ranked(&passages, "", 0.0)[..5], [69_999, 3, 35_000, 0, 1]);
}

#[test]
fn whole_numbers_keep_the_cosine_even_beside_one_huge_dimension() {
    let wave = |pace: f32| {
        unit((0..384).map(|at| if at == 9 { 20.0 } else { (at as f32 * pace).sin() }).collect())
    };
    let (unrelated, query) = ([wave(1.0), wave(2.0)], wave(0.1));
    let (frame, baseline) = (Frame::new(&unrelated), cosine(&unrelated[0], &unrelated[1]));
    let mut vectors = Vectors::new(&frame);
    for passage in [0.1, 0.103, 0.11, 0.7].map(wave) {
        vectors.put(5, &frame.store(&passage));
        let exact = (cosine(&query, &passage) - baseline) / (1.0 - baseline);
        assert!((vectors.nearness(&frame.direction(&query), 5).unwrap() - exact).abs() < 2e-3);
    }
    assert_eq!(vectors.keys().count(), 1);
}

/// The worst case for the bound: the low bits point exactly the query's way.
#[test]
fn a_passage_that_wins_by_its_low_bits_alone_is_found() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &[""; 3_000]);
    let frame = Frame::new(&[vec![0.0; 64]]);
    let mut vectors = Vectors::new(&frame);
    for key in 0..3_000 {
        let mut numbers = [0x4f; 64];
        numbers[0] -= u8::from(key != 2_999);
        vectors.put(key, &[&0.001_f32.to_le_bytes()[..], &[0; 4], &numbers].concat());
    }
    let candidates = index.scope(["kb"]).candidates(&Query::new("", 1)).unwrap();
    assert_eq!(candidates.with_meaning(&frame.direction(&[0.125; 64]), &vectors)[0].key, 2_999);
}
