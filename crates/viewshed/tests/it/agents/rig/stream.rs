//! A person's event stream.

use serde_json::Value;

use super::soon;
use crate::support::Client;

pub struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Events {
    pub async fn open(client: &Client) -> Self {
        let response = client.request("GET", "/v1/events").send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        let mut events = Self { response, unread: String::new() };
        assert_eq!(events.next().await.unwrap().0, "resync");
        events
    }

    /// The next event's name and data, or none once the stream has closed.
    pub async fn next(&mut self) -> Option<(String, Value)> {
        soon("an event", self.read()).await
    }

    async fn read(&mut self) -> Option<(String, Value)> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                let chunk = self.response.chunk().await.ok()??;
                self.unread.push_str(std::str::from_utf8(&chunk).unwrap());
                continue;
            };
            let block: String = self.unread.drain(..end + 2).collect();
            let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
            if let (Some(name), Some(data)) = (field("event: "), field("data: ")) {
                return Some((name.into(), serde_json::from_str(data).unwrap()));
            }
        }
    }

    /// The data of the next event called `wanted`, skipping others.
    pub async fn until(&mut self, wanted: &str) -> Value {
        loop {
            let (name, data) = self.next().await.unwrap();
            if name == wanted {
                return data;
            }
        }
    }
}
