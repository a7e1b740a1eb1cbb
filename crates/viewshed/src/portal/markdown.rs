//! Markdown from people and agents, as HTML that runs nothing and loads nothing.

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

/// Raw HTML stays text. An image becomes a link to it, and a link keeps its address only if that
/// is http, https or mailto.
pub fn render(source: &str) -> String {
    // For each open link or image, whether its tag was written.
    let mut open = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(source, options).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // Alignment would be written as inline styles, which the content security policy refuses.
        Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
        Event::Start(
            Tag::Link { link_type, dest_url, title, id }
            | Tag::Image { link_type, dest_url, title, id },
        ) => {
            let keep = !open.contains(&true) && (link_type == LinkType::Email || is_web(&dest_url));
            open.push(keep);
            keep.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => open.pop()?.then_some(Event::End(TagEnd::Link)),
        other => Some(other),
    });
    let mut output = String::new();
    html::push_html(&mut output, events);
    output
}

fn is_web(address: &CowStr) -> bool {
    url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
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
