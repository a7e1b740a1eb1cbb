use serde::{Deserialize, Serialize};

use crate::Target;

/// Who may use a model. It is decided as a resource is, and its denies last as a resource's do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelAudience {
    pub everyone: bool,
    pub allow: Vec<Target>,
    pub deny: Vec<Target>,
}
