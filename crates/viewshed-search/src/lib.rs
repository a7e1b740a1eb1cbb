//! The passage index: BM25, and nearness in meaning, over a given set of knowledge bases.
//!
//! It knows no people and stores no text. Every number behind a score comes from the live
//! passages of the searched bases, so nothing outside them can change a result.
//!
//! ```
//! use viewshed_search::{Passage, PassageIndex, Query};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let directory = tempfile::tempdir()?;
//! let index = PassageIndex::open(directory.path())?;
//! let mut batch = index.batch();
//! batch.add(&Passage::new(1, "handbook", "leave.md", "Twenty days of annual leave"))?;
//! batch.commit("revision 1")?;
//!
//! let hits = index.scope(["handbook"]).search(&Query::new("leaves", 10))?;
//! assert_eq!(hits[0].key, 1);
//! # Ok(())
//! # }
//! ```

mod candidates;
mod compounds;
mod conditions;
mod frame;
mod fusion;
mod index;
mod nibbles;
mod postings;
mod ranking;
mod schema;
mod scope;
mod segment;
mod spelling;
mod unindexed;
mod vectors;
mod words;

pub use candidates::Candidates;
pub use conditions::Conditions;
pub use frame::{Direction, Frame, cosine};
pub use index::{Batch, PassageIndex, View};
pub use scope::Scope;
pub use unindexed::rank;
pub use vectors::Vectors;
pub use words::{matches, passage_terms, query_terms};

/// A passage on its way into the index.
#[derive(Debug, Clone)]
pub struct Passage<'a> {
    /// What a hit returns. Unique, and lower for an older passage: it breaks ties.
    pub key: u64,
    pub base: &'a str,
    /// The document or statement that it is removed with.
    pub item: &'a str,
    /// What stands above it, such as its document's name. It is searched with the text.
    pub context: &'a str,
    pub text: &'a str,
    pub conditions: Conditions,
}

impl<'a> Passage<'a> {
    /// A passage that every search of its base can find.
    pub fn new(key: u64, base: &'a str, item: &'a str, text: &'a str) -> Self {
        Self { key, base, item, context: "", text, conditions: Conditions::default() }
    }
}

/// One search. Its last three fields are what [`Conditions`] are tested against.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// Plain text, of which any word may match.
    pub text: &'a str,
    pub limit: usize,
    pub now: i64,
    pub conversation: Option<&'a str>,
    pub source_is_readable: &'a dyn Fn(&str) -> bool,
}

impl<'a> Query<'a> {
    /// A search that finds only passages without conditions.
    pub fn new(text: &'a str, limit: usize) -> Self {
        Self { text, limit, now: i64::MAX, conversation: None, source_is_readable: &|_| false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub key: u64,
    pub score: f32,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another process is using the search index")]
    InUse,
    /// The files cannot be trusted: start again with [`PassageIndex::recreate`].
    #[error("the search index is damaged: {0}")]
    Damaged(String),
    /// The files are whole, but need [`PassageIndex::recreate`] too.
    #[error("another release wrote the search index, in another format")]
    OtherFormat,
}

impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
