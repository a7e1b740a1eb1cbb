//! Models' audiences, and what the directory's changes do to them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Draft, Pending};
use crate::{Change, Id, Index, ModelAudience, Refusal, Target, limits};

/// `None` marks a model's deletion.
pub(super) type Audiences = BTreeMap<Id, Option<ModelAudience>>;

impl Draft<'_> {
    /// Returns it without repeats. A deny that it had may name someone who has gone since.
    pub fn put_model_audience(
        &mut self,
        model: &Id,
        mut audience: ModelAudience,
    ) -> Result<ModelAudience, Refusal> {
        for rules in [&mut audience.allow, &mut audience.deny] {
            let mut seen = BTreeSet::new();
            rules.retain(|target| seen.insert(target.clone()));
        }
        let old = self.index.model_audience(model).cloned().unwrap_or_default();
        let most = limits::RULES;
        if audience.allow.len() > most || audience.deny.len() > most.max(old.deny.len()) {
            let detail = format!("a model can have {most} allow and {most} deny rules; use groups");
            return Err(Refusal::invalid(detail));
        }
        let new_denies = audience.deny.iter().filter(|target| !old.deny.contains(target));
        if let Some(unknown) = audience.allow.iter().chain(new_denies).find(|it| !self.exists(it)) {
            return Err(Refusal::unknown_target(unknown.noun(), unknown.id()));
        }
        self.pending.audiences.insert(model.clone(), Some(audience.clone()));
        Ok(audience)
    }

    pub fn delete_model_audience(&mut self, model: &Id) {
        self.pending.audiences.insert(model.clone(), None);
    }
}

impl Pending {
    /// What is deleted or removed is allowed nothing, and whoever takes a leaver's address takes
    /// their denies.
    pub(super) fn finish_audiences(&mut self, index: &Index) -> Vec<Change> {
        let mut all = std::mem::take(&mut self.audiences);
        if !(self.units.is_empty()
            && self.removed_people.is_empty()
            && self.predecessors.is_empty())
        {
            for (model, audience) in index.model_audiences() {
                all.entry(model.clone()).or_insert_with(|| Some(audience.clone()));
            }
        }
        for audience in all.values_mut().flatten() {
            audience.allow.retain(|target| match target {
                Target::Person(id) => !self.removed_people.contains(id),
                unit => self.units.get(unit).is_none_or(|unit| !unit.deleted),
            });
            let mut denied: BTreeSet<Target> = audience.deny.iter().cloned().collect();
            for (heir, earlier) in &self.predecessors {
                let heir = Target::Person(heir.clone());
                let inherits =
                    earlier.iter().any(|id| denied.contains(&Target::Person(id.clone())));
                if inherits && denied.insert(heir.clone()) {
                    audience.deny.push(heir);
                }
            }
        }
        all.retain(|model, new| index.model_audience(model) != new.as_ref());
        all.into_iter().map(|(model, audience)| Change::ModelAudience { model, audience }).collect()
    }
}
