//! A secret as an app is sent it, and keeping it out of what the app sends back.

use std::cmp::Reverse;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderName, HeaderValue};
use serde_json::Value;
use viewshed_egress::secret_header;
use viewshed_store::agents::apps::{App, Auth};

const HIDDEN: &str = "[secret]";
/// Hiding anything shorter would garble ordinary words and numbers.
const SHORTEST_HIDDEN: usize = 8;

pub(super) struct Secret {
    pub header: (HeaderName, HeaderValue),
    /// The ways in which an app might repeat it, longest first.
    spellings: Vec<String>,
}

impl Secret {
    /// None if no header can hold it.
    pub fn new(app: &App, secret: &str) -> Option<Self> {
        let (name, scheme) = match app.auth {
            Auth::Oauth => ("Authorization", "Bearer"),
            Auth::Personal | Auth::Shared => (&*app.header, &*app.scheme),
        };
        // People copy a secret with its scheme.
        let with_scheme = secret.split_once(' ').filter(|it| it.0.eq_ignore_ascii_case(scheme));
        let secret = with_scheme.map_or(secret, |(_, rest)| rest.trim_start());
        let mut spellings = vec![secret.to_owned()];
        let mut sent = secret.to_owned();
        if scheme.eq_ignore_ascii_case("Basic") {
            // Base64 has no colon, so `name:password` cannot be taken for it.
            if secret.contains(':') {
                sent = BASE64_STANDARD.encode(secret);
            }
            let pair = BASE64_STANDARD.decode(&sent).ok().and_then(|it| String::from_utf8(it).ok());
            if let Some((name, password)) = pair.as_deref().and_then(|pair| pair.split_once(':')) {
                // Some apps take their key as the name.
                let key = if password.len() < SHORTEST_HIDDEN { name } else { password };
                spellings.extend([key.to_owned(), format!("{name}:{password}"), sent.clone()]);
            }
        }
        let line = format!("{scheme} {sent}").trim_start().to_owned();
        let header = secret_header(name, &line)?;
        spellings.push(line);
        spellings.retain(|spelling| spelling.len() >= SHORTEST_HIDDEN);
        spellings.sort_by_key(|spelling| Reverse(spelling.len()));
        Some(Self { header, spellings })
    }

    pub fn hide_in_text(&self, text: &mut String) {
        for spelling in &self.spellings {
            if text.contains(spelling) {
                *text = text.replace(spelling, HIDDEN);
            }
        }
    }

    pub fn hide_in(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.hide_in_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.hide_in_text(&mut name);
                    self.hide_in(&mut field);
                    fields.insert(name, field);
                }
            }
            _ => {}
        }
    }
}
