//! Going out through a proxy, with the address guard still in force.
//!
//! A proxy is given a name and resolves it itself, so the address that it dials cannot be seen
//! from here. Two checks stand in: before each connection, all that the name resolves to here must
//! be permitted; and nothing is sent until the server has proved that name with its certificate.
//! Plain HTTP has no such proof, so it goes only to a host that the operator has named.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::Pin;
use std::str::FromStr;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use ipnet::IpNet;
use tower::{BoxError, Layer, Service};
use url::{Host, Url};

use crate::Error;
use crate::error::known_cause;
use crate::policy::{Policy, Route, is_localhost};

/// Where public names do not resolve, a look-up often gets no answer at all.
const OPTIONAL_LOOKUP: Duration = Duration::from_secs(2);

/// An HTTP proxy. It has no `Debug`, because its address may hold a password.
pub struct Proxy {
    pub(crate) server: reqwest::Proxy,
    pub(crate) uses_tls: bool,
    direct: Vec<Hosts>,
    resolves: Vec<Hosts>,
}

impl Proxy {
    /// `direct` go past it. `resolves` go through it even if their names do not resolve here.
    pub fn new(url: &str, direct: Vec<Hosts>, resolves: Vec<Hosts>) -> Result<Self, Error> {
        let url = Url::parse(url.trim()).map_err(|_| Error::InvalidProxy)?;
        let is_bare = url.path() == "/" && url.query().or(url.fragment()).is_none();
        if !is_bare || !matches!(url.scheme(), "http" | "https") {
            return Err(Error::InvalidProxy);
        }
        let uses_tls = url.scheme() == "https";
        let server = reqwest::Proxy::all(url).map_err(|_| Error::InvalidProxy)?;
        Ok(Self { server, uses_tls, direct, resolves })
    }

    /// Never loopback, which to the proxy would mean its own machine.
    pub(crate) fn carries(&self, host: &Host) -> bool {
        let is_loopback = match host {
            Host::Domain(name) => is_localhost(name),
            literal => address(literal).is_some_and(|address| address.is_loopback()),
        };
        !is_loopback && !self.direct.iter().any(|hosts| hosts.contain(host))
    }

    /// What must hold before each connection to `host`, which has passed [`Policy::route`].
    pub(crate) fn gate(
        &self,
        policy: &Arc<Policy>,
        route: Route,
        host: &Host,
    ) -> Result<Gate, Error> {
        match host {
            Host::Domain(name) if !policy.opens_name(route, name) => {
                let lookup = Lookup {
                    policy: policy.clone(),
                    route,
                    name: name.clone(),
                    is_optional: self.resolves.iter().any(|hosts| hosts.contain(host)),
                };
                route.secure.then(|| Gate(Some(Arc::new(lookup)))).ok_or(Error::PlainByProxy)
            }
            _ => Ok(Gate(None)),
        }
    }
}

/// A domain with all that is under it, an address, a CIDR, or `*` for every host. A name is never
/// resolved to see whether it is in a CIDR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hosts(Pattern);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Pattern {
    All,
    Domain(String),
    Network(IpNet),
}

impl FromStr for Hosts {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if text == "*" {
            return Ok(Self(Pattern::All));
        }
        if let Ok(network) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self(Pattern::Network(network)));
        }
        let name = text.strip_prefix("*.").unwrap_or(text).trim_matches('.');
        match Host::parse(name).map_err(|_| Error::InvalidHosts)? {
            Host::Domain(name) if !name.contains('*') => Ok(Self(Pattern::Domain(name))),
            other => Ok(Self(Pattern::Network(address(&other).ok_or(Error::InvalidHosts)?.into()))),
        }
    }
}

impl Hosts {
    fn contain(&self, host: &Host) -> bool {
        match (&self.0, host) {
            (Pattern::All, _) => true,
            (Pattern::Domain(domain), Host::Domain(name)) => {
                let start = name.trim_end_matches('.').strip_suffix(domain.as_str());
                start.is_some_and(|start| start.is_empty() || start.ends_with('.'))
            }
            (Pattern::Domain(_), _) => false,
            (Pattern::Network(network), _) => address(host).is_some_and(|it| network.contains(&it)),
        }
    }
}

fn address(host: &Host) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

struct Lookup {
    policy: Arc<Policy>,
    route: Route,
    name: String,
    /// The operator trusts the proxy with this name, if it has no address here.
    is_optional: bool,
}

