//! Telling an agent's editor what the outlets of its bases will keep it from doing.

use askama::Template;
use viewshed_agents::outlets::{self, Advice};
use viewshed_agents::setup::manifest::{Manifest, Relay};
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::Content;
use viewshed_catalogue::resources::app::ToolPolicy;
use viewshed_core::Id;
use viewshed_door::Named;
use viewshed_door::access::{Read, Share};

use crate::{Page, Result, fragment};

#[derive(Template)]
#[template(path = "chat/advice.html")]
struct Notices<'a> {
    page: &'a Page,
    advice: Advice,
    searches_first: bool,
}

impl Notices<'_> {
    fn names(&self, bases: &[Named]) -> String {
        self.page.names(bases.iter().map(|base| &base.name), bases.len()).to_string()
    }

    fn may_share(&self, base: &Named) -> bool {
        self.page.caller.authorize::<Share>(&base.id).is_ok()
    }
}

pub async fn draw(page: &Page, agent: &Id, manifest: &Manifest) -> Result<String> {
    let mut advice = outlets::advise(&page.caller, agent, manifest).await?;
    let searches_first = match manifest.relay {
        Some(Relay::Model { search_first, .. }) => Some(search_first != Some(false)),
        _ => None,
    };
    // Being asked is news only where a call could have run unasked.
    for (app, bases) in std::mem::take(&mut advice.asking) {
        if searches_first.is_some() && has_automatic_tool(page, &app.id).await? {
            advice.asking.push((app, bases));
        }
    }
    fragment(&Notices { page, advice, searches_first: searches_first == Some(true) })
}

async fn has_automatic_tool(page: &Page, app: &Id) -> Result<bool> {
    let content = resources::open(&page.caller.authorize::<Read>(app)?).await?.content;
    let Some(Content::ConnectedApp(app)) = content else { return Ok(false) };
    Ok(app.tools.iter().any(|tool| tool.policy == ToolPolicy::Auto))
}
