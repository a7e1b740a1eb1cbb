//! Searching what a person may read, and nothing else.

mod backlog;
pub(crate) mod follower;
mod loaded;
pub(crate) mod upkeep;

use std::pin::pin;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::FusedFuture;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Refusal, ResourceType, Timestamp, check_text};
use viewshed_kernel::access::Read;
use viewshed_kernel::input::check_limit;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_search::{Candidates, Direction, Hit, Query, Scope, View, query_terms};
use viewshed_store::knowledge::passages;

use self::backlog::Wanted;
use self::follower::Searchable;
use self::loaded::Loaded;
use crate::Knowledge;
use crate::base::{Base, MEMORY, address_of, may_read, may_read_source, memory_key};
use crate::connectors::is_stale;
use crate::meaning::engine::Engine;
use crate::meaning::{Meaning, Standing};
use crate::passages::{Passage, is_readable};
use crate::receipts::{self, Way};
use crate::statements::check_conversation;

pub const MAX_QUERY_CHARS: usize = 4_000;
const MAX_BASES: usize = 100_000;
const MAX_RESULTS: u32 = 100;
const DEFAULT_RESULTS: u32 = 10;
const ATTEMPTS: usize = 3;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Plain text, never syntax.
    pub query: String,
    /// Ids, and `me`. By default every base that the caller can see, and `me`.
    pub knowledge_bases: Option<Vec<String>>,
    /// Also finds the statements that name this conversation.
    pub conversation: Option<String>,
    /// 10 by default.
    #[schema(minimum = 1, maximum = 100)]
    pub limit: Option<u32>,
    /// `both` by default.
    pub mode: Option<Mode>,
}

/// What a search goes by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SearchMode)]
pub enum Mode {
    /// Words and meaning, or words alone while there is no model.
    #[default]
    Both,
    Words,
    Meaning,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Found {
    #[serde(flatten)]
    pub passage: Passage,
    /// Higher is better, within one answer. By words alone it is BM25.
    pub score: f32,
}

impl Search {
    fn check(&self) -> Result<()> {
        check_text("query", &self.query, MAX_QUERY_CHARS)?;
        check_limit(self.limit, MAX_RESULTS)?;
        if self.knowledge_bases.as_ref().is_some_and(|bases| bases.len() > MAX_BASES) {
            return Err(Error::invalid(format!("knowledge_bases names over {MAX_BASES} bases")));
        }
        check_conversation(self.conversation.as_deref())
    }

    /// The bases that the index must be up to date for.
    fn wanted(&self, caller: &Caller) -> Wanted {
        let caller = caller.clone();
        let addresses = self.knowledge_bases.clone().map(foldhash::HashSet::from_iter);
        Arc::new(move |key: &str| {
            let is_named = |all: &foldhash::HashSet<String>| all.contains(address_of(key));
            addresses.as_ref().is_none_or(is_named) && may_read(&caller, key)
        })
    }

    fn scope(&self, caller: &Caller, index: &View) -> Scope {
        if let Some(addresses) = &self.knowledge_bases {
            let readable =
                addresses.iter().flat_map(|address| Base::<Read>::check(caller, address));
            return index.scope(readable.collect::<Vec<_>>().iter().map(Base::<Read>::key));
        }
        let (access, memory) = (caller.index(), memory_key(caller.person()));
        let visible = access.visible(caller.person(), Some(ResourceType::KnowledgeBase));
        let ids = visible.unordered().map(|base| base.id().as_str());
        let ids = ids.filter(|&id| id != MEMORY && !caller.is_without(id));
        index.scope(ids.chain([memory.as_str()]))
    }

    fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// The query's vector. None if the search is to go by words alone.
    async fn vector(&self, engine: Option<&Engine>) -> Result<Option<Direction>> {
        let Some(engine) = engine else { return Ok(None) };
        match engine.embed_query(&self.query).await {
            Ok(vector) => Ok(Some(vector)),
            Err(_) if self.mode() == Mode::Meaning => Err(no_meaning("the model failed")),
            Err(cause) => {
                tracing::warn!(%cause, "a search went by words alone");
                Ok(None)
            }
        }
    }

    fn engine(&self, caller: &Caller) -> Result<Option<Arc<Engine>>> {
        let meaning = Meaning::of(caller.service());
        match (self.mode(), meaning.engine()) {
            (Mode::Words, _) => Ok(None),
            (Mode::Meaning, None) => Err(no_meaning(match meaning.standing() {
                Standing::Off => "this server runs without a model",
                Standing::Failed(_) => "the model failed",
                _ => "the model is not ready yet",
            })),
            // Without a word or a number, a query means nothing.
            (_, engine) => Ok(engine.filter(|_| !query_terms(&self.query).is_empty())),
        }
    }

