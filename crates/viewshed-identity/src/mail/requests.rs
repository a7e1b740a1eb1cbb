//! Asking for a link on the sign-in page. Nothing before the answer depends on whose the address is.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use futures_util::future::join_all;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use ipnet::IpNet;
use viewshed_core::{Id, Person};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result, Service, clock};
use viewshed_store::organisations;

use super::dispatch::may_ask;
use super::{LINKS, Mail, switch};

const FOR_AN_ADDRESS: Quota = Quota::per_hour(NonZeroU32::MIN.saturating_add(4));
/// A whole office may come from one address.
const FOR_A_CLIENT: Quota = Quota::per_minute(NonZeroU32::MIN.saturating_add(29));
const FORGET_EVERY: Duration = Duration::from_mins(10);

/// Counted on each node by itself, for any address alike.
pub(super) struct Limits {
    addresses: DefaultKeyedRateLimiter<String>,
    clients: DefaultKeyedRateLimiter<IpAddr>,
    proxies: Vec<IpNet>,
}

impl Limits {
    pub fn new(proxies: Vec<IpNet>) -> Self {
        let (addresses, clients) =
            (RateLimiter::keyed(FOR_AN_ADDRESS), RateLimiter::keyed(FOR_A_CLIENT));
        Self { addresses, clients, proxies }
    }

    /// The nearest hop that is not a trusted proxy. One machine may have a whole IPv6 network.
    fn client(&self, hops: &[IpAddr]) -> IpAddr {
        let mut hops = hops.iter().map(IpAddr::to_canonical);
        let farthest = hops.clone().next_back();
        let is_proxy = |hop: &IpAddr| self.proxies.iter().any(|proxies| proxies.contains(hop));
        match hops.find(|hop| !is_proxy(hop)).or(farthest) {
            Some(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            other => other.unwrap_or(Ipv6Addr::UNSPECIFIED.into()),
        }
    }

    fn admit(&self, hops: &[IpAddr], address: &String) -> Result<()> {
        let by_client = self.clients.check_key(&self.client(hops));
        let verdict = by_client.and_then(|()| self.addresses.check_key(address));
        verdict
            .map_err(|until| Error::rate_limited(until.wait_time_from(self.clients.clock().now())))
    }
}

pub(super) async fn keep_forgetting(service: Service) {
    while let Some(Mail { limits, .. }) = Mail::of(&service) {
        clock::sleep(FORGET_EVERY).await;
        limits.addresses.retain_recent();
        limits.clients.retain_recent();
    }
}

/// Has a link mailed to `email`, if it is that of someone who may have one. `hops` are the
/// connection's address and then those of `X-Forwarded-For`, nearest first.
pub async fn ask(service: &Service, hops: &[IpAddr], email: &str) -> Result<()> {
    let mail = Mail::of(service).ok_or(Error::NotFound)?;
    let address = email.trim().to_lowercase();
    Person::check_email(&address)?;
    mail.limits.admit(hops, &address)?;
    if !switch::is_offered(service).await? {
        return Err(Error::NotFound);
    }
    let node = service.clone();
    service.tasks().spawn(async move {
        if let Err(error) = queue(&node, &address).await {
            tracing::error!(%error, "a request for a sign-in link was not queued");
        }
    });
    Ok(())
}

/// One link for each organisation that knows the address.
async fn queue(service: &Service, address: &str) -> Result<()> {
    let all = organisations::all(service.db()).await?;
    let operators = join_all(all.iter().map(|org| Operator::of(service, &org.id))).await;
    // One that cannot be loaded does not keep the others' people out.
    for operator in operators.into_iter().flatten() {
        if let Some(person) = holder(&operator, address).await? {
            let writer = operator.write_shared(&[]).await?;
            writer.schedule(&LINKS, &person, operator.org(), writer.now()).await?;
            writer.commit().await?;
        }
    }
    Ok(())
}

/// The directory's own record comes before a first admin's with the same address.
async fn holder(operator: &Operator, address: &str) -> Result<Option<Id>> {
    let mut holders: Vec<Person> = operator.index().people_with_email(address).cloned().collect();
    holders.sort_by_key(|person| person.first_admin);
    for person in holders {
        if may_ask(operator, operator.db(), &person).await? {
            return Ok(Some(person.id));
        }
    }
    Ok(None)
}
