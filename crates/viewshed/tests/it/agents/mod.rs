//! Agents, against webhooks, model servers and MCP apps that each test runs on loopback.

mod approvals;
mod apps;
mod audiences;
mod conversations;
mod deliveries;
mod dialects;
mod dishonest;
mod events;
mod load;
mod manifests;
mod models;
mod opening;
mod outlets;
mod races;
pub mod rig;
mod runs;
mod sources;
mod upgrade;
mod usage;
