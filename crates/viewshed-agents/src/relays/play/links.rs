//! Which addresses in a reply may be links. One that the model made up could hold what it read.

use itertools::Itertools;
use linkify::{LinkFinder, LinkKind};

use super::transcript::Transcript;

/// Those that stand whole in what people wrote, in `written`, or in what the run was given.
pub(super) fn allowed(reply: &str, written: &[&str], transcript: &Transcript) -> Vec<String> {
    if !reply.contains("://") && !reply.contains('@') {
        return Vec::new();
    }
    given(written, transcript, |address| reply.contains(address))
}

pub(super) fn given(
    written: &[&str],
    transcript: &Transcript,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<String> {
    // An app may repeat what it is sent, which would pass any address off as given.
    let sent = transcript.calls().filter_map(|call| call.made.arguments());
    let sent = sent.map(|arguments| serde_json::Value::Object(arguments).to_string()).join("\n");
    let results = transcript.results().flat_map(|told| addresses(&told.content));
    // So would a statement that an agent wrote.
    let passages = transcript.passages().into_iter().filter(|given| !given.by_agent);
    let passages = passages.map(|given| given.text.as_str());
    (written.iter().copied().chain(passages).flat_map(addresses))
        .chain(results.filter(|(_, address)| !sent.contains(address)))
        .unique()
        .filter(|(_, address)| is_wanted(address))
        .flat_map(|(is_mail, address)| {
            is_mail.then(|| format!("mailto:{address}")).into_iter().chain([address.into()])
        })
        .collect()
}

/// Each with whether it is for mail.
fn addresses(text: &str) -> impl Iterator<Item = (bool, &str)> {
    LinkFinder::new().links(text).map(|link| (*link.kind() == LinkKind::Email, link.as_str()))
}