impl Lookup {
    async fn run(&self) -> Result<(), Error> {
        let lookup = tokio::net::lookup_host((self.name.as_str(), 0));
        let found = if self.is_optional {
            tokio::time::timeout(OPTIONAL_LOOKUP, lookup).await.ok().and_then(Result::ok)
        } else {
            lookup.await.ok()
        };
        self.judge(&found.into_iter().flatten().map(|socket| socket.ip()).collect::<Vec<_>>())
    }

    /// The proxy may choose any of the addresses, so every one must pass.
    fn judge(&self, found: &[IpAddr]) -> Result<(), Error> {
        if found.is_empty() && !self.is_optional {
            return Err(Error::DnsByProxy);
        }
        let passes = |address: &IpAddr| self.policy.permits(self.route, Some(&self.name), *address);
        found.iter().all(passes).then_some(()).ok_or(Error::Refused)
    }
}

/// Stands before a client's connector, so that it also binds a library that drives the client.
#[derive(Clone)]
pub(crate) struct Gate(Option<Arc<Lookup>>);

#[derive(Clone)]
pub(crate) struct Gated<C>(Gate, C);

impl<C> Layer<C> for Gate {
    type Service = Gated<C>;

    fn layer(&self, connector: C) -> Gated<C> {
        Gated(self.clone(), connector)
    }
}

impl<C, R> Service<R> for Gated<C>
where
    C: Service<R, Error = BoxError, Future: Send> + Clone + Send + 'static,
    R: Send + 'static,
{
    type Response = C::Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<C::Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: R) -> Self::Future {
        let Self(Gate(lookup), mut connector) = self.clone();
        Box::pin(async move {
            if let Some(lookup) = lookup {
                lookup.run().await?;
            }
            poll_fn(|context| connector.poll_ready(context)).await?;
            let connected = connector.call(destination).await;
            connected.map_err(|error| known_cause(&*error).unwrap_or(Error::Proxy).into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lookup(name: &str, is_optional: bool) -> Lookup {
        let policy = Arc::new(Policy::new(Vec::new()));
        let route = policy.route(&"https://agent.example".parse().unwrap()).unwrap();
        Lookup { policy, route, name: name.into(), is_optional }
    }

    #[test]
    fn every_address_of_a_name_must_pass() {
        let [public, private] = ["93.184.216.34", "10.0.0.5"].map(|text| text.parse().unwrap());
        for is_optional in [false, true] {
            let lookup = lookup("agent.example", is_optional);
            assert_eq!(lookup.judge(&[public]), Ok(()));
            assert_eq!(lookup.judge(&[public, private]), Err(Error::Refused));
            assert_eq!(lookup.judge(&[]).err(), (!is_optional).then_some(Error::DnsByProxy));
        }
    }

    /// `localhost` stands for any name whose record leads to a closed address.
    #[tokio::test]
    async fn the_proxy_hears_nothing_of_a_name_that_leads_to_a_closed_address() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        crate::Egress::new(Vec::new(), None).unwrap();
        for is_optional in [false, true] {
            let client = reqwest::Client::builder()
                .tls_certs_only([])
                .proxy(reqwest::Proxy::all(format!("http://{address}")).unwrap())
                .connector_layer(Gate(Some(Arc::new(lookup("localhost", is_optional)))));
            let request =
                client.build().unwrap().get(format!("https://localhost:{}", address.port()));
            let sent = crate::Request::new(request).timeout(Duration::from_secs(5)).send().await;
            assert_eq!(sent.err(), Some(Error::Refused));
        }
        assert!(listener.accept().is_err());
    }

    #[test]
    fn listed_hosts_and_loopback_go_past_the_proxy() {
        let direct = [" .Corp.Example", "*.lab.example", "10.0.0.0/8", "fd00::1", "[fd00::2]"];
        let direct = direct.iter().map(|text| text.parse().unwrap()).collect();
        let proxy = Proxy::new("http://proxy.example:3128", direct, Vec::new()).unwrap();
        let carries = |host| proxy.carries(&Host::parse(host).unwrap());
        let past = "corp.example a.b.corp.example. x.lab.example 10.1.2.3 [::ffff:10.1.2.3]
            [fd00::1] [fd00::2] localhost 127.0.0.2 [::1]";
        past.split_whitespace().for_each(|host| assert!(!carries(host), "{host}"));
        let through = "notcorp.example corp.example.org 11.0.0.1 [fd00::3]";
        through.split_whitespace().for_each(|host| assert!(carries(host), "{host}"));
        for text in ["", "host:80", "a*.example", "http://host", "10.0.0.0/33"] {
            assert_eq!(text.parse::<Hosts>(), Err(Error::InvalidHosts), "{text}");
        }
    }
}
