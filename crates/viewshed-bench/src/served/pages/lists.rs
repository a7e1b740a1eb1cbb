//! The first page of a list, at two sizes.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::webhook::Webhook;
use crate::Bench;
use crate::builds::Builds;
use crate::race::{median_time, timed_async};
use crate::report::{preparing, rounded, time};
use crate::served::ORG;
use crate::served::room::{Room, fill, shared};

const ROUNDS: u32 = 15;
const PAGE: u64 = 50;

pub enum List<'a> {
    Conversations,
    Approvals(&'a Webhook),
    Audit,
}

impl List<'_> {
    /// Names and paths. The first holds all that [`Self::add`] makes.
    fn pages(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Conversations => &[("A page of conversations", "/v1/conversations")],
            Self::Approvals(_) => &[("A page of approvals", "/v1/approvals")],
            Self::Audit => &[
                ("A page of audit entries by their action", "/v1/audit?action=resource.created"),
                ("… by a rare, old action", "/v1/audit?action=person.created"),
            ],
        }
    }

    async fn add(&self, room: &Room<'_>, numbers: Range<usize>) -> Result<()> {
        match self {
            Self::Conversations => {
                fill(numbers.len(), async |_| room.converse(0, &room.agent_of(0)).await).await?;
            }
            Self::Approvals(webhook) => webhook.request_actions(room, numbers).await?,
            Self::Audit => {
                let record = |number| shared(&format!("filler-{number}"), "prompt", &room.admin);
                room.store.import_records(ORG, numbers.map(record))?;
            }
        }
        room.server.seal(&room.admin).await
    }

    /// Returns the list's total, and how long its first page took.
    async fn read(&self, room: &Room<'_>, path: &str) -> Result<(u64, Duration)> {
        let caller = if matches!(self, Self::Audit) { room.admin.caller() } else { room.caller(0) };
        let (page, took) = timed_async(room.server.get(caller, path)).await?;
        let total = page["total"].as_u64().unwrap_or_default();
        let items = page["items"].as_array().map(|items| items.len() as u64);
        ensure!(items == Some(total.min(PAGE)), "{path} has {items:?} items of {total}");
        Ok((total, took))
    }

    async fn grow(&self, room: &Room<'_>, numbers: Range<usize>) -> Result<()> {
        let ((_, path), added) = (self.pages()[0], numbers.len() as u64);
        let (before, _) = self.read(room, path).await?;
        self.add(room, numbers).await?;
        let (after, _) = self.read(room, path).await?;
        ensure!(after == before + added, "{path} went from {before} to {after} with {added} more");
        Ok(())
    }

    /// Each build's median.
    async fn time(&self, builds: &Builds, rooms: &[Room<'_>], path: &str) -> Result<Vec<Duration>> {
        let mut times = vec![Vec::new(); rooms.len()];
        for build in builds.turns(ROUNDS) {
            times[build].push(self.read(&rooms[build], path).await?.1);
        }
        Ok(times.iter().map(|times| median_time(times)).collect())
    }
}

pub fn measure(
    bench: &Bench,
    builds: &Builds,
    rooms: &mut [Room],
    list: &List,
    size: usize,
) -> Result<()> {
    let mut after_adding = |numbers: Range<usize>| -> Result<Vec<_>> {
        let spinner = preparing("Filling a list");
        for room in &mut *rooms {
            bench.runtime.block_on(list.grow(room, numbers.clone()))?;
            room.store.settle()?;
        }
        drop(spinner);
        let pages = list.pages().iter();
        pages.map(|(_, path)| bench.runtime.block_on(list.time(builds, rooms, path))).try_collect()
    };
    let tenth = size / 10;
    let (small, large) = (after_adding(0..tenth)?, after_adding(tenth..size)?);
    for (((name, _), small), large) in list.pages().iter().zip(small).zip(large) {
        let cells = small.into_iter().zip(large).map(|(small, large)| {
            format!("{}, {}: {}×", time(small), time(large), rounded(large.div_duration_f64(small)))
        });
        bench.report.side_by_side(name, cells, &format!("{tenth}, {size}"));
    }
    Ok(())
}
