//! Why a sign-in or an access token was turned down, in words that an admin can act on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_kernel::Error;
use viewshed_kernel::input::one_line;

/// Characters of a cause. Parts of one come from the provider, or from the browser.
const LONGEST_DETAIL: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SignInReason)]
pub enum Reason {
    NotConfigured,
    ProviderUnreachable,
    ProviderRefused,
    WrongState,
    WrongNonce,
    WrongAudience,
    WrongIssuer,
    InvalidToken,
    TokenExpired,
    ClaimMissing,
    EmailUnverified,
    NoAccount,
    AlreadyPinned,
    PersonInactive,
    GroupsOverage,
    GroupsMissing,
    ClaimsTooOld,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = SignInRejection)]
pub struct Rejection {
    pub code: Reason,
    /// What happened and what to do about it, in English.
    pub detail: String,
}

impl Reason {
    pub(super) fn because(self, detail: impl AsRef<str>) -> Rejection {
        Rejection { code: self, detail: one_line(detail.as_ref(), LONGEST_DETAIL) }
    }
}

/// Ends an attempt: either it is turned down, or the server cannot go on.
pub(super) enum Stop {
    Rejected(Rejection),
    Failed(Error),
}

impl From<Rejection> for Stop {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}
