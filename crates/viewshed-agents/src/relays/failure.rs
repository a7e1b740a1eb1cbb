//! Why an attempt at a delivery failed.

use std::time::Duration;

use http::StatusCode;
use viewshed_egress::{Error as EgressError, Response};
use viewshed_kernel::Error;
use viewshed_store::agents::trouble::Trouble;

#[derive(Debug)]
pub(crate) struct Failure {
    /// For the agent's owner, so it names no person, text or address.
    pub cause: String,
    /// The least time to wait; none if trying again cannot help.
    pub retry_after: Option<Duration>,
    /// For the person who waits.
    pub trouble: Trouble,
}

impl Failure {
    pub const OUR_OWN: &str = "Viewshed could not make the attempt";

    /// One that another attempt may not meet. It counts as our own unless [`Self::of`] says otherwise.
    pub fn passing(cause: impl ToString) -> Self {
        Self { retry_after: Some(Duration::ZERO), ..Self::lasting(cause) }
    }

    /// One that trying again cannot help.
    pub fn lasting(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry_after: None, trouble: Trouble::Internal }
    }

    pub fn of(self, trouble: Trouble) -> Self {
        Self { trouble, ..self }
    }

    pub fn answered(response: &Response, is_final: bool) -> Self {
        Self {
            cause: format!("the server answered HTTP {}", response.status().as_u16()),
            retry_after: (!is_final).then(|| response.retry_after().unwrap_or_default()),
            trouble: trouble_of(response.status()),
        }
    }
}

pub(crate) fn trouble_of(status: StatusCode) -> Trouble {
    match status.as_u16() {
        401 | 403 => Trouble::KeyRefused,
        402 => Trouble::OutOfQuota,
        413 => Trouble::TooLong,
        408 | 429 | 503 | 529 => Trouble::Busy,
        500.. => Trouble::Unreachable,
        _ => Trouble::Refused,
    }
}

impl From<EgressError> for Failure {
    fn from(error: EgressError) -> Self {
        let failure = if error.is_refusal() { Self::lasting(error) } else { Self::passing(error) };
        failure.of(match error {
            EgressError::Timeout => Trouble::Stalled,
            EgressError::TooLarge { .. } => Trouble::NoAnswer,
            _ => Trouble::Unreachable,
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            // The next attempt checks access again, and cancels the delivery.
            Error::NotFound => {
                Self::passing("access ended during the attempt").of(Trouble::AccessChanged)
            }
            Error::Refused(refusal) => {
                Self::passing(format!("a call was refused: {}", refusal.code))
            }
            error => {
                tracing::warn!(%error, "a delivery could not be made");
                Self::passing(Self::OUR_OWN)
            }
        }
    }
}
