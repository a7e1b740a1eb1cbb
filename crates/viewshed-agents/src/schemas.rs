//! OpenAPI schemas for the enums that the store defines.

use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

macro_rules! one_of {
    ($name:ident, $words:expr) => {
        pub struct $name;

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                ObjectBuilder::new().schema_type(Type::String).enum_values(Some($words)).into()
            }
        }

        impl ToSchema for $name {}
    };
}

one_of!(AgentScope, crate::Scope::ALL.map(crate::Scope::as_str));
one_of!(DeliveryProgress, ["queued", "delivered", "answered", "failed", "cancelled"]);
one_of!(
    ActionState,
    ["pending", "denied", "expired", "cancelled", "approved", "succeeded", "failed", "unknown"]
);
one_of!(MessageEnding, ["stopped", "length", "filtered", "steps", "budget"]);
one_of!(
    DeliveryTrouble,
    [
        "unreachable",
        "busy",
        "stalled",
        "key_refused",
        "out_of_quota",
        "too_long",
        "refused",
        "no_answer",
        "access_changed",
        "internal"
    ]
);
one_of!(
    StepType,
    [
        "search",
        "memory",
        "read",
        "skill",
        "remember",
        "action",
        "history_left_out",
        "tools_left_out",
        "shortened"
    ]
);
one_of!(
    StepProgress,
    [
        "waiting",
        "running",
        "done",
        "empty",
        "failed",
        "denied",
        "expired",
        "cancelled",
        "refused",
        "unknown"
    ]
);
