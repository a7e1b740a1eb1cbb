//! The answers by brute force, with no index.

use viewshed_core::{Id, Person, Resource, ResourceType, Rule, Target};

pub const PAGE: usize = 50;

/// One page of a list, and the size of the whole.
#[derive(Debug, PartialEq)]
pub struct Page {
    pub total: usize,
    pub ids: Vec<Id>,
}

impl Page {
    pub fn new<'a>(total: usize, ids: impl Iterator<Item = &'a Id>) -> Self {
        let mut page = Self { total, ids: Vec::with_capacity(PAGE) };
        page.ids.extend(ids.take(PAGE).cloned());
        page
    }

    /// The page of `list` that follows its first `skipped` items.
    pub fn of<'a>(list: impl IntoIterator<Item = &'a Resource>, skipped: usize) -> Self {
        let ids: Vec<_> = list.into_iter().map(|resource| &resource.id).collect();
        Self::new(ids.len(), ids.into_iter().skip(skipped))
    }
}

#[derive(Clone, Copy)]
pub struct Asker<'a>(&'a Person);

impl<'a> Asker<'a> {
    pub fn new(person: &'a Person) -> Self {
        Self(person)
    }

    pub fn sees(self, resource: &Resource) -> bool {
        let sharing = &resource.sharing;
        let any_matches = |rules: &[Rule]| rules.iter().any(|rule| self.matches(rule));
        self.0.is_active()
            && !any_matches(&sharing.deny)
            && (sharing.org_wide || self.owns(resource) || any_matches(&sharing.allow))
    }

    /// For someone who has added and removed nothing.
    pub fn shelves(self, resource: &Resource) -> bool {
        let sharing = &resource.sharing;
        let pushed =
            sharing.org_wide || sharing.allow.iter().any(|rule| rule.pushed && self.matches(rule));
        self.sees(resource)
            && resource.kind != ResourceType::KnowledgeBase
            && (self.owns(resource) || (pushed && resource.kind != ResourceType::Artifact))
    }

    fn owns(self, resource: &Resource) -> bool {
        resource.owner.as_ref() == Some(&self.0.id)
    }

    fn matches(self, rule: &Rule) -> bool {
        match &rule.target {
            Target::Person(id) => *id == self.0.id,
            Target::Department(id) => self.0.department.as_ref() == Some(id),
            Target::Group(id) => self.0.groups.contains(id),
        }
    }
}
