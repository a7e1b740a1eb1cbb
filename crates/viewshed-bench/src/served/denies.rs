//! Denies on resources that nothing else uses.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value, json};

use super::node::Admin;
use super::room::{Room, person, shared};
use crate::race::timed_async;
use crate::report::time;

/// Enough for the saves that wait during a stall of minutes.
const RESOURCES: usize = 1_000;
const OUTSIDERS: [&str; 2] = ["outsider-0", "outsider-1"];
const EVERY: Duration = Duration::from_millis(250);

/// The resources on which no save is under way, each with its version.
pub struct Denies(RefCell<Vec<(usize, usize)>>);

/// How requests that were sent on a schedule fared.
#[derive(Default)]
pub struct Waits {
    slowest: Duration,
    pub sent: u32,
    failed: u32,
}

impl Denies {
    pub fn new() -> Self {
        Self(RefCell::new((0..RESOURCES).map(|number| (number, 1)).collect()))
    }

    pub fn records(owner: &Admin) -> impl Iterator<Item = Value> {
        let resources = (0..RESOURCES).map(|number| shared(&resource(number), "prompt", owner));
        OUTSIDERS.into_iter().map(person).chain(resources)
    }
}

fn resource(number: usize) -> String {
    format!("unrelated-{number}")
}

impl Room<'_> {
    /// One sharing save, which hides a resource from someone who could see it.
    pub async fn deny(&self) -> Result<()> {
        let free = self.denies.0.borrow_mut().pop();
        let (number, version) = free.context("too many denies are waiting")?;
        let deny = [json!({"person": OUTSIDERS[version % OUTSIDERS.len()]})];
        let body = json!({"version": version, "level": "everyone", "allow": [], "deny": deny});
        let path = format!("/v1/visibility/resources/{}", resource(number));
        self.server.put(self.admin.caller(), &path, &body).await?;
        self.denies.0.borrow_mut().push((number, version + 1));
        Ok(())
    }
}

impl Waits {
    /// Runs `work` while `request` is sent four times a second, however slowly it is answered.
    pub async fn during<T>(
        &mut self,
        request: impl AsyncFn() -> Result<()>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut work, mut waiting) = (std::pin::pin!(work), FuturesUnordered::new());
        let mut schedule = tokio::time::interval(EVERY);
        let send = async || Ok(request().await);
        let outcome = loop {
            tokio::select! {
                biased;
                Some(ended) = waiting.next() => self.note(ended?),
                _ = schedule.tick() => waiting.push(timed_async(send())),
                outcome = &mut work => break outcome?,
            }
        };
        while let Some(ended) = waiting.next().await {
            self.note(ended?);
        }
        Ok(outcome)
    }

    fn note(&mut self, (outcome, took): (Result<()>, Duration)) {
        self.slowest = self.slowest.max(took);
        self.sent += 1;
        if let Err(error) = outcome {
            self.failed += 1;
            eprintln!("after {}: {error:#}", time(took));
        }
    }

    /// A request that failed, however soon, counts as twice the budget or more.
    pub fn share_of(&self, budget: Duration) -> f64 {
        self.slowest.div_duration_f64(budget).max(if self.failed > 0 { 2.0 } else { 0.0 })
    }

    pub fn slowest(&self) -> String {
        let Self { slowest, sent, failed } = *self;
        match failed {
            0 => format!("{} (of {sent})", time(slowest)),
            _ => format!("{} (**{failed} of {sent} failed**)", time(slowest)),
        }
    }
}
