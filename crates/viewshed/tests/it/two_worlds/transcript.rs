//! What one person was sent, with only the server's own random ids and clock times masked.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use regex::{Captures, Regex};

static CURSOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(cursor=|cursor":")([A-Za-z0-9_-]+)"#).unwrap());
static GENERATED_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[a-z]{3}_[0-9a-z]{16,20}|[0-9a-f]{64}").unwrap());
/// The worlds' own times are in 2020, and stay. A length varies with the digits of a time.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(202[1-9]|20[3-9][0-9])-[0-9-]{5}(T[0-9:.]+Z)?|[0-9]{1,2}:[0-9]{2}( [AP]M)?|content-length: "[0-9]+""#).unwrap()
});

pub struct Transcript {
    server: String,
    /// A generated id is masked by its place here, so where it recurs still counts.
    ids: Vec<String>,
    entries: Vec<String>,
}

impl Transcript {
    pub fn new(server_url: &str) -> Self {
        Self { server: server_url.into(), ids: Vec::new(), entries: Vec::new() }
    }

    pub fn note(&mut self, asked: &str, answer: &str) {
        let entry = format!("{asked}\n{answer}").replace(&self.server, "SERVER");
        let entry = CURSOR.replace_all(&entry, |found: &Captures| {
            let key = BASE64_URL_SAFE_NO_PAD.decode(&found[2]).unwrap();
            format!("{}{}", &found[1], String::from_utf8(key).unwrap())
        });
        let entry = GENERATED_ID.replace_all(&entry, |found: &Captures| {
            let place = self.ids.iter().position(|id| *id == found[0]).unwrap_or_else(|| {
                self.ids.push(found[0].into());
                self.ids.len() - 1
            });
            format!("ID{place}")
        });
        self.entries.push(CLOCK.replace_all(&entry, "TIME").into());
    }

    /// The request, and the two answers around the first place where they part.
    pub fn first_difference(&self, other: &Self) -> Option<String> {
        let pair = self.entries.iter().zip(&other.entries).find(|(ours, theirs)| ours != theirs);
        let Some((ours, theirs)) = pair else {
            return (self.entries.len() != other.entries.len())
                .then(|| "one has more answers".into());
        };
        let place = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
        let around = |entry: &str| {
            entry.chars().skip(place.saturating_sub(120)).take(240).collect::<String>()
        };
        Some(format!("{}: {} <> {}", ours.lines().next()?, around(ours), around(theirs)))
    }
}

#[test]
fn masking_hides_no_leak_in_a_count_a_cursor_or_a_score() {
    let transcript = |id: &str, total: u32, position: u32, score: f32| {
        let cursor = BASE64_URL_SAFE_NO_PAD.encode(format!(r#"["{id}",{position}]"#));
        let mut seen = Transcript::new("http://server");
        seen.note(
            "a list",
            &format!(r#"{{"id":"{id}","score":{score},"total":{total},"next_cursor":"{cursor}"}}"#),
        );
        seen
    };
    let (one, another) = ("res_0123456789abcdefghjk", "res_kjhgfedcba9876543210");
    let honest = transcript(one, 3, 7, 0.5);
    assert_eq!(honest.first_difference(&transcript(another, 3, 7, 0.5)), None);
    for leaking in [
        transcript(another, 4, 7, 0.5),
        transcript(another, 3, 8, 0.5),
        transcript(another, 3, 7, 0.51),
    ] {
        assert!(honest.first_difference(&leaking).is_some());
    }
}