    fn candidates(
        &self,
        caller: &Caller,
        index: &View,
        now: Timestamp,
        has_vectors: bool,
    ) -> anyhow::Result<Candidates> {
        let query = Query {
            text: if self.mode() == Mode::Meaning { "" } else { &self.query },
            limit: self.limit.unwrap_or(DEFAULT_RESULTS) as usize,
            now: now.micros(),
            conversation: self.conversation.as_deref(),
            source_is_readable: &|source| may_read_source(caller, source),
        };
        let scope = self.scope(caller, index);
        Ok(if has_vectors { scope.candidates(&query)? } else { scope.matches(&query)? })
    }
}

fn no_meaning(cause: &str) -> Error {
    let detail = format!("search by meaning alone is not available, because {cause}");
    Refusal::conflict("meaning_unavailable", detail).into()
}

/// The best passages, best first. A base that is hidden or missing adds nothing and raises nothing.
pub async fn search(caller: &Caller, search: Search) -> Result<Vec<Found>> {
    let found = search_unreceipted(caller, search).await?;
    receipts::note(
        caller,
        Way::Search,
        found.iter().filter_map(|it| receipts::place_of(&it.passage)),
    );
    Ok(found)
}

/// For an agent, which is given only some of what is found, and notes those itself.
pub async fn search_unreceipted(caller: &Caller, search: Search) -> Result<Vec<Found>> {
    search.check()?;
    let follower = caller.service().subject::<Knowledge>().followers.of(caller.org());
    let (wanted, engine, mut found) = (search.wanted(caller), search.engine(caller)?, None);
    let space = engine.as_ref().map(|engine| &engine.space);
    // The query is embedded once, while the words are looked up.
    let (mut embedding, mut vector) = (pin!(search.vector(engine.as_deref()).fuse()), None);
    for _ in 0..ATTEMPTS {
        let by_words = async {
            let reached = follower.reach(caller.service(), &wanted, space).await?;
            let Some(Searchable { index, vectors }) = reached else { return Ok(None) };
            let (asker, search, now) = (caller.clone(), search.clone(), Timestamp::now());
            let has_vectors = vectors.is_some();
            let candidates =
                off_thread(move || search.candidates(&asker, &index, now, has_vectors)).await;
            Ok(Some((candidates, vectors, now)))
        };
        let embedded = async {
            if !embedding.is_terminated() {
                vector = embedding.as_mut().await?;
            }
            Result::<()>::Ok(())
        };
        let ((), Some((candidates, vectors, now))) = tokio::try_join!(embedded, by_words)? else {
            return Ok(Vec::new());
        };
        match rank(candidates, vector.clone().zip(vectors)).await {
            Err(cause) => follower.distrust(&cause).await,
            // A hit that has gone since may have been replaced, which another attempt would find.
            Ok(hits) if found.insert(load(caller, &hits, now).await?).len() < hits.len() => {}
            Ok(_) => break,
        }
    }
    found.ok_or_else(|| Error::Unavailable("the search index cannot be read".into()))
}

async fn rank(
    candidates: anyhow::Result<Candidates>,
    meaning: Option<(Direction, Arc<Loaded>)>,
) -> anyhow::Result<Vec<Hit>> {
    let Some((query, loaded)) = meaning else { return Ok(candidates?.by_words()) };
    off_thread(move || Ok(candidates?.with_meaning(&query, &loaded.vectors.read()))).await
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// The text comes from the database, and is checked once more: the index is never the authority.
async fn load(caller: &Caller, hits: &[Hit], now: Timestamp) -> Result<Vec<Found>> {
    let positions: Vec<_> = hits.iter().map(|hit| hit.key as i64).collect();
    let mut rows = passages::at_positions(caller.db(), caller.org(), &positions).await?;
    let is_fresh = |end| !is_stale(end, now);
    rows.retain(|row| is_readable(caller, row, now) && row.filed.fresh_until.is_none_or(is_fresh));
    let found = hits.iter().filter_map(|hit| {
        let row = rows.swap_remove(rows.iter().position(|row| row.position as u64 == hit.key)?);
        Some(Found { passage: Passage::new(caller, row), score: hit.score })
    });
    Ok(found.collect())
}
