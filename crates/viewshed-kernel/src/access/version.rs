//! Telling that nobody's access has changed, without asking about each thing again.

use serde::{Deserialize, Serialize};
use viewshed_store::log::Head;

/// Moves with every commit of a [`super::Writer`], whatever rows it wrote. So what was found to be
/// allowed after taking one is still allowed while the barrier gives the same. The end of a rule
/// or a person moves it too; the expiry of a credential or of claims does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessVersion(i64);

impl AccessVersion {
    pub fn of(head: Head) -> Self {
        Self(head.stamp)
    }
}
