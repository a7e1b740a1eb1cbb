//! A cited passage of an attachment, for the panel beside its conversation.

use askama::Template;
use viewshed_agents::chat::attachments;
use viewshed_door::extract::Path;

use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div id="cited"><div class="passage-body prose"><p dir="auto">{{ text }}</p></div></div>"#
)]
struct Quote {
    text: String,
}

pub async fn show(page: Page, Path((id, passage)): Path<(String, String)>) -> Rendered {
    render(&Quote { text: attachments::quote(&page.caller, &id, &passage).await?.text })
}
