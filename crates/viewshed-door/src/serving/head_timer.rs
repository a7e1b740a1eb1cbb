//! The time allowed for a request's head. hyper has one limit for the quiet before a head and for
//! the head itself; this timer tells them apart.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use hyper::rt::{Sleep, Timer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio_util::io::InspectReader;
use viewshed_kernel::clock;

/// From a head's first byte or, for a connection's first head, from its opening.
pub(super) const HEAD_WAIT: Duration = Duration::from_secs(20);
/// Between requests. A load balancer, which usually waits 60 seconds, must be the one to close.
const IDLE_WAIT: Duration = Duration::from_secs(75);

pub(super) struct HeadTimer {
    heard: watch::Sender<()>,
    has_served: AtomicBool,
}

impl HeadTimer {
    /// The timer for one connection, and the stream to serve it through.
    pub fn on(stream: TcpStream) -> (Self, impl AsyncRead + AsyncWrite + Unpin) {
        let heard = watch::Sender::new(());
        let timer = Self { heard: heard.clone(), has_served: AtomicBool::new(false) };
        (timer, InspectReader::new(stream, move |_| heard.send_replace(())))
    }
}

/// hyper asks for one sleep each time that it begins to wait for a head, and for no other.
impl Timer for HeadTimer {
    fn sleep(&self, head_wait: Duration) -> Pin<Box<dyn Sleep>> {
        let is_idle = self.has_served.swap(true, Ordering::Relaxed);
        let mut heard = self.heard.subscribe();
        Box::pin(Wait(Box::pin(async move {
            if is_idle {
                tokio::select! {
                    _ = heard.changed() => {}
                    () = clock::sleep(IDLE_WAIT) => return,
                }
            }
            tokio::time::sleep(head_wait).await;
        })))
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn Sleep>> {
        self.sleep(deadline.saturating_duration_since(Instant::now()))
    }
}

struct Wait(Pin<Box<dyn Future<Output = ()> + Send + Sync>>);

impl Sleep for Wait {}

impl Future for Wait {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}
