use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{
    Id, Index, Level, Resource, ResourceType, Rule, RuleId, Step, Target, Timestamp,
};
use viewshed_kernel::Named;

use super::standing::StandingTerms;

/// All that share access reveals: never the description or the content.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SharingState {
    pub id: Id,
    #[serde(rename = "type")]
    pub kind: ResourceType,
    pub name: String,
    pub owner: Option<Named>,
    pub level: Level,
    pub version: u32,
    pub allow: Vec<RuleView>,
    pub deny: Vec<RuleView>,
    /// Those whose deny rule it has, or gets once it is shared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub standing_denies: Vec<StandingTerms>,
    /// In an inventory filtered by `visible_to`: why that person can see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RuleView {
    pub id: RuleId,
    #[serde(flatten)]
    pub target: Target,
    /// The target's name.
    pub name: String,
    /// Only on an allow rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushed: Option<bool>,
    /// When an allow rule ends, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// A standing deny wrote this deny rule.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub standing: bool,
    /// The target was deleted. The deny still hides from whoever was in it then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub deleted: bool,
    pub created_at: Timestamp,
    /// Null for an imported rule.
    pub created_by: Option<Id>,
}

impl SharingState {
    pub(super) fn new(index: &Index, resource: Resource) -> Self {
        let standing = index.standing_denies_on(&resource).map(|it| StandingTerms::new(index, it));
        Self {
            standing_denies: standing.collect(),
            level: resource.sharing.level(),
            owner: resource.owner.and_then(|owner| index.person(&owner)).map(Named::from),
            allow: RuleView::list(index, resource.sharing.allow, true),
            deny: RuleView::list(index, resource.sharing.deny, false),
            id: resource.id,
            kind: resource.kind,
            name: resource.name,
            version: resource.version,
            step: None,
        }
    }
}

impl RuleView {
    pub(super) fn list(index: &Index, rules: Vec<Rule>, are_allows: bool) -> Vec<Self> {
        let view = |rule: Rule| Self {
            id: rule.id,
            name: index.name_of(&rule.target).unwrap_or_default().into(),
            pushed: are_allows.then_some(rule.pushed),
            until: rule.until,
            standing: rule.standing,
            deleted: !index.exists(&rule.target),
            target: rule.target,
            created_at: rule.created_at,
            created_by: rule.created_by,
        };
        rules.into_iter().map(view).collect()
    }
}
