//! What a writing transaction waits for. SQLite's one writer holds all of it at once.
//!
//! PostgreSQL's advisory locks are granted in turn, so a stream of shared holders cannot keep an
//! exclusive one waiting, as it could with a row's lock.

use sha2::{Digest, Sha256};
use viewshed_core::Id;

/// Something within an organisation that one shared transaction at a time may change.
#[derive(Clone)]
pub struct Hold(String);

impl Hold {
    /// Holds a name, which need not stand for any row.
    pub fn named(org: &Id, parts: &[&str]) -> Self {
        Self(format!("SELECT pg_advisory_xact_lock({});", key(org, parts)))
    }

    /// Holds the rows that `query` finds. It takes no parameters: an [`Id`] has no quote in it.
    pub(crate) fn rows(query: String) -> Self {
        Self(format!("{query} FOR NO KEY UPDATE;"))
    }
}

pub(crate) enum Locks<'a> {
    /// None, for work on the whole store.
    Whole,
    /// None, for bookkeeping.
    Minor,
    Exclusive(&'a Id),
    Shared(&'a Id, &'a [Hold]),
}

impl Locks<'_> {
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Minor | Self::Shared(..))
    }

    pub fn org(&self) -> Option<&Id> {
        match self {
            Self::Whole | Self::Minor => None,
            Self::Exclusive(org) | Self::Shared(org, _) => Some(org),
        }
    }

    pub fn key(&self) -> Option<i64> {
        self.org().map(|org| key(org, &[]))
    }

    /// For PostgreSQL. The last one reads the organisation's head.
    pub fn statements(&self) -> String {
        let Some((org, key)) = self.org().zip(self.key()) else { return String::new() };
        let head = format!("SELECT revision, stamp FROM organisations WHERE id = '{org}'");
        match self {
            Self::Shared(_, holds) => {
                let holds: String = holds.iter().map(|hold| hold.0.as_str()).collect();
                format!("SELECT pg_advisory_xact_lock_shared({key}); {holds} {head}")
            }
            _ => format!("SELECT pg_advisory_xact_lock({key}); {head}"),
        }
    }
}

fn key(org: &Id, parts: &[&str]) -> i64 {
    let hash = Sha256::digest([&[org.as_str()], parts].concat().join("\0"));
    i64::from_be_bytes(std::array::from_fn(|place| hash[place])) & i64::MAX
}
