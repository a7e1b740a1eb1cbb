//! Request rates, counted on each node by itself.

use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use viewshed_core::{Credential, Grant, Id};

use crate::{Error, Result};

/// A burst may hold this many seconds' worth of requests.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::MIN.saturating_add(3);

/// Keyed by organisation and holder.
type Limiter = Option<DefaultKeyedRateLimiter<(Id, Id)>>;

pub(crate) struct Rates {
    people: Limiter,
    agents: Limiter,
    keys: Limiter,
}

impl Rates {
    pub fn new(people_and_agents: Option<NonZeroU32>, keys: Option<NonZeroU32>) -> Self {
        let limiter = |rate: NonZeroU32| {
            RateLimiter::keyed(
                Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)),
            )
        };
        Self {
            people: people_and_agents.map(limiter),
            agents: people_and_agents.map(limiter),
            keys: keys.map(limiter),
        }
    }

    /// All of one person's tokens and sessions draw on the same allowance.
    pub fn admit(&self, org: &Id, credential: &Credential) -> Result<()> {
        match (&credential.grant, credential.grant.person()) {
            (_, Some(person)) => self.admit_person(org, person),
            (Grant::Agent { agent }, _) => admit(&self.agents, org, agent),
            _ => admit(&self.keys, org, &credential.id),
        }
    }

    pub fn admit_person(&self, org: &Id, person: &Id) -> Result<()> {
        admit(&self.people, org, person)
    }

    pub fn forget_idle(&self) {
        [&self.people, &self.agents, &self.keys]
            .into_iter()
            .flatten()
            .for_each(RateLimiter::retain_recent);
    }
}

fn admit(limiter: &Limiter, org: &Id, holder: &Id) -> Result<()> {
    let Some(limiter) = limiter else { return Ok(()) };
    let verdict = limiter.check_key(&(org.clone(), holder.clone()));
    verdict.map_err(|until| Error::rate_limited(until.wait_time_from(limiter.clock().now())))
}
