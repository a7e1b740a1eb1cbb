//! Writes that touch only the admin, so that every other answer stays as the workload has it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use tokio::task::JoinSet;
use viewshed_core::{Level, Resource, ResourceType, Target, Wanted};

use super::node::succeed;
use super::site::Site;
use crate::workload::wanted;

pub const SAVES_A_SECOND: u32 = 50;

pub struct Changes<'a> {
    site: &'a Site<'a>,
    agents: Vec<&'a Resource>,
    saves: Cell<usize>,
    memberships: Cell<usize>,
}

impl<'a> Changes<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let agents = site.workload.of_type(Some(ResourceType::Agent));
        let agents = agents.filter(|agent| agent.sharing.level() == Level::Restricted).collect();
        Self { site, agents, saves: Cell::new(0), memberships: Cell::new(0) }
    }

    /// Shares the next agent with the admin. The next time round, it takes that back.
    pub fn save(&self) -> Result<RequestBuilder> {
        let (round, agent) = self.next(&self.saves, &self.agents);
        let mut allow = wanted(&agent.sharing.allow);
        if round % 2 == 0 {
            allow.push(Wanted::from(Target::Person(self.site.admin.id.parse()?)));
        }
        let deny = wanted(&agent.sharing.deny);
        let body =
            json!({"version": round + 1, "level": "restricted", "allow": allow, "deny": deny});
        Ok(self.request(Method::PUT, &format!("/v1/visibility/resources/{}", agent.id)).json(&body))
    }

    /// By turns, adds the admin to the largest group and takes them out.
    pub fn membership(&self) -> Result<RequestBuilder> {
        let (_, method) = self.next(&self.memberships, &[Method::PUT, Method::DELETE]);
        let group = self.site.workload.groups.first().context("the workload has no groups")?;
        Ok(self.request(method, &format!("/v1/groups/{}/members/{}", group.id, self.site.admin.id)))
    }

    /// Includes the next read, so that no work can be put off until after the clock stops.
    pub async fn time(&self, change: RequestBuilder) -> Result<Duration> {
        let start = Instant::now();
        succeed(change).await?;
        succeed(self.request(Method::GET, "/v1/resources?type=agent&limit=1")).await?;
        Ok(start.elapsed())
    }

    /// Runs `work` while saves arrive on a fixed schedule, however slowly they are answered. Also
    /// returns how many a second were acknowledged.
    pub async fn during<T>(&self, work: impl Future<Output = Result<T>>) -> Result<(T, f64)> {
        let (mut work, mut saves, start) = (std::pin::pin!(work), JoinSet::new(), Instant::now());
        let mut schedule = tokio::time::interval(Duration::from_secs(1) / SAVES_A_SECOND);
        let outcome = loop {
            tokio::select! {
                outcome = &mut work => break outcome?,
                _ = schedule.tick() => saves.spawn(succeed(self.save()?)),
            };
        };
        let saved: Vec<_> = saves.join_all().await.into_iter().try_collect()?;
        Ok((outcome, saved.len() as f64 / start.elapsed().as_secs_f64()))
    }

    fn next<T: Clone>(&self, counter: &Cell<usize>, cycle: &[T]) -> (usize, T) {
        let number = counter.replace(counter.get() + 1);
        (number / cycle.len(), cycle[number % cycle.len()].clone())
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.site.server.request(self.site.admin.caller(), method, path)
    }
}
