//! Why an attempt at a delivery failed.

use std::time::Duration;

use http::StatusCode;
use viewshed_kernel::Error;

pub(crate) struct Failure {
    /// For the agent's owner, so it names no person, text or address.
    pub cause: String,
    /// The least time to wait; none if trying again cannot help.
    pub retry_after: Option<Duration>,
    pub status: Option<StatusCode>,
}

impl Failure {
    pub const OUR_OWN: &str = "Viewshed could not make the attempt";

    pub fn passing(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry_after: Some(Duration::ZERO), status: None }
    }

    pub fn answered(response: &viewshed_egress::Response, is_final: bool) -> Self {
        Self {
            cause: format!("the server answered HTTP {}", response.status().as_u16()),
            retry_after: (!is_final).then(|| response.retry_after().unwrap_or_default()),
            status: Some(response.status()),
        }
    }
}

impl From<viewshed_egress::Error> for Failure {
    fn from(error: viewshed_egress::Error) -> Self {
        Self {
            retry_after: (!error.is_refusal()).then_some(Duration::ZERO),
            ..Self::passing(error)
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            // The next attempt checks access again, and cancels the delivery.
            Error::NotFound => Self::passing("access ended during the attempt"),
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
