//! What the operator allows beyond public HTTPS, and the judgement of one destination.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::{Error, is_public};

/// A destination that may be reached although it is not public, and over plain HTTP too:
/// `HOST:PORT`, or a CIDR with any port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowance(Opening);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Opening {
    /// Whatever the name resolves to.
    Name(String, u16),
    Socket(IpAddr, u16),
    Network(IpNet),
}

impl FromStr for Allowance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if let Ok(network) = text.parse() {
            return Ok(Self(Opening::Network(network)));
        }
        let (host, port) = text.rsplit_once(':').ok_or(Error::InvalidAllowance)?;
        let port = port.parse().ok().filter(|port| *port != 0).ok_or(Error::InvalidAllowance)?;
        Ok(Self(match Host::parse(host).map_err(|_| Error::InvalidAllowance)? {
            Host::Domain(name) if name.contains('*') => return Err(Error::InvalidAllowance),
            Host::Domain(name) => Opening::Name(name, port),
            Host::Ipv4(address) => Opening::Socket(address.into(), port),
            Host::Ipv6(address) => Opening::Socket(address.to_canonical(), port),
        }))
    }
}

/// The parts of a URL that bear on the judgement and that a resolver is not told.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub secure: bool,
    /// `None` stands for every port that no allowance names, so that routes are few.
    port: Option<u16>,
}

pub(crate) struct Policy(Vec<Opening>);

impl Policy {
    pub fn new(allowed: Vec<Allowance>) -> Self {
        Self(allowed.into_iter().map(|allowance| allowance.0).collect())
    }

    pub fn with(&self, allowance: Allowance) -> Self {
        Self(self.0.iter().cloned().chain([allowance.0]).collect())
    }

    /// Judges all that can be known without resolving a name.
    pub fn route(&self, url: &Url) -> Result<Route, Error> {
        let secure = match url.scheme() {
            "https" => true,
            "http" => false,
            _ => return Err(Error::InvalidUrl),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::CredentialsInUrl);
        }
        let port = url.port_or_known_default().filter(|port| self.names_port(*port));
        let route = Route { secure, port };
        let possible = match url.host().ok_or(Error::InvalidUrl)? {
            Host::Ipv4(address) => self.permits(route, None, address.into()),
            Host::Ipv6(address) => self.permits(route, None, address.into()),
            Host::Domain(name) if is_localhost(name) => {
                self.permits(route, Some(name), Ipv4Addr::LOCALHOST.into())
                    || self.permits(route, Some(name), Ipv6Addr::LOCALHOST.into())
            }
            Host::Domain(name) => secure || self.may_open(route, name),
        };
        if possible { Ok(route) } else { Err(Error::Refused) }
    }

    /// Whether a connection may be made to `address`, which `name` resolved to.
    pub fn permits(&self, route: Route, name: Option<&str>, address: IpAddr) -> bool {
        let address = address.to_canonical();
        (route.secure && is_public(address))
            || self.0.iter().any(|opening| match opening {
                Opening::Name(host, port) => name == Some(host) && route.port == Some(*port),
                Opening::Socket(host, port) => address == *host && route.port == Some(*port),
                Opening::Network(network) => network.contains(&address),
            })
    }

    /// Whether `name` is allowed, whatever it resolves to.
    pub fn opens_name(&self, route: Route, name: &str) -> bool {
        route.port.is_some_and(|port| self.0.contains(&Opening::Name(name.into(), port)))
    }

    /// Whether some address that `name` might resolve to is allowed.
    fn may_open(&self, route: Route, name: &str) -> bool {
        self.0.iter().any(|opening| match opening {
            Opening::Name(host, port) => name == host && route.port == Some(*port),
            Opening::Socket(_, port) => route.port == Some(*port),
            Opening::Network(_) => true,
        })
    }

    fn names_port(&self, wanted: u16) -> bool {
        self.0.iter().any(|opening| {
            matches!(opening, Opening::Name(_, port) | Opening::Socket(_, port) if *port == wanted)
        })
    }
}

pub(crate) fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a request to `url` may connect, were its host to resolve to `address`.
    fn connects(allowed: &[&str], url: &str, address: &str) -> bool {
        let policy = Policy::new(allowed.iter().map(|text| text.parse().unwrap()).collect());
        let url = Url::parse(url).unwrap();
        let route = policy.route(&url);
        route.is_ok_and(|route| policy.permits(route, url.domain(), address.parse().unwrap()))
    }

    #[test]
    fn a_name_is_judged_by_what_it_resolves_to() {
        assert!(connects(&[], "https://agent.example", "93.184.216.34"));
        assert!(!connects(&[], "https://agent.example", "10.0.0.5"));
        assert!(!connects(&[], "https://agent.example", "::ffff:169.254.169.254"));
    }

    #[test]
    fn a_network_opens_plain_http_only_within_itself() {
        assert!(connects(&["10.0.0.0/8"], "http://agent.example:81", "10.0.0.5"));
        assert!(!connects(&["10.0.0.0/8"], "http://agent.example:81", "93.184.216.34"));
        assert!(!connects(&["10.0.0.0/8"], "https://agent.example", "192.168.0.5"));
    }

    #[test]
    fn a_host_and_port_open_no_other_host_or_port() {
        let allowed = ["Models.Internal:8000", "10.0.0.9:9000"];
        assert!(connects(&allowed, "http://models.internal:8000", "10.0.0.5"));
        assert!(connects(&allowed, "http://other.internal:9000", "10.0.0.9"));
        assert!(!connects(&allowed, "https://models.internal:9000", "10.0.0.5"));
        assert!(!connects(&allowed, "https://other.internal:8000", "10.0.0.9"));
    }
}
