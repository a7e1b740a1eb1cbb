//! What a model costs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::models::Model;

use crate::usage::{Amount, Money};

/// High enough for any currency, and low enough that no sum overflows.
const HIGHEST: Money = Money::from_micros(100_000_000_000_000);

/// For a million tokens, in the organisation's currency. It is shown as text.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    #[schema(value_type = Amount)]
    pub input: Money,
    #[schema(value_type = Amount)]
    pub output: Money,
}

impl Price {
    pub(crate) fn of(model: &Model) -> Option<Self> {
        let (input, output) = model.input_price.zip(model.output_price)?;
        Some(Self { input: Money::from_micros(input), output: Money::from_micros(output) })
    }

    pub(super) fn check(self) -> Result<()> {
        if self.input.max(self.output) > HIGHEST {
            return Err(Error::invalid(format!("a price can be at most {HIGHEST}")));
        }
        Ok(())
    }
}
