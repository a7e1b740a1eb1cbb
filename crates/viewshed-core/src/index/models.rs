//! Who may use each model.

use std::collections::BTreeMap;

use super::Index;
use super::apply::compile;
use crate::decision::{Policy, decide};
use crate::{Id, ModelAudience, Rule, Sharing, Target, Timestamp};

pub(super) type Models = BTreeMap<Id, (ModelAudience, Policy)>;

impl Index {
    pub fn may_use_model(&self, person: &str, model: &str) -> bool {
        decide(self.principals.viewer(person), || Some(&self.models.get(model)?.1)).is_visible()
    }

    pub fn model_audience(&self, model: &str) -> Option<&ModelAudience> {
        self.models.get(model).map(|(audience, _)| audience)
    }

    pub(crate) fn model_audiences(&self) -> impl Iterator<Item = (&Id, &ModelAudience)> {
        self.models.iter().map(|(model, (audience, _))| (model, audience))
    }

    pub(super) fn is_denied_a_model(&self, target: &Target) -> bool {
        let denies = |me| self.models.values().any(|(_, policy)| policy.denies().contains(&me));
        !self.models.is_empty() && self.principals.find(target).is_some_and(denies)
    }

    /// Units must come before it.
    pub(super) fn put_model_audience(&mut self, model: Id, audience: Option<ModelAudience>) {
        let Some(mut audience) = audience else { return drop(self.models.remove(&model)) };
        // An upgraded store may allow a deleted group, whose former members would match.
        audience.allow.retain(|target| self.unit_or_deleted(target).is_none_or(|it| !it.deleted));
        let rules = |targets: &[Target]| {
            targets.iter().map(|it| Rule::new(it.clone(), None, Timestamp::default())).collect()
        };
        let (allow, deny) = (rules(&audience.allow), rules(&audience.deny));
        let sharing = Sharing { org_wide: audience.everyone, allow, deny };
        let policy = compile(None, &sharing, |target| Some(self.principals.intern(target)));
        self.models.insert(model, (audience, policy));
    }
}
