//! A conversation that is under way.

use askama::Template;
use viewshed_agents::chat::conversations;
use viewshed_agents::chat::conversations::Conversation;
use viewshed_door::extract::Path;

use super::agent::Agent;
use super::{composer, rail, thread};
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "chat/conversation.html")]
struct Underway {
    page: Page,
    rail: String,
    agent: Agent,
    conversation: Conversation,
    thread: String,
    composer: String,
}

impl Underway {
    fn title(&self) -> &str {
        let Conversation { title, agent, .. } = &self.conversation;
        if title.is_empty() { &agent.name } else { title }
    }
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let conversation = conversations::get(&page.caller, &id).await?;
    let agent = Agent::load(&page, &conversation.agent.id).await?;
    let (thread, stoppable) =
        thread::draw(&page, &conversation, !agent.readiness.is_webhook).await?;
    let composer = composer::draw(&page, &agent, stoppable).await?;
    let rail = rail::draw(&page, &id).await?;
    render(&Underway { page, rail, agent, conversation, thread, composer })
}
