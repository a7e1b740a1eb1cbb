//! BM25 over a few texts that are searched once, and are not worth an index.

use itertools::Itertools;

use crate::ranking::Weight;
use crate::words::{TermKind, all_query_terms, for_each_term};

/// The places of those of `texts` that `query` matches, best first.
pub fn rank(texts: impl IntoIterator<Item = impl AsRef<str>>, query: &str) -> Vec<usize> {
    let wanted = all_query_terms(query).into_iter().collect_vec();
    let (mut lengths, mut postings) = (Vec::new(), vec![Vec::<(usize, u32)>::new(); wanted.len()]);
    for (place, text) in texts.into_iter().enumerate() {
        let mut length = 0;
        for_each_term(text.as_ref(), true, |term, kind| {
            length += u32::from(kind == TermKind::Word);
            let Ok(at) = wanted.binary_search_by_key(&term, |(term, _)| term) else { return };
            match postings[at].last_mut() {
                Some((last, frequency)) if *last == place => *frequency += 1,
                _ => postings[at].push((place, 1)),
            }
        });
        lengths.push(length);
    }
    let terms = lengths.iter().copied().map(u64::from).sum();
    let mut scores = vec![0.0_f32; lengths.len()];
    for ((_, kind), postings) in wanted.iter().zip(&postings) {
        let weight = Weight::new(*kind, postings.len() as u64, lengths.len() as u64, terms);
        for &(place, frequency) in postings {
            scores[place] += weight.score(frequency, lengths[place]);
        }
    }
    let matching = scores.iter().positions(|score| *score > 0.0);
    matching.sorted_by(|a, b| scores[*b].total_cmp(&scores[*a])).collect()
}
