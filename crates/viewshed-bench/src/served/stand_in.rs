//! A server that the measured one calls.

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// Serves until it is dropped.
pub struct StandIn {
    pub address: SocketAddr,
    _serving: JoinSet<std::io::Result<()>>,
}

impl StandIn {
    pub async fn start(routes: Router) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (address, mut serving) = (listener.local_addr()?, JoinSet::new());
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        serving.spawn(axum::serve(listener, routes).into_future());
        Ok(Self { address, _serving: serving })
    }
}
