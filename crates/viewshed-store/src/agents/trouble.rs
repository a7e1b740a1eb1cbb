//! Why an answer is late or has failed, in the terms of the person who waits for it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// The server cannot be reached, or is broken.
    Unreachable,
    Busy,
    /// It took the request, and then fell silent.
    Stalled,
    KeyRefused,
    OutOfQuota,
    /// The request does not fit the model's context.
    TooLong,
    /// It refused the request for another reason.
    Refused,
    /// What it sent was no answer.
    NoAnswer,
    AccessChanged,
    /// A fault of Viewshed's own.
    Internal,
}
