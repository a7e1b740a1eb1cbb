//! Markdown, by way of HTML, which it may also hold.

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::Refusal;
use crate::model::Document;

/// Elements that are written without an end tag.
const UNCLOSED: [&str; 12] =
    ["br", "hr", "img", "input", "wbr", "source", "col", "p", "li", "tr", "td", "th"];

pub(super) fn read(markdown: &str, out: &mut Document) -> Result<(), Refusal> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let closed: HashSet<_> = markdown.split("</").skip(1).map(tag_name).collect();
    // In `List<Order>` and `fix/<ticket>`, the author meant no element.
    let is_placeholder = |html: &str| {
        let inside = html.trim().strip_prefix('<').and_then(|it| it.strip_suffix('>'));
        inside.is_some_and(|it| {
            let name = tag_name(it);
            !(name.is_empty()
                || it.contains(['=', '>'])
                || it.ends_with('/')
                || closed.contains(&name)
                || UNCLOSED.contains(&name.as_str()))
        })
    };
    let mut note = None;
    let events = Parser::new_ext(markdown, options).into_offset_iter();
    let events = events.map(|(event, place)| match event {
        // In `~/notes` and `(~$5)`, a lone tilde strikes nothing out.
        Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
            if !markdown[place.start..].starts_with("~~") =>
        {
            Event::Text("~".into())
        }
        Event::InlineHtml(html) | Event::Html(html) if is_placeholder(&html) => Event::Text(html),
        Event::FootnoteReference(label) => Event::Text(format!("[{label}]").into()),
        Event::Start(Tag::FootnoteDefinition(label)) => {
            note = Some(label);
            Event::Html("<div>".into())
        }
        Event::Start(Tag::Paragraph) if let Some(label) = note.take() => {
            Event::Text(format!("[{label}] ").into())
        }
        Event::Start(Tag::MetadataBlock(_)) => {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
        }
        Event::End(TagEnd::MetadataBlock(_)) => Event::End(TagEnd::CodeBlock),
        other => other,
    });
    let mut html = String::with_capacity(markdown.len() * 5 / 4);
    pulldown_cmark::html::push_html(&mut html, events);
    super::html::read(&html, out)
}

fn tag_name(text: &str) -> String {
    text.chars().take_while(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}
