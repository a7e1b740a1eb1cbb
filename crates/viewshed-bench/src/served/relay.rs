//! A TCP relay that can put a server at a distance. It uses threads, since the runtime's timers
//! are only good to a millisecond.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

pub const ONE_WAY: Duration = Duration::from_millis(10);

/// Relays until the process ends. At first it delays nothing.
pub struct Relay {
    pub address: SocketAddr,
    distant: Arc<AtomicBool>,
}

impl Relay {
    pub fn start(server: Vec<SocketAddr>) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let relay = Self { address: listener.local_addr()?, distant: Arc::default() };
        let distant = relay.distant.clone();
        let connect = move |client: TcpStream| {
            let server = TcpStream::connect(server.as_slice())?;
            carry(client.try_clone()?, server.try_clone()?, distant.clone())?;
            carry(server, client, distant.clone())
        };
        thread::spawn(move || {
            for client in listener.incoming() {
                if let Err(error) = client.and_then(&connect) {
                    eprintln!("the relay dropped a connection: {error}");
                }
            }
        });
        Ok(relay)
    }

    pub fn set_distant(&self, distant: bool) {
        self.distant.store(distant, Ordering::Relaxed);
    }
}

/// Reading goes on while earlier bytes wait, so what is sent together is delayed only once.
fn carry(mut from: TcpStream, mut to: TcpStream, distant: Arc<AtomicBool>) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (send, on_the_way) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let delay = if distant.load(Ordering::Relaxed) { ONE_WAY } else { Duration::ZERO };
            if send.send((Instant::now() + delay, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
    thread::spawn(move || {
        for (due, bytes) in on_the_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)?;
        }
        to.shutdown(Shutdown::Write)
    });
    Ok(())
}
