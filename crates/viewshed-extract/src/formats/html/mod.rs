//! HTML, as a browser shows it without running scripts or fetching anything.

mod element;
mod style;
mod tree;
mod writer;

use htmd::HtmlToMarkdown;

use crate::Refusal;
use crate::model::Document;
use style::Styles;
use tree::{Step, descendants, text_of};
use writer::Writer;

const MAX_DEPTH: usize = 2_000;

pub(super) fn read(html: &str, out: &mut Document) -> Result<(), Refusal> {
    read_styled(html, "", out)
}

/// `linked` holds the style sheets that the page links to.
pub(super) fn read_styled(html: &str, linked: &str, out: &mut Document) -> Result<(), Refusal> {
    let tree = HtmlToMarkdown::builder()
        .scripting_enabled(false)
        .build()
        .html_to_tree(html)
        .map_err(Refusal::unreadable)?;
    let mut css = linked.to_owned();
    for sheet in descendants(tree.root()).filter(|it| it.tag_name() == Some("style")) {
        if sheet.attr("media").is_none_or(|it| matches!(it.trim(), "" | "all" | "screen")) {
            // Office wraps its rules in a comment.
            css.push_str(&text_of(&sheet).replace("<!--", "").replace("-->", ""));
        }
    }
    let css = style::for_wide_screen(&css);
    let styles = Styles::new(&css);
    let mut writer = Writer::new(&styles, out);
    let mut next = Some(Step::Enter(tree.root()));
    while let Some(step) = next {
        let descends = match &step {
            Step::Enter(node) => writer.enter(node),
            Step::Leave(_) => {
                writer.leave();
                false
            }
        };
        if writer.depth() > MAX_DEPTH {
            return Err(Refusal::too_deep(MAX_DEPTH));
        }
        next = step.next(descends);
    }
    writer.finish();
    Ok(())
}
