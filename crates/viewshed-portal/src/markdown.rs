//! Markdown from people and agents, as HTML that runs nothing and loads nothing.

use std::collections::HashSet;
use std::fmt;

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};
use viewshed_agents::markdown::{ALLOWANCE, is_cheap_to_parse};

/// The HTML may be this many times as long as its source. A table of empty cells comes to nine.
const MAX_GROWTH: usize = 12;

/// Raw HTML stays text. An image becomes a link to it, and a link keeps its address only if that
/// is http, https or mailto. A source that would grow out of proportion is shown as plain text.
pub fn render(source: &str) -> String {
    render_linking(source, None)
}

/// With `links`, any other address is shown as text: following it could carry out what was read.
pub fn render_linking(source: &str, links: Option<&[String]>) -> String {
    let events = || safe_events(source, links);
    let mut output = Bounded { html: String::new(), most: MAX_GROWTH * source.len() + ALLOWANCE };
    if is_cheap_to_parse(source) && html::write_html_fmt(&mut output, events()).is_ok() {
        return output.html;
    }
    let mut plain = String::from("<p class=\"plain-text\">");
    html::push_html(&mut plain, [Event::Text(source.into())].into_iter());
    plain + "</p>\n"
}

fn safe_events<'a>(source: &'a str, links: Option<&[String]>) -> impl Iterator<Item = Event<'a>> {
    let allowed: Option<HashSet<&str>> = links.map(|all| all.iter().map(String::as_str).collect());
    // What ends each link and image that is open, and whether one of them is a tag.
    let (mut ends, mut is_in_link) = (Vec::new(), false);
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
            if allowed.as_ref().is_some_and(|allowed| !allowed.contains(&*dest_url)) {
                ends.push(End::Address(dest_url));
                return None;
            }
            let keep = !is_in_link && (link_type == LinkType::Email || is_web(&dest_url));
            is_in_link |= keep;
            ends.push(if keep { End::Tag } else { End::Nothing });
            keep.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        // Its words are its address, which its end shows.
        Event::Text(text) if matches!(ends.last(), Some(End::Address(to)) if *to == text) => None,
        Event::End(TagEnd::Link | TagEnd::Image) => match ends.pop()? {
            End::Tag => {
                is_in_link = false;
                Some(Event::End(TagEnd::Link))
            }
            End::Address(address) if !address.is_empty() => {
                let mut shown = String::from(" <code class=\"inert\">");
                html::push_html(&mut shown, [Event::Text(address)].into_iter());
                Some(Event::InlineHtml((shown + "</code>").into()))
            }
            End::Address(_) | End::Nothing => None,
        },
        other => Some(other),
    })
}

enum End<'a> {
    Tag,
    /// That of a link which may not be followed.
    Address(CowStr<'a>),
    Nothing,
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
    use super::{render, render_linking};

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

    #[test]
    fn only_the_given_addresses_are_links_and_the_others_are_shown() {
        let given = ["https://example.com/a".to_owned()];
        let inert = |address: &str| format!(" <code class=\"inert\">{address}</code>");
        let other = inert("https://example.com/a?q=37");
        for (source, html) in [
            ("[a](https://example.com/a)", "<a href=\"https://example.com/a\">a</a>".to_owned()),
            ("[a](https://example.com/a?q=37)", format!("a{other}")),
            ("![a](https://example.com/a?q=37)", format!("a{other}")),
            ("<https://example.com/a?q=37>", other.clone()),
            ("[a][1]\n\n[1]: https://example.com/a?q=37", format!("a{other}")),
            ("<x37@example.com>", inert("x37@example.com")),
            (
                "[a](<https://example.com/\\<b\\>>)",
                format!("a{}", inert("https://example.com/&lt;b&gt;")),
            ),
        ] {
            assert_eq!(render_linking(source, Some(&given)), format!("<p>{html}</p>\n"));
        }
        assert!(!render_linking("[a](https://example.com/a)", Some(&[])).contains("<a"));
    }
}
