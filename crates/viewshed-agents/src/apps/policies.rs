//! Whether each of an app's tools asks first, may run unasked, or is off.

use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;
use viewshed_catalogue::resources::app::{AppTool, PolicySchema, ToolReview};
use viewshed_core::ResourceType;
use viewshed_kernel::access::{Write, precondition};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::apps::{self, App, Policy, Setting, Tool};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolSetting {
    #[schema(value_type = PolicySchema)]
    pub policy: Policy,
}

/// Covers the tool's description and schema, so that nobody allows what they have not seen.
fn etag(app: &App, tool: &Tool) -> String {
    precondition::etag(&(&app.epoch, tool.pin(), app.policy(&tool.name)))
}

pub(super) fn view(app: &App, tool: &Tool, for_editor: bool) -> AppTool {
    let policy = app.policy(&tool.name);
    let review = for_editor.then(|| ToolReview {
        suggested: if tool.read_only_hint { Policy::Auto } else { Policy::Ask },
        changed: app.policies.get(&tool.name).is_some_and(|chosen| chosen.policy != policy),
        etag: etag(app, tool),
    });
    AppTool { name: tool.name.clone(), description: tool.description.clone(), policy, review }
}

/// `if_match` is the value of an `If-Match` header.
pub async fn set(
    caller: &Caller,
    (app, name): (&str, &str),
    ToolSetting { policy }: ToolSetting,
    if_match: Option<&str>,
) -> Result<AppTool> {
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::ConnectedApp, app)?;
    let mut app = apps::get(writer.db(), writer.org(), proof.id()).await?.ok_or(Error::NotFound)?;
    let tool = app.tool(name).ok_or(Error::NotFound)?.clone();
    precondition::check(&etag(&app, &tool), if_match)?;

    let before = app.policy(name);
    match policy {
        Policy::Ask => app.policies.remove(name),
        _ => app.policies.insert(name.into(), Setting { policy, pin: tool.pin() }),
    };
    apps::put_policies(writer.db(), writer.org(), &app).await?;
    if before != policy {
        let state = |policy: Policy| json!({name: policy});
        let event = Event::new("tool_policy.changed").resource(&app.id);
        writer.audit(event.before(state(before)).after(state(policy)));
    }
    writer.commit().await?;
    Ok(view(&app, &tool, true))
}
