use crate::Capability;

/// A request that was understood and turned down. Nothing changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub kind: RefusalKind,
    /// Stable, for programs and translations.
    pub code: &'static str,
    /// The cause, in English, for people.
    pub detail: String,
}

/// The class of a refusal, which a door maps to its own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Invalid,
    Forbidden,
    Conflict,
    /// A precondition named an older state.
    Stale,
    TooLarge,
    /// A rate or an allowance is used up for this many seconds.
    TooMany {
        retry_after: u64,
    },
}

impl Refusal {
    pub fn new(kind: RefusalKind, code: &'static str, detail: impl Into<String>) -> Self {
        Self { kind, code, detail: detail.into() }
    }

    /// A fault that shows in the request alone.
    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::unprocessable("invalid_request", detail)
    }

    pub fn unprocessable(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(RefusalKind::Invalid, code, detail)
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(RefusalKind::Conflict, code, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(RefusalKind::TooLarge, "too_large", detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(RefusalKind::Forbidden, "forbidden", detail)
    }

    /// `action` completes the sentence "… needs the capability".
    pub fn needs(capability: Capability, action: &str) -> Self {
        let detail = format!("{action} needs the capability {capability}");
        Self::new(RefusalKind::Forbidden, "capability_required", detail)
    }

    /// `noun` is what `id` was expected to name.
    pub fn unknown_target(noun: &str, id: &str) -> Self {
        Self::unprocessable("unknown_target", format!("this organisation has no {noun} {id:?}"))
    }

    /// Says where in a larger input the cause lies.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        Self { detail: format!("{place}: {}", self.detail), ..self }
    }
}
