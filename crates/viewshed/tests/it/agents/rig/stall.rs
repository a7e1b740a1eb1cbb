//! A way to one of the test's own servers, on which connecting can be made to take long.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

pub struct SlowRoad {
    pub url: String,
    target: String,
    listener: Arc<TcpListener>,
    relaying: JoinHandle<()>,
    /// They fill the listener's queue, so that the system ignores further connections.
    waiting: Vec<TcpStream>,
}

impl SlowRoad {
    pub fn to(url: &str) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let listener = Arc::new(socket.listen(1).unwrap());
        let target = url.split('/').nth(2).unwrap().to_owned();
        let url = url.replace(&target, &listener.local_addr().unwrap().to_string());
        let relaying = tokio::spawn(relay(listener.clone(), target.clone()));
        Self { url, target, listener, relaying, waiting: Vec::new() }
    }

    /// Closes its connections, and lets no new one open.
    pub async fn stall(&mut self) {
        self.relaying.abort();
        let _ = (&mut self.relaying).await;
        let connect = || TcpStream::connect(self.listener.local_addr().unwrap());
        while let Ok(opened) = tokio::time::timeout(Duration::from_millis(300), connect()).await {
            self.waiting.push(opened.unwrap());
        }
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
        self.relaying = tokio::spawn(relay(self.listener.clone(), self.target.clone()));
    }
}

async fn relay(listener: Arc<TcpListener>, target: String) {
    let mut connections = JoinSet::new();
    while let Ok((mut from, _)) = listener.accept().await {
        let mut to = TcpStream::connect(&target).await.unwrap();
        connections.spawn(async move { tokio::io::copy_bidirectional(&mut from, &mut to).await });
    }
}
