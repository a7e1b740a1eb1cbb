//! How long a quiet connection is kept.

use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::Store;

async fn ask(connection: &mut TcpStream) {
    connection.write_all(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n").await.unwrap();
    let mut answer = Vec::new();
    while !answer.ends_with(b"\r\n\r\nok") {
        answer.push(connection.read_u8().await.unwrap());
    }
}

async fn is_closed_within(connection: &mut TcpStream, seconds: u64) -> bool {
    let mut rest = Vec::new();
    tokio::time::timeout(Duration::from_secs(seconds), connection.read_to_end(&mut rest))
        .await
        .is_ok()
}

#[tokio::test]
async fn an_idle_connection_outlasts_a_load_balancers_minute_and_a_slow_head_does_not() {
    let store = Store::new().await;
    let server = store.serve(&[]).await;
    let connect = async || TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
    let (mut idle, mut slow, mut mute) = (connect().await, connect().await, connect().await);
    ask(&mut idle).await;
    let idle_since = Instant::now();
    ask(&mut slow).await;

    // Each new byte buys no more time.
    slow.write_all(b"GET /healthz HTTP/1.1\r\nX: ").await.unwrap();
    while !is_closed_within(&mut slow, 3).await {
        assert!(idle_since.elapsed().as_secs() < 45);
        let _ = slow.write_all(b"a").await;
    }
    assert!(is_closed_within(&mut mute, 10).await);

    store.move_clock(Duration::from_secs(62) - idle_since.elapsed());
    assert!(!is_closed_within(&mut idle, 1).await);
    ask(&mut idle).await;
    assert!(!is_closed_within(&mut idle, 1).await);
    store.move_clock(Duration::from_secs(76));
    assert!(is_closed_within(&mut idle, 15).await);
}
