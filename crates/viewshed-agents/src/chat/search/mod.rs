//! Finding conversations by their words.
//!
//! A table of words would be ten times the size of the messages, and slow every answer. So a node
//! indexes a person's conversations in memory when they first search, and from then on reads only
//! those whose stamp has changed.

mod index;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use index::{Index, words_of};
use itertools::Itertools;
use parking_lot::Mutex;
use viewshed_core::{Id, Timestamp, check_text, fold};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_store::agents::words::{self, Stamped};

use crate::Agents;
use crate::runs::authority::{reads_all, sees};

const MAX_QUERY: usize = 500;
const MAX_WORDS: usize = 32;
const CONVERSATIONS_AT_A_TIME: usize = 250;
const DELIVERIES_AT_A_TIME: usize = 2_000;
const IDLE: Duration = Duration::from_mins(30);
/// For all people together. The latest to search keeps theirs, whatever its size.
const MAX_BYTES: usize = 128 << 20;

/// By organisation and person.
#[derive(Default)]
pub(crate) struct Indexes(Mutex<HashMap<(Id, Id), Entry>>);

struct Entry {
    kept: Arc<tokio::sync::Mutex<Kept>>,
    used_at: Instant,
    bytes: usize,
}

#[derive(Default)]
struct Kept {
    index: Index,
    /// What `index` is whole for.
    stamp_sum: Option<(i64, i64)>,
}

impl Indexes {
    fn of(&self, caller: &Caller) -> Arc<tokio::sync::Mutex<Kept>> {
        let (mut all, used_at) = (self.0.lock(), Instant::now());
        let entry = all.entry((caller.org().clone(), caller.person().clone()));
        let entry = entry.or_insert_with(|| Entry { kept: Arc::default(), used_at, bytes: 0 });
        entry.used_at = used_at;
        entry.kept.clone()
    }

    /// Notes the size of the caller's, and drops the longest idle ones until the rest fit.
    fn weigh(&self, caller: &Caller, bytes: usize) {
        let mut all = self.0.lock();
        if let Some(entry) = all.get_mut(&(caller.org().clone(), caller.person().clone())) {
            entry.bytes = bytes;
        }
        let mut total = 0;
        let latest_first = all.values().sorted_by_key(|entry| Reverse(entry.used_at));
        let first_over = latest_first.enumerate().find(|(place, entry)| {
            total += entry.bytes;
            *place > 0 && total > MAX_BYTES
        });
        if let Some(cutoff) = first_over.map(|(_, entry)| entry.used_at) {
            all.retain(|_, entry| entry.used_at > cutoff);
        }
    }
}

pub(crate) async fn prune(operator: Operator) -> Result<()> {
    let Indexes(all) = &operator.service().subject::<Agents>().searches;
    all.lock().retain(|_, entry| entry.used_at.elapsed() < IDLE);
    Ok(())
}

/// The caller's conversations that hold each word of `query`, in their title or in a message that
/// the caller can read now, with when each was last written in.
pub(super) async fn find(
    caller: &Caller,
    query: &str,
    agent: Option<&Id>,
) -> Result<Vec<(Timestamp, Id)>> {
    check_text("q", query, MAX_QUERY)?;
    let folded = fold(query);
    let wanted = words_of(&folded).unique().collect_vec();
    if wanted.len() > MAX_WORDS {
        return Err(Error::invalid(format!("a search can have at most {MAX_WORDS} words")));
    }
    let kept = caller.service().subject::<Agents>().searches.of(caller);
    let mut kept = kept.lock().await;
    catch_up(caller, &mut kept).await?;
    let index = &mut kept.index;

    let mut found: Option<HashSet<usize>> = None;
    for word in wanted {
        let is_left = |place: usize| found.as_ref().is_none_or(|found| found.contains(&place));
        let mut texts = index.holding(word);
        texts.retain(|at| is_left(index.texts[*at].conversation));
        found = Some(readable_in(caller, index, &texts).await?);
    }
    let (access, mut seen) = (caller.index(), HashMap::default());
    let found = found.into_iter().flatten().filter_map(|place| index.conversations[place].as_ref());
    let listed = found.filter(|it| {
        agent.is_none_or(|agent| *agent == it.agent)
            && *seen.entry(&it.agent).or_insert_with(|| sees(&access, caller.person(), &it.agent))
    });
    Ok(listed.map(|it| (it.updated_at, it.conversation.clone())).collect())
}

