use serde::{Deserialize, Serialize};

use crate::{Id, Timestamp};

/// A secret that opens something. It is indexed and revoked like any other record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credential {
    pub id: Id,
    /// The secret's SHA-256, in hex. The secret itself is never stored.
    pub digest: String,
    pub name: String,
    pub grant: Grant,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

/// What a credential opens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Token {
        person: Id,
        mcp_only: bool,
    },
    Session {
        person: Id,
        /// It began with a link, and so is renewed while it is in use.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        by_link: bool,
    },
    SignInLink {
        person: Id,
        /// It works only while this is the person's address, and mailed links are on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mailed_to: Option<String>,
    },
    Key {
        scopes: Vec<KeyScope>,
    },
    Agent {
        agent: Id,
    },
}

/// What a service key may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum KeyScope {
    ActAs,
    Import,
    Authzen,
    Scim,
}

impl Credential {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

impl Grant {
    /// The person whose credential it is.
    pub fn person(&self) -> Option<&Id> {
        match self {
            Self::Token { person, .. }
            | Self::Session { person, .. }
            | Self::SignInLink { person, .. } => Some(person),
            Self::Key { .. } | Self::Agent { .. } => None,
        }
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Token { .. } => "token",
            Self::Session { .. } => "session",
            Self::SignInLink { .. } => "sign_in_link",
            Self::Key { .. } => "key",
            Self::Agent { .. } => "agent_token",
        }
    }
}
