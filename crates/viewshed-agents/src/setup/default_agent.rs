//! The agent on which the portal opens. For someone who cannot see it, there is none.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, ResourceType};
use viewshed_kernel::access::{Read, Writer};
use viewshed_kernel::inside::*;
use viewshed_kernel::settings::{self, Setting};
use viewshed_kernel::{Caller, Result};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DefaultAgent {
    /// Null for none.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    pub agent: Option<Id>,
}

impl Setting for DefaultAgent {
    const NAME: &str = "default_agent";
}

pub async fn get(caller: &Caller) -> Result<DefaultAgent> {
    let DefaultAgent { agent } = settings::of(caller).await?;
    let is_visible = |id: &Id| caller.authorize_a::<Read>(ResourceType::Agent, id).is_ok();
    Ok(DefaultAgent { agent: agent.filter(is_visible) })
}

pub async fn set(caller: &Caller, new: DefaultAgent) -> Result<DefaultAgent> {
    let writer = caller.write().await?;
    if let Some(agent) = &new.agent {
        writer.authorize_a::<Read>(ResourceType::Agent, agent)?;
    }
    caller.require(Capability::SettingsManage, "choosing the default agent")?;
    settings::set(&writer, &new).await?;
    writer.commit().await.map(|()| new)
}

/// An import can use a deleted agent's id again.
pub(crate) async fn forget(writer: &Writer, deleted: &Id) -> Result<()> {
    let DefaultAgent { agent } = settings::within(writer.operator(), writer.db()).await?;
    if agent.as_ref() == Some(deleted) {
        settings::set(writer, &DefaultAgent::default()).await?;
    }
    Ok(())
}
