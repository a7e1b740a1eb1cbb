use super::catalogue::{Entry, Handle};
use super::{Index, Sort, SortKey};
use crate::decision::PolicyRule;
use crate::{Id, Level, Person, Resource, ResourceType, Rule, Sharing, Timestamp};

/// A resource as it lies in the index.
#[derive(Clone, Copy)]
pub struct ResourceRef<'a> {
    pub(super) index: &'a Index,
    pub(super) handle: Handle,
    pub(super) entry: &'a Entry,
}

impl<'a> ResourceRef<'a> {
    pub fn id(self) -> &'a Id {
        &self.entry.id
    }

    pub fn kind(self) -> ResourceType {
        self.handle.kind()
    }

    pub fn name(self) -> &'a str {
        self.entry.words.name()
    }

    pub fn description(self) -> &'a str {
        self.entry.words.description()
    }

    pub fn owner(self) -> Option<&'a Person> {
        self.index.principals.person(self.entry.policy.owner?)
    }

    pub fn created_at(self) -> Timestamp {
        self.entry.created_at
    }

    pub fn updated_at(self) -> Timestamp {
        self.entry.updated_at
    }

    pub fn edition(self) -> u32 {
        self.entry.edition
    }

    pub fn level(self) -> Level {
        Level::of(self.entry.policy.org_wide(), !self.entry.policy.allows().is_empty())
    }

    pub fn rule_count(self) -> usize {
        self.entry.policy.allows().len() + self.entry.policy.denies().len()
    }

    /// Its place in a list, to go on from.
    pub fn sort_key(self, sort: Sort) -> SortKey {
        let id = self.id().clone();
        match sort {
            Sort::Newest => SortKey::Newest(self.created_at(), id),
            Sort::Name => SortKey::Name(self.entry.words.folded_name().into(), id),
        }
    }

    /// The whole record, rules included.
    pub fn to_record(self) -> Resource {
        let Self { index, entry, .. } = self;
        let record = |rule| index.rule_record(rule);
        Resource {
            id: entry.id.clone(),
            kind: self.kind(),
            name: self.name().into(),
            description: self.description().into(),
            owner: entry.policy.owner.map(|owner| index.principals.target(owner).id().clone()),
            created_at: entry.created_at,
            updated_at: entry.updated_at,
            edition: entry.edition,
            version: entry.version,
            sharing: Sharing {
                org_wide: entry.policy.org_wide(),
                allow: entry.policy.allow_rules().map(record).collect(),
                deny: entry.policy.deny_rules().map(record).collect(),
            },
        }
    }
}

impl Index {
    pub(super) fn rule_record(&self, (target, rule): PolicyRule) -> Rule {
        Rule {
            id: rule.id,
            target: self.principals.target(target).clone(),
            pushed: rule.pushed,
            until: rule.until(),
            standing: rule.standing,
            created_at: rule.created_at,
            created_by: rule.created_by.map(|author| self.principals.target(author).id().clone()),
        }
    }
}
