//! The one currency of an organisation's prices, budgets and costs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Refusal, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::settings::{self, Setting};
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::usage::sums::{Dimension, Question};

use super::{Money, Month, ledger};

/// A code of three letters, such as `EUR`.
#[derive(PartialEq, Serialize, Deserialize)]
struct Code(String);

impl Default for Code {
    fn default() -> Self {
        Self("USD".into())
    }
}

impl Setting for Code {
    const NAME: &str = "currency";
}

#[derive(Serialize, ToSchema)]
pub struct Currency {
    pub currency: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCurrency {
    /// A code of three letters, such as `EUR`.
    #[schema(pattern = "^[A-Za-z]{3}$")]
    pub currency: String,
    /// Nothing is converted, so once there are costs, say that they were in this currency all along.
    pub relabel: Option<bool>,
}

pub async fn get(caller: &Caller) -> Result<Currency> {
    Ok(Currency { currency: settings::of::<Code>(caller).await?.0 })
}

pub async fn set(caller: &Caller, new: NewCurrency) -> Result<Currency> {
    let code = Code(new.currency.trim().to_ascii_uppercase());
    if code.0.len() != 3 || !code.0.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return Err(Error::invalid("a currency is a code of three letters, such as EUR"));
    }
    let require = || caller.require(Capability::SettingsManage, "setting the currency");
    require()?;
    ledger::catch_up(caller, caller.db(), caller.org()).await?;
    let writer = caller.write().await?;
    require()?;
    let old: Code = settings::within(writer.operator(), writer.db()).await?;
    if old != code && new.relabel != Some(true) {
        let span = Timestamp::default()..Month::of(writer.now()).end();
        let months = Question { org: writer.org(), by: Dimension::Month, span, person: None };
        if months.all(writer.db()).await?.iter().any(|month| month.sums.cost() > Money::ZERO) {
            let detail = "costs have been recorded, and would not be converted; set relabel to \
                keep their figures under the new currency";
            return Err(Refusal::conflict("currency_in_use", detail).into());
        }
    }
    settings::set(&writer, &code).await?;
    writer.commit().await?;
    Ok(Currency { currency: code.0 })
}
