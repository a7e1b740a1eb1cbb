//! The records of one organisation, as they are stored and logged.

mod audience;
mod credential;
mod directory;
mod past;
mod resource;
mod standing;

pub use audience::ModelAudience;
pub use credential::{Credential, Grant, KeyScope};
pub use directory::{Person, Role, Source, Unit, UnitKind};
pub use past::{AddressHash, Past};
pub use resource::{Level, Resource, ResourceType, Rule, RuleId, Sharing, Target};
use serde::{Deserialize, Serialize};
pub use standing::StandingDeny;

use crate::{Choice, Id};

/// One record written whole, or deleted. People, groups and departments are never deleted
/// outright, because deny rules may still name them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Person(Person),
    Unit(Unit),
    Role(Role),
    RoleDeleted(Id),
    Resource(Resource),
    /// Also forgets everyone's library choice for it.
    ResourceDeleted(Id),
    StandingDeny(StandingDeny),
    StandingDenyDeleted(Id),
    /// Comes after any unit that it names. None if the model is deleted.
    ModelAudience {
        model: Id,
        audience: Option<ModelAudience>,
    },
    Credential(Credential),
    CredentialDeleted(Id),
    Choice {
        person: Id,
        resource: Id,
        choice: Option<Choice>,
    },
}
