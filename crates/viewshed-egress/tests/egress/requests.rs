//! Requests to loopback listeners that each test starts.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use viewshed_egress::{Egress, Error};

use crate::allowing;

async fn listen() -> (TcpListener, SocketAddr, Egress) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address, allowing(&[&address.to_string()]))
}

async fn serve(router: Router) -> (SocketAddr, Egress) {
    let (listener, address, egress) = listen().await;
    tokio::spawn(async { axum::serve(listener, router).await });
    (address, egress)
}

#[tokio::test]
async fn an_allowed_listener_is_reached_by_address_and_by_name() {
    let (address, egress) = serve(Router::new().route("/", post(async |body: String| body))).await;
    for host in ["127.0.0.1", "localhost"] {
        let url = format!("http://{host}:{}", address.port());
        let request = http::Request::post(&url).body(b"hello".to_vec()).unwrap();
        assert_eq!(egress.execute(request).await.unwrap().body(), b"hello");
        assert_eq!(allowing(&[]).post(&url).err(), Some(Error::Refused));
    }
}

#[tokio::test]
async fn a_redirect_is_returned_and_not_followed() {
    let router = Router::new()
        .route("/", get(async || Redirect::temporary("/next")))
        .route("/next", get("followed"));
    let (address, egress) = serve(router).await;
    let response = egress.get(&format!("http://{address}")).unwrap().send().await.unwrap();
    assert_eq!(response.status(), 307);
}

#[tokio::test]
async fn a_body_is_read_up_to_the_limit() {
    let (address, egress) = serve(Router::new().route("/", get("0123456789"))).await;
    let read = async |limit| {
        egress.get(&format!("http://{address}"))?.limit(limit).send().await?.bytes().await
    };
    assert_eq!(read(10).await.unwrap(), b"0123456789");
    assert_eq!(read(9).await, Err(Error::TooLarge { limit: 9 }));
}

#[tokio::test]
async fn an_endless_body_is_cut_off() {
    let (listener, address, egress) = listen().await;
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        assert_ne!(socket.read(&mut [0; 1024]).await.unwrap(), 0);
        socket.write_all(b"HTTP/1.1 200 OK\r\nRetry-After: 1.5\r\n\r\n").await.unwrap();
        while socket.write_all(&[b'a'; 1024]).await.is_ok() {}
    });
    let request = egress.get(&format!("http://{address}")).unwrap().limit(5000);
    let response = request.send().await.unwrap();
    assert_eq!(response.retry_after(), Some(Duration::from_millis(1500)));
    assert_eq!(response.bytes().await, Err(Error::TooLarge { limit: 5000 }));
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let (_listener, address, egress) = listen().await;
    let request = egress.get(&format!("http://{address}")).unwrap();
    let sent = request.timeout(Duration::from_millis(50)).send().await;
    assert_eq!(sent.err(), Some(Error::Timeout));
}

#[tokio::test]
async fn a_secret_cannot_add_a_header() {
    let (_listener, address, egress) = listen().await;
    let request = egress.get(&format!("http://{address}")).unwrap().bearer("a\r\nX-Other: b");
    assert_eq!(request.send().await.err(), Some(Error::InvalidRequest));
}
