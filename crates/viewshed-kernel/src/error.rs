use viewshed_core::{Refusal, RefusalKind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad credential, one of the wrong kind, or an inactive or unknown person. It carries no
    /// cause, so that they cannot be told apart.
    #[error("the credential is not valid here")]
    Unauthenticated,
    /// Hidden, missing, deleted or foreign. It carries no cause, for the same reason.
    #[error("not found")]
    NotFound,
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// This node cannot confirm that it is current, so it does not answer.
    #[error("{0}")]
    Unavailable(String),
    #[error("the disk is full, so nothing was saved")]
    StorageFull,
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn invalid(detail: impl Into<String>) -> Self {
        Refusal::invalid(detail).into()
    }

    pub fn rate_limited(wait: std::time::Duration) -> Self {
        let kind = RefusalKind::TooMany { retry_after: wait.as_secs() + 1 };
        Self::refused(kind, "rate_limited", "too many requests; slow down")
    }

    pub fn refused(kind: RefusalKind, code: &'static str, detail: impl Into<String>) -> Self {
        Refusal::new(kind, code, detail).into()
    }
}

impl From<viewshed_store::Error> for Error {
    fn from(error: viewshed_store::Error) -> Self {
        match error {
            viewshed_store::Error::Unavailable(_) | viewshed_store::Error::Disconnected(_) => {
                Self::Unavailable(error.to_string())
            }
            viewshed_store::Error::Full => Self::StorageFull,
            other => Self::Internal(other.into()),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.into())
    }
}
