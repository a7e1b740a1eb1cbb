use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Refusal, ResourceType};

/// Something that a role lets a person do. No capability makes a resource visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Capability {
    Create(ResourceType),
    Manage(ResourceType),
    PublishOrg(ResourceType),
    VisibilityManage,
    DirectoryManage,
    AuditRead,
    SettingsManage,
    UsageRead,
}

impl Capability {
    pub fn all() -> impl Iterator<Item = Self> {
        use Capability::*;
        let typed = |kind| [Create(kind), Manage(kind), PublishOrg(kind)];
        let general = [VisibilityManage, DirectoryManage, AuditRead, SettingsManage, UsageRead];
        ResourceType::ALL.into_iter().flat_map(typed).chain(general)
    }

    fn bit(self) -> u32 {
        1 << match self {
            Self::VisibilityManage => 0,
            Self::DirectoryManage => 1,
            Self::AuditRead => 2,
            Self::SettingsManage => 3,
            Self::UsageRead => 4,
            Self::Create(kind) => 5 + 3 * kind as u32,
            Self::Manage(kind) => 6 + 3 * kind as u32,
            Self::PublishOrg(kind) => 7 + 3 * kind as u32,
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(kind) => write!(f, "{kind}.create"),
            Self::Manage(kind) => write!(f, "{kind}.manage"),
            Self::PublishOrg(kind) => write!(f, "{kind}.publish_org"),
            Self::VisibilityManage => f.write_str("visibility.manage"),
            Self::DirectoryManage => f.write_str("directory.manage"),
            Self::AuditRead => f.write_str("audit.read"),
            Self::SettingsManage => f.write_str("settings.manage"),
            Self::UsageRead => f.write_str("usage.read"),
        }
    }
}

impl FromStr for Capability {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Self::all()
            .find(|capability| capability.to_string() == text)
            .ok_or_else(|| Refusal::invalid(format!("{text:?} is not a capability")))
    }
}

/// A set of capabilities, written as a list of their names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Vec<String>))]
pub struct Capabilities(u32);

impl Capabilities {
    pub fn all() -> Self {
        Capability::all().collect()
    }

    pub fn has(self, capability: Capability) -> bool {
        self.0 & capability.bit() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::all().filter(move |capability| self.has(*capability))
    }

    /// Refuses `action` unless the set has `capability`.
    pub fn require(self, capability: Capability, action: &str) -> Result<(), Refusal> {
        if self.has(capability) { Ok(()) } else { Err(Refusal::needs(capability, action)) }
    }

    /// Refuses `action` unless the set has every one of `needed`.
    pub fn require_each(self, needed: Self, action: &str) -> Result<(), Refusal> {
        needed.iter().try_for_each(|capability| self.require(capability, action))
    }
}

impl BitOr for Capabilities {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Capability> for Capabilities {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        Self(capabilities.into_iter().fold(0, |bits, capability| bits | capability.bit()))
    }
}

impl fmt::Debug for Capabilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl Serialize for Capabilities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|capability| capability.to_string()))
    }
}

impl<'de> Deserialize<'de> for Capabilities {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        names.iter().map(|name| name.parse().map_err(serde::de::Error::custom)).collect()
    }
}
