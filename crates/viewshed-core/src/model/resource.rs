use std::fmt;

use compact_str::CompactString;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Id, Refusal, Timestamp, check_line, check_text, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum ResourceType {
    Agent,
    Skill,
    Prompt,
    KnowledgeBase,
    ConnectedApp,
    Artifact,
}

impl ResourceType {
    pub const ALL: [Self; 6] = [
        Self::Agent,
        Self::Skill,
        Self::Prompt,
        Self::KnowledgeBase,
        Self::ConnectedApp,
        Self::Artifact,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Skill => "skill",
            Self::Prompt => "prompt",
            Self::KnowledgeBase => "knowledge_base",
            Self::ConnectedApp => "connected_app",
            Self::Artifact => "artifact",
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == text)
    }

    pub fn is_shelvable(self) -> bool {
        self != Self::KnowledgeBase
    }

    /// An artifact is only ever offered.
    pub fn can_be_pushed(self) -> bool {
        self != Self::Artifact
    }
}

impl fmt::Display for ResourceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Something that can be shared, without its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub id: Id,
    pub kind: ResourceType,
    pub name: String,
    pub description: String,
    pub owner: Option<Id>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Counts edits to the name, description and content.
    pub edition: u32,
    /// Counts changes to the sharing and the owner.
    pub version: u32,
    pub sharing: Sharing,
}

impl Resource {
    /// A resource that only its owner can see.
    pub fn new(
        id: Id,
        kind: ResourceType,
        name: impl Into<String>,
        owner: Option<Id>,
        now: Timestamp,
    ) -> Self {
        Self {
            id,
            kind,
            name: name.into(),
            description: String::new(),
            owner,
            created_at: now,
            updated_at: now,
            edition: 1,
            version: 1,
            sharing: Sharing::default(),
        }
    }

    /// Records an edit to the name, description or content.
    pub fn touch(&mut self, now: Timestamp) {
        self.updated_at = now;
        self.edition += 1;
    }

    /// Takes out the allow rules that have ended by `now`, as a change of its own.
    pub fn end_by(&mut self, now: Timestamp) {
        self.version += u32::from(self.sharing.end_by(now));
    }

    /// The faults that show in a name or description alone.
    pub fn check_words(name: Option<&str>, description: Option<&str>) -> Result<(), Refusal> {
        name.map_or(Ok(()), |name| check_line("name", name, limits::NAME))?;
        description.map_or(Ok(()), |text| check_text("description", text, limits::DESCRIPTION))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub org_wide: bool,
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
}

impl Sharing {
    pub fn level(&self) -> Level {
        Level::of(self.org_wide, !self.allow.is_empty())
    }

    /// Whether a deny rule names `target`.
    pub fn denies(&self, target: &Target) -> bool {
        self.deny.iter().any(|rule| rule.target == *target)
    }

    /// Takes out the allow rules that have ended by `now`, and says whether any had.
    pub fn end_by(&mut self, now: Timestamp) -> bool {
        let before = self.allow.len();
        self.allow.retain(|rule| rule.until.is_none_or(|end| now < end));
        self.allow.len() < before
    }

    /// Standing denies and people who return add denies to a full list, which must still be saved.
    /// So the limit counts no standing deny's rule, and refuses only a list that grows.
    pub(crate) fn check_size(&self, old: Option<&Self>) -> Result<(), Refusal> {
        let chosen = |it: &Self| it.deny.iter().filter(|rule| !rule.standing).count();
        let most_denies = old.map_or(0, chosen).max(limits::RULES);
        if self.allow.len() > limits::RULES || chosen(self) > most_denies {
            return Err(Self::too_many_rules());
        }
        Ok(())
    }

    pub(crate) fn too_many_rules() -> Refusal {
        let most = limits::RULES;
        Refusal::invalid(format!(
            "a resource can have {most} allow and {most} deny rules; use groups"
        ))
    }
}

/// How widely a resource is shared. It is derived, never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Level {
    Everyone,
    Restricted,
    Private,
}

impl Level {
    pub(crate) fn of(org_wide: bool, has_allow_rule: bool) -> Self {
        match (org_wide, has_allow_rule) {
            (true, _) => Self::Everyone,
            (false, true) => Self::Restricted,
            (false, false) => Self::Private,
        }
    }
}

/// An allow or a deny, by the list that it stands in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: RuleId,
    pub target: Target,
    /// On an allow rule: the resource goes on its recipients' shelves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pushed: bool,
    /// On an allow rule: the first instant without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// On a deny rule: a standing deny wrote it, so no import drops it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub standing: bool,
    pub created_at: Timestamp,
    /// None for an imported rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_by: Option<Id>,
}

impl Rule {
    pub fn new(target: Target, created_by: Option<Id>, now: Timestamp) -> Self {
        Self {
            id: RuleId(rand::random()),
            target,
            pushed: false,
            until: None,
            standing: false,
            created_at: now,
            created_by,
        }
    }
}

/// Whom a rule names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Target {
    Department(Id),
    Group(Id),
    Person(Id),
}

impl Target {
    pub fn id(&self) -> &Id {
        let (Self::Department(id) | Self::Group(id) | Self::Person(id)) = self;
        id
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Department(_) => "department",
            Self::Group(_) => "group",
            Self::Person(_) => "person",
        }
    }
}

/// Written as `rul_` and 16 hex digits. It is a number so that millions fit in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct RuleId(u64);

impl Serialize for RuleId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("rul_{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = CompactString::deserialize(deserializer)?;
        let number = text.strip_prefix("rul_").and_then(|hex| u64::from_str_radix(hex, 16).ok());
        number.map(Self).ok_or_else(|| serde::de::Error::custom("not a rule's id"))
    }
}
