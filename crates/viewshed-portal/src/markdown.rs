//! Markdown from people and agents, as HTML that runs nothing and loads nothing.

use std::fmt;

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

/// The HTML may be this many times as long as its source. A table of empty cells comes to nine.
const MAX_GROWTH: usize = 12;
/// Added to each limit that follows from the source's length, so that no short text meets one.
const ALLOWANCE: usize = 4 << 10;
/// Columns of indentation and markers at the start of a line, which bound how deep it is nested.
const MAX_INDENT: usize = 512;

/// Raw HTML stays text. An image becomes a link to it, and a link keeps its address only if that
/// is http, https or mailto. A source that would grow out of proportion is shown as plain text.
pub fn render(source: &str) -> String {
    let mut output = Bounded { html: String::new(), most: MAX_GROWTH * source.len() + ALLOWANCE };
    if is_cheap_to_parse(source) && html::write_html_fmt(&mut output, safe_events(source)).is_ok() {
        return output.html;
    }
    let mut plain = String::from("<p class=\"plain-text\">");
    html::push_html(&mut plain, [Event::Text(source.into())].into_iter());
    plain + "</p>\n"
}

/// The parser builds its whole tree before it writes a byte, fills each short row out to its
/// table's width, and walks every open list for each line. This errs toward plain text.
fn is_cheap_to_parse(source: &str) -> bool {
    let (mut cells, mut columns) = (0, 0);
    for line in source.lines() {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
            continue;
        }
        for row in line.split('\r') {
            if indent(row) > MAX_INDENT {
                return false;
            }
            if row.contains('-') && !row.contains(char::is_alphanumeric) {
                columns = columns.max(row.split('|').filter(|cell| cell.contains('-')).count());
            }
            cells += columns;
        }
    }
    cells <= source.chars().count() + ALLOWANCE
}

fn indent(line: &str) -> usize {
    let width = |byte| match byte {
        b' ' | b'>' => Some(1),
        b'\t' => Some(4),
        b'-' | b'+' | b'*' | b'.' | b')' | b'0'..=b'9' | 0x0b | 0x0c => Some(0),
        _ => None,
    };
    line.bytes().map_while(width).sum()
}

fn safe_events(source: &str) -> impl Iterator<Item = Event<'_>> {
    // How many links and images are open, and at which of those depths a tag was written.
    let (mut depth, mut written_at) = (0_usize, None);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(source, options).filter_map(move |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // Alignment would be written as inline styles, which the content security policy refuses.
        Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
        Event::Start(
            Tag::Link { link_type, dest_url, title, id }
            | Tag::Image { link_type, dest_url, title, id },
        ) => {
            depth += 1;
            let keep = written_at.is_none() && (link_type == LinkType::Email || is_web(&dest_url));
            written_at = written_at.or(keep.then_some(depth));
            keep.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            let closed = written_at.take_if(|at| *at == depth);
            depth = depth.saturating_sub(1);
            closed.map(|_| Event::End(TagEnd::Link))
        }
        other => Some(other),
    })
}

fn is_web(address: &CowStr) -> bool {
    url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

struct Bounded {
    html: String,
    most: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.html.len() + more.len() > self.most {
            return Err(fmt::Error);
        }
        self.html.push_str(more);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn markup_stays_text() {
        assert_eq!(render("a <b onclick=x>"), "<p>a &lt;b onclick=x&gt;</p>\n");
        assert_eq!(render("<script>x</script>"), "<p>&lt;script&gt;x&lt;/script&gt;</p>\n");
    }

    #[test]
    fn nothing_loads_and_only_web_links_remain() {
        let link = "<p><a href=\"https://example.com/a.png\">a</a></p>\n";
        assert_eq!(render("![a](https://example.com/a.png)"), link);
        assert_eq!(render("[a](javascript:x) [b](/sign-out)"), "<p>a b</p>\n");
    }
}
