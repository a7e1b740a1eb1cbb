use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use http::Method;
use reqwest::Certificate;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::policy::{Policy, Route};
use crate::{Allowance, Error, Proxy, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_URL_BYTES: usize = 16 * 1024;
/// People choose the hosts, and each one behind a proxy has a client.
const KEPT_CLIENTS: usize = 256;

/// A route and, if it leads through the proxy, its one host.
type Way = (Route, Option<Host>);

/// The outbound client. Clones share their connections.
#[derive(Clone)]
pub struct Egress {
    policy: Arc<Policy>,
    authorities: Arc<[Certificate]>,
    proxy: Option<Arc<Proxy>>,
    /// Made on first use: reading the system's certificates is slow, and few commands need them.
    clients: Arc<Mutex<HashMap<Way, reqwest::Client>>>,
}

impl Egress {
    /// A client that also reaches `allowed`, and also trusts the authorities in `ca_pem`.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange; it is the one provider built in"
    )]
    pub fn new(allowed: Vec<Allowance>, ca_pem: Option<&[u8]>) -> Result<Self, Error> {
        // This fails only when a provider is installed already.
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(Self {
            policy: Arc::new(Policy::new(allowed)),
            authorities: ca_pem.map(parse_authorities).transpose()?.unwrap_or_default().into(),
            proxy: None,
            clients: Arc::default(),
        })
    }

    /// The same client, going out through `proxy`. It never falls back to going directly.
    pub fn through(self, proxy: Proxy) -> Self {
        Self { proxy: Some(Arc::new(proxy)), clients: Arc::default(), ..self }
    }

    /// The same client, which also reaches the host and port of `url`, and that address parsed.
    /// Only for an address that the operator gave.
    pub fn trusting(&self, url: &str) -> Result<(Self, Url), Error> {
        let url = parse(url)?;
        let place = url.host_str().zip(url.port_or_known_default());
        let allowance = place.and_then(|(host, port)| format!("{host}:{port}").parse().ok());
        let policy = Arc::new(self.policy.with(allowance.ok_or(Error::InvalidUrl)?));
        policy.route(&url)?;
        Ok((Self { policy, clients: Arc::default(), ..self.clone() }, url))
    }

    /// Judges an address that is being saved, without touching the network. A name that passes
    /// here is judged again, by what it resolves to, at each connection.
    pub fn check(&self, url: &str) -> Result<Url, Error> {
        let url = parse(url)?;
        self.policy.route(&url)?;
        Ok(url)
    }

    pub fn get(&self, url: &str) -> Result<Request, Error> {
        self.request(Method::GET, url)
    }

    pub fn post(&self, url: &str) -> Result<Request, Error> {
        self.request(Method::POST, url)
    }

    pub fn request(&self, method: Method, url: &str) -> Result<Request, Error> {
        let url = parse(url)?;
        Ok(Request::new(self.client_for(&url)?.request(method, url)))
    }

    /// Sends a request that a library built, within the default limits.
    pub async fn execute(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> Result<http::Response<Vec<u8>>, Error> {
        let (head, body) = request.into_parts();
        let request = self.request(head.method, &head.uri.to_string())?;
        let answer = request.headers(head.headers).body(body).send().await?;
        let (status, headers) = (answer.status(), answer.headers().clone());
        let mut response = http::Response::new(answer.bytes().await?);
        *response.status_mut() = status;
        *response.headers_mut() = headers;
        Ok(response)
    }

    /// The guarded client, for a library that drives reqwest itself. It is good for the origin
    /// of `url` alone, and its caller must bound time and size, and keep its errors out of logs.
    pub fn client_for(&self, url: &Url) -> Result<reqwest::Client, Error> {
        let is_carried = |host: &Host| self.proxy.as_ref().is_some_and(|it| it.carries(host));
        let way = (self.policy.route(url)?, url.host().map(|it| it.to_owned()).filter(is_carried));
        let clients = || self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients().get(&way) {
            return Ok(client.clone());
        }
        let client = self.build(way.0, way.1.as_ref())?;
        let mut clients = clients();
        if clients.len() >= KEPT_CLIENTS {
            clients.clear();
        }
        Ok(clients.entry(way).or_insert(client).clone())
    }

    fn build(&self, route: Route, by_proxy: Option<&Host>) -> Result<reqwest::Client, Error> {
        let builder = reqwest::Client::builder()
            .user_agent(concat!("Viewshed/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .https_only(route.secure)
            .connect_timeout(CONNECT_TIMEOUT);
        let builder = match self.proxy.as_ref().zip(by_proxy) {
            Some((proxy, host)) => builder
                .proxy(proxy.server.clone())
                .connector_layer(proxy.gate(&self.policy, route, host)?),
            None => builder.dns_resolver(GuardedResolver { policy: self.policy.clone(), route }),
        };
        let proxy_uses_tls = by_proxy.and(self.proxy.as_ref()).is_some_and(|proxy| proxy.uses_tls);
        let builder = if route.secure || proxy_uses_tls {
            builder.tls_certs_merge(self.authorities.iter().cloned())
        } else {
            builder.tls_certs_only([])
        };
        builder.build().map_err(|_| Error::NoTrustStore)
    }
}

fn parse(url: &str) -> Result<Url, Error> {
    if url.len() > MAX_URL_BYTES {
        return Err(Error::InvalidUrl);
    }
    Url::parse(url).map_err(|_| Error::InvalidUrl)
}

fn parse_authorities(pem: &[u8]) -> Result<Vec<Certificate>, Error> {
    let authorities = Certificate::from_pem_bundle(pem).unwrap_or_default();
    // Only building a client reads what is inside each certificate.
    let trial = reqwest::Client::builder().tls_certs_only(authorities.clone()).build();
    if authorities.is_empty() || trial.is_err() {
        return Err(Error::InvalidAuthority);
    }
    Ok(authorities)
}

/// Judges the very addresses that will be dialled, so a name cannot change after its check.
struct GuardedResolver {
    policy: Arc<Policy>,
    route: Route,
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (policy, route) = (self.policy.clone(), self.route);
        Box::pin(async move {
            let name = name.as_str();
            let found = tokio::net::lookup_host((name, 0)).await.map_err(|_| Error::Dns)?;
            let permitted: Vec<_> =
                found.filter(|socket| policy.permits(route, Some(name), socket.ip())).collect();
            if permitted.is_empty() {
                return Err(Error::Refused.into());
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `request` refuses `localhost` before resolving it, so this takes the client of a name
    /// that passes, as if that name's DNS record had been pointed at loopback afterwards.
    #[tokio::test]
    async fn the_resolver_refuses_a_name_that_leads_to_a_closed_address() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let egress = Egress::new(vec!["10.0.0.0/8".parse().unwrap()], None).unwrap();
        let client = egress.client_for(&"http://agent.example".parse().unwrap()).unwrap();

        let url = format!("http://localhost:{}", listener.local_addr().unwrap().port());
        let sent = Request::new(client.get(url)).timeout(Duration::from_secs(5)).send().await;

        assert_eq!(sent.err(), Some(Error::Refused));
        assert!(listener.accept().is_err());
    }
}
