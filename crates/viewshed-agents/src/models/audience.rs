//! Who may use a model. The index holds it, and decides as it does for a resource.

use viewshed_core::{Id, Index, ModelAudience, Target};
use viewshed_kernel::Caller;
use viewshed_kernel::inside::*;
use viewshed_store::agents::models::Model;

pub(crate) fn admits(index: &Index, model: &Model, person: &Id) -> bool {
    index.may_use_model(person, &model.id)
}

pub(super) fn of(index: &Index, model: &Id) -> ModelAudience {
    index.model_audience(model).cloned().unwrap_or_default()
}

pub(super) fn groups(targets: &[Target]) -> Vec<Id> {
    targets.iter().filter(|it| matches!(it, Target::Group(_))).map(|it| it.id().clone()).collect()
}

/// What is not given stays.
pub(super) fn edited(
    mut old: ModelAudience,
    everyone: Option<bool>,
    allow: Option<Vec<Target>>,
    groups: Option<Vec<Id>>,
    deny: Option<Vec<Target>>,
) -> ModelAudience {
    old.allow.retain(|target| groups.is_none() || !matches!(target, Target::Group(_)));
    let mut allow = allow.unwrap_or(old.allow);
    allow.extend(groups.into_iter().flatten().map(Target::Group));
    ModelAudience {
        everyone: everyone.unwrap_or(old.everyone),
        allow,
        deny: deny.unwrap_or(old.deny),
    }
}

/// The name of whom one of a model's rules names, and whether they have been deleted.
pub fn name_in_rule(caller: &Caller, target: &Target) -> (String, bool) {
    let index = caller.index();
    (index.name_of(target).unwrap_or(target.id()).into(), !index.exists(target))
}
