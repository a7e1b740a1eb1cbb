//! The real model where `VIEWSHED_TEST_MODEL` names its folder, and servers on loopback.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod folders;
mod hub;
mod real_model;
mod server;

use std::path::PathBuf;

use viewshed_egress::Egress;
use viewshed_embed::{Embedder, Error, Kind, Progress, Source};

/// `None` also says that the calling test is skipped, past the harness's capture.
fn real_model() -> Option<PathBuf> {
    let folder = std::env::var_os("VIEWSHED_TEST_MODEL").map(PathBuf::from);
    if folder.is_none() {
        let test = std::thread::current();
        let line = format!("\nskipped: {}: needs VIEWSHED_TEST_MODEL\n", test.name().unwrap());
        std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    }
    folder
}

/// As it is with no flags, when it reaches no private address.
fn egress() -> Egress {
    Egress::new(Vec::new(), None).unwrap()
}

async fn open(source: Source) -> Result<Embedder, Error> {
    let opened = async move { Embedder::open(&source, &egress(), &Progress::default()).await };
    tokio::spawn(opened).await.unwrap()
}

/// The address of a server that lives as long as the test.
async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
    url
}

/// An address that refuses connections for as long as the socket is kept.
fn closed_port() -> (tokio::net::TcpSocket, String) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, kind: Kind, cause: &str) -> String {
    let error = outcome.err().expect(cause);
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}, not {cause}");
    error.to_string()
}

fn distance(one: &[f32], other: &[f32]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(x, y)| (x - y).powi(2)).sum::<f32>().sqrt()
}