/// The conversations in which the caller can read any of `texts`.
async fn readable_in(
    caller: &Caller,
    index: &mut Index,
    texts: &[usize],
) -> Result<HashSet<usize>> {
    let version = caller.access_version();
    let (mut places, mut unchecked) = (HashSet::default(), HashMap::default());
    for &at in texts {
        let text = &index.texts[at];
        match (&text.delivery, text.readable.filter(|(then, _)| *then == version)) {
            (None, _) | (_, Some((_, true))) => drop(places.insert(text.conversation)),
            (Some(delivery), None) => drop(unchecked.insert(delivery.clone(), at)),
            (_, Some((_, false))) => {}
        }
    }
    unchecked.retain(|_, at| !places.contains(&index.texts[*at].conversation));
    for some in unchecked.keys().collect_vec().chunks(DELIVERIES_AT_A_TIME) {
        let rows = words::sources_of(caller.db(), caller.org(), some).await?;
        let access = caller.index();
        for (delivery, sources) in rows {
            let is_readable = reads_all(&access, caller.person(), &sources.0);
            let text = &mut index.texts[unchecked[&delivery]];
            text.readable = Some((version, is_readable));
            places.extend(is_readable.then_some(text.conversation));
        }
    }
    Ok(places)
}

/// It may be dropped at any await, and then the next search goes on from there.
async fn catch_up(caller: &Caller, kept: &mut Kept) -> Result<()> {
    let (db, org, person) = (caller.db(), caller.org(), caller.person());
    let sum = words::stamp_sum(db, org, person).await?;
    if kept.stamp_sum == Some(sum) {
        return Ok(());
    }
    kept.stamp_sum = None;
    let mut lacking = stamps(caller, &kept.index, sum).await?;
    if kept.index.is_mostly_outdated() {
        kept.index = Index::default();
    }
    let (index, sum) = (&mut kept.index, sum_of(&lacking));
    for place in &mut index.conversations {
        place.take_if(|old| lacking.get(&old.conversation).is_none_or(|it| it.stamp != old.stamp));
        place.as_ref().and_then(|current| lacking.remove(&current.conversation));
    }

    let mut lacking = lacking.into_values().collect_vec();
    while !lacking.is_empty() {
        let some = lacking.split_off(lacking.len().saturating_sub(CONVERSATIONS_AT_A_TIME));
        let (first, ids) =
            (index.conversations.len(), some.iter().map(|it| &it.conversation).collect_vec());
        index.conversations.resize_with(first + some.len(), || None);
        let places: HashMap<&Id, usize> = ids.iter().copied().zip(first..).collect();
        let add = |it: words::Text| index.add(places[&it.conversation], it.delivery, &it.text);
        words::each_text(db, org, &ids, add).await?;
        index.conversations.truncate(first);
        index.conversations.extend(some.into_iter().map(Some));
    }
    kept.stamp_sum = Some(sum);
    caller.service().subject::<Agents>().searches.weigh(caller, kept.index.bytes);
    Ok(())
}

/// The stamps of all of the caller's conversations, which add up to `sum` unless one changes
/// meanwhile. Usually only the latest differ from those that `index` knows.
async fn stamps(caller: &Caller, index: &Index, sum: (i64, i64)) -> Result<HashMap<Id, Stamped>> {
    let read = |since| words::stamps(caller.db(), caller.org(), caller.person(), since);
    let keyed = |it: Stamped| (it.conversation.clone(), it);
    let known = || index.conversations.iter().flatten();
    if let Some(latest) = known().map(|it| it.updated_at).max() {
        let newer = read(latest).await?;
        let all = known().cloned().chain(newer).map(keyed).collect();
        if sum_of(&all) == sum {
            return Ok(all);
        }
    }
    Ok(read(Timestamp::default()).await?.into_iter().map(keyed).collect())
}

fn sum_of(stamps: &HashMap<Id, Stamped>) -> (i64, i64) {
    (stamps.len() as i64, stamps.values().map(|it| it.stamp).sum())
}
