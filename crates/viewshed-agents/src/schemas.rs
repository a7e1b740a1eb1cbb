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
