//! Reading a document in order, a part at a time.

use viewshed_core::Timestamp;
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::knowledge::documents::Document;
use viewshed_store::knowledge::{lookups, passages};

use crate::base::Base;
use crate::connectors::is_stale;
use crate::passages::Passage;

/// Passages in one part, however short they are.
const MAX_PASSAGES: usize = 100;

pub struct Part {
    /// The address of its base.
    pub base: String,
    pub name: String,
    pub passages: Vec<Passage>,
    /// Where the next part begins, if there is one.
    pub next: Option<u32>,
}

impl Part {
    /// About `bytes` of `passages`, which begin at `from` in a document that has `count`.
    pub fn of(
        base: &str,
        name: String,
        passages: Vec<Passage>,
        (from, count): (u32, i64),
        bytes: usize,
    ) -> Self {
        let mut taken = 0;
        let fitting = passages.into_iter().take_while(|passage| {
            let is_first = taken == 0;
            taken += passage.text.len();
            is_first || taken <= bytes
        });
        let passages: Vec<_> = fitting.collect();
        let next = from.saturating_add(passages.len() as u32);
        Self { base: base.into(), name, next: (i64::from(next) < count).then_some(next), passages }
    }
}

/// From the passage numbered `from`, counted from 0: about `bytes` of the document with this name
/// in any of `bases`. Of namesakes it reads the newest.
pub async fn by_name(
    caller: &Caller,
    bases: &[String],
    name: &str,
    from: u32,
    bytes: usize,
) -> Result<Part> {
    let readable: Vec<_> =
        bases.iter().flat_map(|base| Base::<Read>::check(caller, base)).collect();
    let keys: Vec<&str> = readable.iter().map(Base::key).collect();
    let found = lookups::named(caller.db(), caller.org(), &keys, name.trim()).await?;
    part(caller, found.into_iter().next().ok_or(Error::NotFound)?, from, bytes).await
}

/// The first `bytes` or so of the document that `passage` is from.
pub async fn around(caller: &Caller, passage: &Passage, bytes: usize) -> Result<Part> {
    let base = Base::<Read>::check(caller, &passage.knowledge_base)?;
    let id = &passage.document.as_ref().ok_or(Error::NotFound)?.id;
    part(caller, super::find(caller.db(), caller.org(), &base, id).await?, 0, bytes).await
}

async fn part(caller: &Caller, document: Document, from: u32, bytes: usize) -> Result<Part> {
    let (db, org, start) = (caller.db(), caller.org(), document.first_position + i64::from(from));
    let rows = passages::of_edition(db, org, &document.edition, start, MAX_PASSAGES).await?;
    // What a source has stopped syncing is no more an agent's to read than to find.
    let now = Timestamp::now();
    if rows.iter().filter_map(|row| row.filed.fresh_until).any(|end| is_stale(end, now)) {
        return Err(Error::NotFound);
    }
    let passages = rows.into_iter().map(|row| Passage::new(caller, row)).collect();
    let base = crate::base::address_of(&document.base);
    Ok(Part::of(base, document.name, passages, (from, document.passages), bytes))
}
