//! One step's cost: reserved before its request, and settled after it, however it ends.

use viewshed_core::Id;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::agents::deliveries::Delivery;
use viewshed_store::agents::models::Model;
use viewshed_store::agents::usage::ledger;

use super::ledger::{entry, sums};
use crate::models::Price;
use crate::models::meter::{Meter, Tokens};

/// A long answer. A longer one is how a budget can be overshot.
const RESERVED_OUTPUT_TOKENS: i64 = 4_000;

pub(crate) struct Bill {
    pub meter: Meter,
    delivery: Id,
    step: i64,
    price: Price,
}

impl Bill {
    /// Nothing may be sent before `writer` commits.
    pub async fn open(
        writer: &SharedWriter,
        delivery: &Delivery,
        model: &Model,
        meter: Meter,
    ) -> Result<Self> {
        let (price, step) = (Price::of(model).unwrap_or_default(), delivery.calls);
        let prompt = Tokens { input: meter.estimate_of_input(), output: 0, are_estimated: true };
        let (whose, when) = ((&delivery.person, &delivery.agent, &model.id), writer.now());
        let entry = entry(&writer.index(), (&delivery.id, step), whose, when, sums(price, prompt));
        let reserved = price.output.for_tokens(RESERVED_OUTPUT_TOKENS);
        ledger::open(writer.db(), writer.org(), &entry, reserved).await?;
        Ok(Self { meter, delivery: delivery.id.clone(), step, price })
    }

    pub async fn settle(&self, writer: &SharedWriter) -> Result<()> {
        let used = self.meter.read().map(|tokens| sums(self.price, tokens));
        Ok(ledger::settle(writer.db(), writer.org(), (&self.delivery, self.step), used).await?)
    }

    /// For a step that has no transaction to end with.
    pub async fn settle_alone(&self, operator: &Operator) -> Result<()> {
        let writer = operator.write_shared(&[]).await?;
        self.settle(&writer).await?;
        writer.commit().await
    }
}

/// A step that a crash cut short is charged for its prompt, and reserves no more.
pub(crate) async fn close_cut_short(operator: &Operator, delivery: &Id) -> Result<()> {
    let writer = operator.write_shared(&[]).await?;
    ledger::close(writer.db(), writer.org(), delivery).await?;
    writer.commit().await
}
