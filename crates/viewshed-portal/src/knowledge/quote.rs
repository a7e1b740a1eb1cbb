//! A passage's text, with the words that a query matched marked.

use askama::Template;
use viewshed_knowledge::matches;

const LEAD_IN_CHARS: usize = 70;
const SNIPPET_CHARS: usize = 320;

#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for (piece, is_match) in pieces %}\
        {% if is_match %}<mark>{{ piece }}</mark>{% else %}{{ piece }}{% endif %}{% endfor %}"
)]
pub struct Quote {
    pieces: Vec<(String, bool)>,
}

impl Quote {
    pub fn whole(text: &str, query: &str) -> Self {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in matches(text, query) {
            pieces.push((text[done..found.start].into(), false));
            done = found.end;
            pieces.push((text[found].into(), true));
        }
        pieces.push((text[done..].into(), false));
        Self { pieces }
    }

    /// The few lines in which the most of the text matches.
    pub fn snippet(text: &str, query: &str) -> Self {
        let end_from = |start: usize, chars| {
            text[start..].char_indices().nth(chars).map_or(text.len(), |(at, _)| start + at)
        };
        let found = matches(text, query);
        let matched_from = |&start: &usize| -> usize {
            let window = start..end_from(start, SNIPPET_CHARS - LEAD_IN_CHARS);
            found.iter().filter(|other| window.contains(&other.start)).map(|it| it.len()).sum()
        };
        let best =
            found.iter().rev().map(|first| first.start).max_by_key(matched_from).unwrap_or(0);
        let lead_in = text[..best].char_indices().nth_back(LEAD_IN_CHARS).map(|(at, _)| at);
        let start =
            lead_in.map_or(0, |at| at + text[at..best].find(' ').map_or(0, |space| space + 1));
        let end = end_from(start, SNIPPET_CHARS);
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let shown = [ellipsis(start > 0), &text[start..end], ellipsis(end < text.len())];
        Self::whole(&shown.concat().replace("\n\n", " · "), query)
    }
}

#[cfg(test)]
mod tests {
    use super::Quote;

    #[test]
    fn a_snippet_goes_to_the_match_and_stays_text() {
        let filler = "mở đầu ".repeat(100);
        let html = Quote::snippet(&format!("{filler}<b>hợp đồng</b> {filler}"), "dong").to_string();
        assert!(html.contains("&#60;b&#62;hợp <mark>đồng</mark>"), "{html}");
        assert!(html.starts_with('…') && html.ends_with('…'));
    }
}
