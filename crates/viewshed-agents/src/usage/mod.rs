//! What people use of each model, what that costs, and the limits on both.

pub(crate) mod billing;
pub mod budgets;
pub mod currency;
pub mod ledger;
pub mod report;

use std::time::Duration;

use viewshed_core::{Id, RefusalKind, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::models::Model;
use viewshed_store::agents::usage::allowance;
pub use viewshed_store::agents::usage::{Money, Month};

use crate::models::admits;

const DAY: Duration = Duration::from_hours(24);

/// Takes one message from the person's allowance for today, unless a budget of theirs is spent.
pub(crate) async fn charge(writer: &SharedWriter, model: &Model, person: &Id) -> Result<()> {
    if !admits(&writer.index(), model, person) {
        let detail = "you are not among those who may use this agent's model; ask an admin";
        return Err(Error::refused(RefusalKind::Forbidden, "model_not_allowed", detail));
    }
    budgets::admit(writer, person).await?;
    let (seconds, day) = (writer.now().since(Timestamp::default()).as_secs(), day_of(writer.now()));
    let sent = allowance::count_message(writer.db(), writer.org(), model, person, day).await?;
    let Some(most) = model.daily_messages.filter(|most| sent > Some(*most)) else { return Ok(()) };
    let retry_after = DAY.as_secs() - seconds % DAY.as_secs();
    let detail =
        format!("you have used today's {most} messages on this model; they renew at 00:00 UTC");
    Err(Error::refused(RefusalKind::TooMany { retry_after }, "budget_exhausted", detail))
}

/// Gives back the message of an answer that failed.
pub(crate) async fn refund(writer: &SharedWriter, model: &Id, delivery: &Delivery) -> Result<()> {
    let day = day_of(delivery.created_at);
    Ok(allowance::refund(writer.db(), writer.org(), model, &delivery.person, day).await?)
}

fn day_of(at: Timestamp) -> i64 {
    (at.since(Timestamp::default()).as_secs() / DAY.as_secs()).cast_signed()
}

/// Text or a number, with at most six decimals. Its digits are read exactly.
#[derive(serde::Serialize, utoipa::ToSchema)]
#[serde(untagged)]
pub enum Amount {
    Text(String),
    Number(f64),
}
