//! Markdown, and HTML by way of Markdown. Passages keep the words and drop the markup.

use std::mem::take;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::Options as HtmlOptions;
use htmd::{Element, HtmlToMarkdown};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::Refusal;
use crate::model::{Cell, Document, Grid};

const NOT_CONTENT: [&str; 9] =
    ["head", "script", "style", "noscript", "template", "nav", "svg", "iframe", "del"];

pub(super) fn read_html(html: &str, out: &mut Document) -> Result<(), Refusal> {
    let markdown = HtmlToMarkdown::builder()
        .options(HtmlOptions { pad_table_cells: false, ..HtmlOptions::default() })
        .skip_tags(NOT_CONTENT.to_vec())
        .add_handler(vec!["tr"], headerless_row)
        .build()
        .convert(html)
        .map_err(Refusal::unreadable)?;
    walk(&markdown, out, |html, out| {
        out.paragraph(html);
        Ok(())
    })
}

/// Markdown has no table without a header, so each cell would become a paragraph. A row of more
/// lines than cells lays out a page, and keeps its blocks.
fn headerless_row(handlers: &dyn Handlers, row: &Element) -> Option<HandlerResult> {
    let content = handlers.walk_children(row.node, row.context).content;
    let lines: Vec<_> = content.lines().filter(|line| !line.trim().is_empty()).collect();
    let cells = row.node.children().iter().filter(|cell| cell.tag_name().is_some()).count();
    let text = if lines.len() <= cells { lines.join(" | ") } else { content };
    Some(format!("\n\n{text}\n\n").into())
}

pub(super) fn read_markdown(markdown: &str, out: &mut Document) -> Result<(), Refusal> {
    walk(markdown, out, read_html)
}

fn walk(
    markdown: &str,
    out: &mut Document,
    read_html_block: fn(&str, &mut Document) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut text, mut row, mut rows) = (String::new(), Vec::new(), Grid::default());
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Text(piece) | Event::Code(piece) | Event::Html(piece) => text.push_str(&piece),
            Event::SoftBreak => text.push(' '),
            Event::HardBreak => text.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push('\n'),
            Event::Start(Tag::Item) => text.push_str("\n• "),
            // An item of a tight list has no paragraph to end its text before a nested block.
            Event::Start(
                Tag::Heading { .. } | Tag::Table(_) | Tag::CodeBlock(_) | Tag::HtmlBlock,
            )
            | Event::End(
                TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_) | TagEnd::MetadataBlock(_),
            ) => out.paragraph(&take(&mut text)),
            Event::Start(Tag::BlockQuote(_)) => text.push('\n'),
            Event::End(TagEnd::Heading(level)) => out.heading(level as u8, &take(&mut text)),
            Event::End(TagEnd::HtmlBlock) => read_html_block(&take(&mut text), out)?,
            Event::End(TagEnd::TableCell) => row.push(Cell::new(take(&mut text))),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push_row(take(&mut row)),
            Event::End(TagEnd::Table) => out.table(&take(&mut rows)),
            _ => {}
        }
    }
    Ok(())
}
