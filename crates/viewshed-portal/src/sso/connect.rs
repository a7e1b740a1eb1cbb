//! The settings that a person pastes into an MCP client.

use askama::Template;
use serde_json::json;
use viewshed_identity::sso::access_tokens;

use crate::{Page, Rendered, render};

/// What stands for the token, until the page's script puts a new one in its place.
const TOKEN: &str = "YOUR_TOKEN";

#[derive(Template)]
#[template(path = "sso/connect.html")]
struct Connect {
    page: Page,
    url: String,
    /// Where a client can sign in through the identity provider, if there is one.
    sign_in_url: Option<String>,
    /// Each client's key, and its settings.
    clients: [(&'static str, String); 3],
}

pub async fn show(page: Page) -> Rendered {
    let service = page.caller.service();
    let url = service.link(&access_tokens::path(None));
    let own = access_tokens::metadata(service, Some(page.caller.org_slug())).await?;
    let shared = access_tokens::metadata(service, None).await?;
    let has_provider = !own.authorization_servers.is_empty();
    let shortest = if shared.authorization_servers.is_empty() { own } else { shared };
    let sign_in_url = has_provider.then_some(shortest.resource);

    let bearer = format!("Bearer {TOKEN}");
    let server = json!({"type": "http", "url": url, "headers": {"Authorization": bearer}});
    let command = format!(
        "claude mcp add --transport http viewshed {url} --header \"Authorization: {bearer}\""
    );
    let clients = [
        ("claude-code", command),
        ("json", format!("{:#}", json!({"mcpServers": {"viewshed": server}}))),
        ("vs-code", format!("{:#}", json!({"servers": {"viewshed": server}}))),
    ];
    render(&Connect { page, url, sign_in_url, clients })
}
