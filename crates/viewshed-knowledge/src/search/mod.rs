//! Searching what a person may read, and nothing else.

mod backlog;
pub(crate) mod follower;
pub(crate) mod upkeep;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{ResourceType, Timestamp, check_text};
use viewshed_kernel::access::Read;
use viewshed_kernel::input::check_limit;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_search::{Hit, Query, Scope, View};
use viewshed_store::knowledge::passages;

use self::backlog::Wanted;
use crate::Knowledge;
use crate::base::{Base, MEMORY, address_of, may_read, may_read_source, memory_key};
use crate::connectors::is_stale;
use crate::passages::{Passage, is_readable};
use crate::statements::check_conversation;

pub const MAX_QUERY_CHARS: usize = 4_000;
const MAX_BASES: usize = 10_000;
const MAX_RESULTS: u32 = 100;
const DEFAULT_RESULTS: u32 = 10;
const ATTEMPTS: usize = 3;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Plain text, of which any word may match.
    pub query: String,
    /// Ids, and `me`. By default every base that the caller can see, and `me`.
    pub knowledge_bases: Option<Vec<String>>,
    /// Also finds the statements that name this conversation.
    pub conversation: Option<String>,
    /// 10 by default.
    #[schema(minimum = 1, maximum = 100)]
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Found {
    #[serde(flatten)]
    pub passage: Passage,
    /// BM25, among the passages that were searched.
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
        let (caller, addresses) = (caller.clone(), self.knowledge_bases.clone());
        Arc::new(move |key: &str| {
            let is_named = |all: &Vec<String>| all.iter().any(|it| it == address_of(key));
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

    fn run(&self, caller: &Caller, index: &View, now: Timestamp) -> anyhow::Result<Vec<Hit>> {
        let query = Query {
            text: &self.query,
            limit: self.limit.unwrap_or(DEFAULT_RESULTS) as usize,
            now: now.micros(),
            conversation: self.conversation.as_deref(),
            source_is_readable: &|source| may_read_source(caller, source),
        };
        Ok(self.scope(caller, index).search(&query)?)
    }
}

/// The best passages, best first. A base that is hidden or missing adds nothing and raises nothing.
pub async fn search(caller: &Caller, search: Search) -> Result<Vec<Found>> {
    search.check()?;
    let follower = caller.service().subject::<Knowledge>().followers.of(caller.org());
    let (wanted, mut found) = (search.wanted(caller), None);
    for _ in 0..ATTEMPTS {
        let Some(index) = follower.reach(caller.service(), &wanted).await? else {
            return Ok(Vec::new());
        };
        let (asker, search, now) = (caller.clone(), search.clone(), Timestamp::now());
        let ranking = tokio::task::spawn_blocking(move || search.run(&asker, &index, now));
        match ranking.await.unwrap_or_else(|panic| Err(panic.into())) {
            Err(cause) => follower.distrust(&cause).await,
            // A hit that has gone since may have been replaced, which another attempt would find.
            Ok(hits) if found.insert(load(caller, &hits, now).await?).len() < hits.len() => {}
            Ok(_) => break,
        }
    }
    found.ok_or_else(|| Error::Unavailable("the search index cannot be read".into()))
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
