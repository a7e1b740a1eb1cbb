//! The rules of a sharing save.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Capabilities, Capability, Id, Level, Refusal, Resource, Rule, Sharing, Target, Timestamp,
    limits,
};

/// A rule as it is asked for: exactly one target and, on an allow, perhaps `pushed` and `until`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "WantedFields")]
pub struct Wanted {
    #[serde(flatten)]
    pub target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushed: Option<bool>,
    /// None keeps a kept rule's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Option<Timestamp>>,
}

/// Exactly one of `department`, `group` and `person`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct WantedFields {
    department: Option<Id>,
    group: Option<Id>,
    person: Option<Id>,
    /// On an allow rule: put the resource on the recipients' shelves. Heeded from a holder of
    /// `<type>.manage`.
    pushed: Option<bool>,
    /// On an allow rule: when it ends, or null for never. A kept rule keeps its own if this is
    /// left out.
    #[serde(default, deserialize_with = "given")]
    until: Option<Option<Timestamp>>,
}

/// Tells a field that is null from one that is left out, together with `#[serde(default)]`.
pub fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for Wanted {}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for Wanted {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        WantedFields::schema()
    }
}

impl TryFrom<WantedFields> for Wanted {
    type Error = &'static str;

    fn try_from(fields: WantedFields) -> Result<Self, Self::Error> {
        let target = match (fields.department, fields.group, fields.person) {
            (Some(id), None, None) => Target::Department(id),
            (None, Some(id), None) => Target::Group(id),
            (None, None, Some(id)) => Target::Person(id),
            _ => return Err("a rule names exactly one of department, group and person"),
        };
        Ok(Self { target, pushed: fields.pushed, until: fields.until })
    }
}

impl From<Target> for Wanted {
    fn from(target: Target) -> Self {
        Self { target, pushed: None, until: None }
    }
}

impl Wanted {
    /// The faults that show in a pair of rule lists alone.
    pub fn check_lists(allow: &[Self], deny: &[Self]) -> Result<(), Refusal> {
        // Only the resource can tell which denies count towards its limit.
        if allow.len() > limits::RULES || deny.len() > 2 * limits::RULES {
            return Err(Sharing::too_many_rules());
        }
        if deny.iter().any(|rule| rule.pushed.is_some()) {
            return Err(Refusal::invalid("only an allow rule can be pushed"));
        }
        if deny.iter().any(|rule| rule.until.flatten().is_some()) {
            return Err(Refusal::invalid("a deny rule never ends, so it takes no until"));
        }
        Ok(())
    }
}

/// The whole sharing that is to replace the one read at `version`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharingSave {
    pub version: u64,
    pub level: Level,
    /// Kept only at the level `restricted`.
    pub allow: Vec<Wanted>,
    pub deny: Vec<Wanted>,
}

/// Someone who has share access already.
pub struct Saver<'a> {
    pub person: &'a Id,
    pub holds: Capabilities,
    pub now: Timestamp,
}

impl Resource {
    /// Refuses what was made from another version of its sharing.
    pub fn check_version(&self, version: u64) -> Result<(), Refusal> {
        if version == u64::from(self.version) {
            return Ok(());
        }
        let detail = format!("the sharing is now at version {}; read it again", self.version);
        Err(Refusal::conflict("version_conflict", detail))
    }
}

impl SharingSave {
    /// The faults that show in the body alone, which come before any access check.
    pub fn check_shape(&self) -> Result<(), Refusal> {
        Wanted::check_lists(&self.allow, &self.deny)
    }

    /// The sharing that the save asks for, with no check made.
    pub fn proposed(&self, resource: &Resource, saver: &Saver) -> Sharing {
        let kind = resource.kind;
        let pushes = kind.can_be_pushed() && saver.holds.has(Capability::Manage(kind));
        let new_rule = |target, pushed| Rule {
            pushed,
            ..Rule::new(target, Some(saver.person.clone()), saver.now)
        };
        let allow = self
            .allow
            .iter()
            .filter(|_| self.level == Level::Restricted)
            .map(|rule| Wanted { pushed: rule.pushed.filter(|_| pushes), ..rule.clone() });
        let old = &resource.sharing;
        Sharing {
            org_wide: self.level == Level::Everyone,
            allow: merge_rules(&old.allow, allow, |target| new_rule(target, pushes)),
            deny: merge_rules(&old.deny, self.deny.clone(), |target| new_rule(target, false)),
        }
    }

    /// The resource after the save, or the first refusal that applies.
    pub fn applied_to(
        &self,
        resource: &Resource,
        saver: &Saver,
        exists: impl Fn(&Target) -> bool,
    ) -> Result<Resource, Refusal> {
        resource.check_version(self.version)?;
        let (old, new) = (&resource.sharing, self.proposed(resource, saver));
        new.check_size(Some(old))?;
        let mut added =
            absent_from(&old.allow, &new.allow).chain(absent_from(&old.deny, &new.deny));
        if let Some(target) = added.find(|target| !exists(target)) {
            return Err(Refusal::unknown_target(target.noun(), target.id()));
        }
        drop(added);
        if new.allow.iter().any(|rule| rule.until.is_some_and(|end| end <= saver.now)) {
            return Err(Refusal::invalid("an allow rule's end has passed; choose a later one"));
        }
        if new.org_wide && !old.org_wide {
            saver.holds.require(Capability::PublishOrg(resource.kind), "sharing with everyone")?;
        }
        if absent_from(&new.deny, &old.deny).next().is_some() {
            saver.holds.require(Capability::VisibilityManage, "dropping a deny rule")?;
        }
        if resource.owner.is_none() && new.level() == Level::Private {
            let detail = "it has no owner, so nobody could see it; share it or give it an owner";
            return Err(Refusal::unprocessable("resource_unreachable", detail));
        }
        Ok(Resource { sharing: new, version: resource.version + 1, ..resource.clone() })
    }
}

/// The rules that `wanted` asks for, in its order and without repeats. One that is in `old` keeps
/// its identity; the others come from `new_rule`.
pub fn merge_rules(
    old: &[Rule],
    wanted: impl IntoIterator<Item = Wanted>,
    new_rule: impl Fn(Target) -> Rule,
) -> Vec<Rule> {
    let old: HashMap<_, _> = old.iter().map(|rule| (&rule.target, rule)).collect();
    let mut seen = HashSet::default();
    let rule_for = |Wanted { target, pushed, until }| {
        let rule = old.get(&target).map_or_else(|| new_rule(target.clone()), |&rule| rule.clone());
        Rule { pushed: pushed.unwrap_or(rule.pushed), until: until.unwrap_or(rule.until), ..rule }
    };
    wanted.into_iter().filter(|rule| seen.insert(rule.target.clone())).map(rule_for).collect()
}

/// The targets of `rules` that `others` does not name.
pub(crate) fn absent_from<'a>(
    others: &'a [Rule],
    rules: &'a [Rule],
) -> impl Iterator<Item = &'a Target> {
    let named: HashSet<_> = others.iter().map(|rule| &rule.target).collect();
    rules.iter().map(|rule| &rule.target).filter(move |target| !named.contains(target))
}
