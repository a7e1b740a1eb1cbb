//! The subjects that make up the product.

use viewshed_agents::{Agents, McpApps, saved};
use viewshed_catalogue::Catalogue;
use viewshed_catalogue::sharing::standing::Spreading;
use viewshed_identity::Identity;
use viewshed_kernel::{Config, Result, Service, Subjects};
use viewshed_knowledge::{Knowledge, Settings};

pub fn subjects(config: &Config, knowledge: Settings) -> Subjects {
    vec![
        Box::new(Identity::default()),
        Box::new(Catalogue { apps: Box::new(McpApps), reads_answer: saved::may_read }),
        Box::new(Spreading),
        Box::new(Knowledge::new(config, knowledge)),
        Box::new(Agents::default()),
    ]
}

pub async fn open(config: Config, knowledge: Settings) -> Result<Service> {
    let subjects = subjects(&config, knowledge);
    Service::open(config, subjects).await
}
