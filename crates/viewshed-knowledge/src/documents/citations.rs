//! A file that is read again is cut differently. Each old passage's id then leads to the new
//! passage that has most of its words.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use itertools::Itertools;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::knowledge::documents::Document as Row;
use viewshed_store::knowledge::editions::PASSAGES_AT_A_TIME;
use viewshed_store::knowledge::readings;

use super::filing::Edition;

/// Of a longer document only a sample of the pairs is kept, which bounds the memory.
const PASSAGES_IN_FULL: i64 = 2_000;

/// Where each pair of neighbouring words stands in the new edition. None if in several passages.
struct Pairs {
    one_in: u64,
    positions: HashMap<u64, Option<i64>>,
}

impl Pairs {
    fn of(text: &str, one_in: u64) -> impl Iterator<Item = u64> {
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let hash = |pair: (&str, &str)| FixedState::default().hash_one(pair);
        words.tuple_windows().map(hash).filter(move |hash| hash.is_multiple_of(one_in))
    }

    fn learn(&mut self, position: i64, text: &str) {
        for pair in Self::of(text, self.one_in) {
            let known = self.positions.entry(pair).or_insert(Some(position));
            *known = known.filter(|&first| first == position);
        }
    }

    fn closest_to(&self, text: &str) -> Option<i64> {
        let votes = Self::of(text, self.one_in).filter_map(|pair| *self.positions.get(&pair)?);
        let best = votes.counts().into_iter().max_by_key(|&(at, votes)| (votes, Reverse(at)));
        best.map(|(position, _)| position)
    }
}

pub(super) async fn carry_over(operator: &Operator, old: &Row, new: &Edition) -> Result<()> {
    let (db, org) = (operator.db(), operator.org());
    let batches = |row: &Row| {
        (row.first_position..row.first_position + row.passages).step_by(PASSAGES_AT_A_TIME)
    };
    let one_in = 1 + (new.row.passages / PASSAGES_IN_FULL).unsigned_abs();
    let mut pairs = Pairs { one_in, positions: HashMap::default() };
    for from in batches(&new.row) {
        for (position, _, text) in readings::texts(db, org, &new.row.edition, from).await? {
            pairs.learn(position, &text);
        }
    }

    let (mut successors, mut latest) = (HashMap::default(), new.row.first_position);
    for from in batches(old) {
        let mut former = Vec::new();
        for (position, id, text) in readings::texts(db, org, &old.edition, from).await? {
            latest = pairs.closest_to(&text).unwrap_or(latest);
            successors.insert(position, latest);
            former.push((id, latest));
        }
        save(operator, new, former).await?;
    }

    // The ids that already led to the old passages move on with them.
    let mut after = String::new();
    loop {
        let mut former = readings::former(db, org, &old.edition, &after).await?;
        let Some((last, _)) = former.last() else { return Ok(()) };
        after = last.to_string();
        for (_, position) in &mut former {
            *position = successors.get(position).copied().unwrap_or(new.row.first_position);
        }
        save(operator, new, former).await?;
    }
}

async fn save(operator: &Operator, new: &Edition, former: Vec<(Id, i64)>) -> Result<()> {
    let transaction = new.go_on(operator.service(), operator.org()).await?;
    readings::put_former(&transaction, operator.org(), &new.row.edition, former).await?;
    Ok(transaction.commit().await?)
}
