//! Addresses with no scheme, such as `example.com/a`, which many chat programs make links of.

use url::Host;

/// What may follow an address without becoming a part of it.
pub(crate) const CLOSERS: [char; 13] =
    [')', '>', '*', '_', '.', ',', ';', ':', '!', '?', '"', '\'', '`'];
const LONGEST_LABEL: usize = 63;

pub(crate) fn is_in(word: &str) -> bool {
    word.match_indices('.').any(|(at, _)| has_last_dot_between(&word[..at], &word[at + 1..]))
}

/// Whether a dot here begins the top-level domain of an address that has room for a model's own
/// words: in a subdomain, a port, a path or a query. `example.com` alone has none.
pub(crate) fn has_last_dot_between(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches('\\');
    let is_in_label = |letter: char| letter.is_alphanumeric() || "-_\\".contains(letter);
    let has_subdomain = before.trim_end_matches(is_in_label).ends_with('.');

    // A script without spaces may follow at once.
    let is_ascii = after.starts_with(|letter: char| letter.is_ascii());
    let is_punycode = after.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("xn--"));
    let rest = after.trim_start_matches(|letter: char| {
        letter.is_alphanumeric() && letter.is_ascii() == is_ascii || is_punycode && letter == '-'
    });
    let has_tail =
        rest.trim_start_matches('\\').strip_prefix(['/', '?', '#', ':']).is_some_and(|tail| {
            tail.trim_start_matches(CLOSERS)
                .starts_with(|letter: char| !letter.is_ascii_whitespace())
        });
    before.ends_with(char::is_alphanumeric)
        && (has_subdomain || has_tail)
        && is_top_level(&after[..after.len() - rest.len()])
}

fn is_top_level(label: &str) -> bool {
    label.len() <= LONGEST_LABEL
        && matches!(Host::parse(label), Ok(Host::Domain(ascii)) if tld::exist(&ascii))
}
