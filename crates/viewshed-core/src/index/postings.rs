//! The resources that name a person, group or department, and how.

use smallvec::SmallVec;

use crate::decision::{Policy, Principal};

/// How a resource names a principal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    Owner,
    Allow,
    Pushed,
    Deny,
}

impl Tie {
    /// Everyone that `policy` names, and how.
    pub fn all_of(policy: &Policy) -> impl Iterator<Item = (Principal, Self)> {
        let allow = |pushed| if pushed { Self::Pushed } else { Self::Allow };
        let owner = policy.owner.map(|owner| (owner, Self::Owner));
        let allows = policy.allow_rules().map(move |(target, rule)| (target, allow(rule.pushed)));
        let denies = policy.denies().iter().map(|&target| (target, Self::Deny));
        owner.into_iter().chain(allows).chain(denies)
    }
}

/// A resource's slot and its [`Tie`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Posting(u32);

impl Posting {
    pub fn new(slot: usize, tie: Tie) -> Self {
        Self((slot as u32) << 2 | tie as u32)
    }

    pub fn slot(self) -> usize {
        self.0 as usize >> 2
    }

    pub fn is(self, tie: Tie) -> bool {
        self.0 & 3 == tie as u32
    }
}

/// The resources of one type that name one principal: those that grant, then the denies.
#[derive(Default)]
pub(super) struct Postings {
    postings: SmallVec<[Posting; 4]>,
    grant_count: usize,
}

impl Postings {
    pub fn all(&self) -> &[Posting] {
        &self.postings
    }

    pub fn grants(&self) -> &[Posting] {
        &self.postings[..self.grant_count]
    }

    pub fn denies(&self) -> &[Posting] {
        &self.postings[self.grant_count..]
    }

    pub fn insert(&mut self, posting: Posting) {
        self.postings.push(posting);
        if !posting.is(Tie::Deny) {
            let last = self.postings.len() - 1;
            self.postings.swap(self.grant_count, last);
            self.grant_count += 1;
        }
    }

    pub fn remove(&mut self, posting: Posting) {
        if let Some(place) = self.postings.iter().rposition(|&other| other == posting) {
            self.postings.remove(place);
            self.grant_count -= usize::from(place < self.grant_count);
        }
    }
}
