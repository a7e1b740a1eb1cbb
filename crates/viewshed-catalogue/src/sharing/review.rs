//! Who can see what, and why.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{
    Capability, Id, Index, Level, Listed, Person, Resource, ResourceRef, ResourceType, SharingSave,
    Sort, Step, Timestamp, Wanted,
};
use viewshed_kernel::access::Review;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Page, Paging, Result};

use super::{RuleView, SharingState, saver};
use crate::resources::ResourceFilter;

#[derive(Debug, Serialize, ToSchema)]
pub struct Explained {
    pub visible: bool,
    pub step: Step,
    /// The matching rules of the deciding step.
    pub rules: Vec<RuleView>,
}

/// A person, and a sharing to try on them without saving it.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    pub person: Id,
    pub level: Level,
    pub allow: Vec<Wanted>,
    pub deny: Vec<Wanted>,
    /// The saved sharing that this one was made from. If that has changed since, the answer is 409.
    pub version: Option<u64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AudienceMember {
    pub id: Id,
    pub name: String,
    pub step: Step,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InventoryFilter {
    /// Only what this person can see.
    pub visible_to: Option<Id>,
    /// Only what a deny rule hides from this active person.
    pub denied_to: Option<Id>,
    pub owner: Option<Id>,
    pub ownerless: Option<bool>,
    /// Whether the owner is suspended or disabled.
    pub owner_inactive: Option<bool>,
    pub level: Option<Level>,
    #[serde(rename = "type")]
    pub kind: Option<ResourceType>,
    /// A part of the name, ignoring case and accents.
    pub q: Option<String>,
    pub sort: Option<Sort>,
    /// With `visible_to` and `audit.read`: as it was at this instant.
    pub at: Option<Timestamp>,
}

pub fn explain(caller: &Caller, id: &str, person: &Id) -> Result<Explained> {
    let resource = caller.authorize::<Review>(id)?.record()?;
    Ok(Explained::new(&caller.index(), person, &resource))
}

/// The playground: the same decision, on a sharing that is not saved and need not be savable.
pub fn explain_unsaved(caller: &Caller, id: &str, trial: Trial) -> Result<Explained> {
    let Trial { person, level, allow, deny, version } = trial;
    let save = SharingSave { version: 0, level, allow, deny };
    save.check_shape()?;
    let mut resource = caller.authorize::<Review>(id)?.record()?;
    version.map_or(Ok(()), |version| resource.check_version(version))?;
    resource.sharing = save.proposed(&resource, &saver(caller, Timestamp::now()));
    caller.index().add_standing_rules(&mut resource, Timestamp::now());
    Ok(Explained::new(&caller.index(), &person, &resource))
}

impl Explained {
    /// Also for an index of made-up people.
    pub fn new(index: &Index, person: &str, resource: &Resource) -> Self {
        let viewshed_core::Explanation { step, rules } = index.explain(person, resource);
        Self {
            visible: step.is_visible(),
            step,
            rules: RuleView::list(index, rules, step == Step::Allow),
        }
    }
}

/// Everyone who can see a resource, by name. `q` narrows them by name or email.
pub fn audience(
    caller: &Caller,
    id: &str,
    q: Option<&str>,
    paging: &Paging,
) -> Result<Page<AudienceMember>> {
    let window = paging.window()?;
    let index = caller.index();
    let mut people = index.audience(&caller.authorize::<Review>(id)?.record()?);
    if let Some(text) = q {
        people.retain_named(text);
    }
    let member = |person: &Person| AudienceMember {
        id: person.id.clone(),
        name: person.name.clone(),
        step: index.decide(&person.id, id),
    };
    Ok(window.cut(
        people.total(),
        people.sorted(window.after.as_ref()),
        |person| person.name_key(),
        member,
    ))
}

/// Every resource's sharing today, whether or not the caller can see the resource. For a filter
/// with `at`, there is [`super::PastInventory`].
pub fn inventory(
    caller: &Caller,
    filter: InventoryFilter,
    paging: &Paging,
) -> Result<Page<SharingState>> {
    if !caller.capabilities().has(Capability::AuditRead) {
        caller.require(Capability::VisibilityManage, "without audit.read, the inventory")?;
    }
    let index = caller.index();
    filter.page(&index, paging, |resource| SharingState {
        step: filter.visible_to.as_ref().map(|person| index.decide(person, resource.id())),
        ..SharingState::new(&index, resource.to_record())
    })
}

impl InventoryFilter {
    /// All but `at`, which decides the index.
    pub(super) fn page<'a, T>(
        &self,
        index: &'a Index,
        paging: &Paging,
        view: impl FnMut(ResourceRef<'a>) -> T,
    ) -> Result<Page<T>> {
        let Self { kind, sort, .. } = *self;
        let mut set = (self.visible_to.as_ref())
            .map_or_else(|| index.inventory(kind), |person| index.visible(person, kind));
        if let Some(owner) = &self.owner {
            set.retain_owned_by(owner);
        }
        if let Some(level) = self.level {
            set.retain_level(level);
        }
        if let Some(wanted) = self.ownerless {
            set.retain_ownerless(wanted);
        }
        if let Some(wanted) = self.owner_inactive {
            set.retain_owner_inactive(wanted);
        }
        if let Some(person) = &self.denied_to {
            set.retain_denied_to(person);
        }
        ResourceFilter { kind, q: self.q.clone(), sort }.page(set, paging, view)
    }
}
