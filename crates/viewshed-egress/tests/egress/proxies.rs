//! A proxy on loopback that leads every host to the test's own listener. No `.invalid` name
//! resolves, as no public one does on a closed network.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use viewshed_egress::{Egress, Error, Proxy};

use crate::tls::{identity, serve};

/// `me:p@ss/word`
const AUTHORIZATION: &str = "Basic bWU6cEBzcy93b3Jk";

struct Network {
    proxy: SocketAddr,
    /// An HTTPS server, with a certificate for `agent.invalid` and its own address.
    server: SocketAddr,
    authority: Vec<u8>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Network {
    async fn start() -> Self {
        crate::allowing(&[]);
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let network = Self {
            proxy: proxy.local_addr().unwrap(),
            server: server.local_addr().unwrap(),
            authority: identity(),
            asked: Arc::default(),
        };
        serve(server, &network.authority);
        let (server, asked) = (network.server, network.asked.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = proxy.accept().await {
                tokio::spawn(carry(client, server, asked.clone()));
            }
        });
        network
    }

    fn egress(&self, password: &str, [allowed, direct, resolves]: [&str; 3]) -> Egress {
        let hosts = |list: &str| list.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let url = format!("http://me:{password}@{}", self.proxy);
        let allowed = allowed.split_whitespace().map(|text| text.parse().unwrap()).collect();
        let egress = Egress::new(allowed, Some(&self.authority)).unwrap();
        egress.through(Proxy::new(&url, hosts(direct), hosts(resolves)).unwrap())
    }

    /// `lists` are what is allowed, what goes directly, and what the proxy may resolve.
    async fn get(&self, url: &str, lists: [&str; 3]) -> Result<u16, Error> {
        Ok(self.egress("p%40ss%2Fword", lists).get(url)?.send().await?.status().as_u16())
    }

    fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

async fn carry(client: TcpStream, server: SocketAddr, asked: Arc<Mutex<Vec<String>>>) {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head).await.unwrap() > 2 {}
    asked.lock().unwrap().push(head.split(" HTTP/").next().unwrap().into());
    let status = if head.contains(AUTHORIZATION) { "200 OK" } else { "407 Who" };
    client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await.unwrap();
    if head.starts_with("CONNECT") && head.contains(AUTHORIZATION) {
        let mut server = TcpStream::connect(server).await.unwrap();
        let _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
    }
}

#[tokio::test]
async fn a_name_that_does_not_resolve_here_needs_the_operators_word() {
    let (network, url) = (Network::start().await, "https://agent.invalid/hook");
    assert_eq!(network.get(url, ["", "", "other.invalid"]).await, Err(Error::DnsByProxy));
    assert!(network.asked().is_empty());
    for lists in [["", "", "agent.invalid"], ["", "", "*"], ["agent.invalid:443", "", ""]] {
        assert_eq!(network.get(url, lists).await, Ok(204), "{lists:?}");
    }
    assert_eq!(network.asked(), ["CONNECT agent.invalid:443"; 3]);
}

#[tokio::test]
async fn a_name_that_the_proxy_leads_to_another_server_is_sent_no_request() {
    let network = Network::start().await;
    assert_eq!(network.get("https://rebound.invalid", ["", "", "*"]).await, Err(Error::Tls));
    assert_eq!(network.asked(), ["CONNECT rebound.invalid:443"]);
}

#[tokio::test]
async fn plain_http_goes_only_to_a_host_that_the_operator_named() {
    let (network, url) = (Network::start().await, "http://models.invalid:8000/v1");
    assert_eq!(network.get(url, ["", "", "*"]).await, Err(Error::Refused));
    assert_eq!(network.get(url, ["127.0.0.0/8", "", "*"]).await, Err(Error::PlainByProxy));
    assert_eq!(network.get(url, ["models.invalid:8000", "", ""]).await, Ok(200));
    assert_eq!(network.asked(), [format!("GET {url}")]);
}

#[tokio::test]
async fn what_goes_past_the_proxy_meets_the_usual_guard() {
    let network = Network::start().await;
    let (own, url) = (network.server.to_string(), format!("https://{}", network.server));
    assert_eq!(network.get(&url, ["", "*", "*"]).await, Err(Error::Refused));
    assert_eq!(network.get(&url, [&own, "", ""]).await, Ok(204));
    assert_eq!(network.get("https://agent.invalid", ["", "invalid", "*"]).await, Err(Error::Dns));
    assert!(network.asked().is_empty());
}

#[tokio::test]
async fn a_proxy_that_refuses_is_named_as_the_cause() {
    let egress = Network::start().await.egress("wrong", ["", "", "*"]);
    assert_eq!(egress.get("https://agent.invalid").unwrap().send().await.err(), Some(Error::Proxy));
}

#[test]
fn a_malformed_proxy_is_an_error() {
    for url in ["", "proxy:3128", "socks5://proxy", "http://me:1/a@proxy", "http://me:1#a@proxy"] {
        assert_eq!(Proxy::new(url, vec![], vec![]).err(), Some(Error::InvalidProxy), "{url}");
    }
}
