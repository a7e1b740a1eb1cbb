//! Work that should not grow with what is stored, nor hold up anything else.

mod history;
mod lists;
mod stalls;
pub(super) mod webhook;

use anyhow::Result;

use self::lists::List;
use self::webhook::Webhook;
use super::node::{Databases, Store};
use super::room::Room;
use crate::Bench;
use crate::builds::Builds;

#[derive(clap::Args)]
#[command(after_help = "Each list is also timed at a tenth of its size. 0 leaves a measure out.")]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    #[command(flatten)]
    databases: Databases,
    /// One person's conversations.
    #[arg(long, default_value_t = 5_000)]
    conversations: usize,
    /// Messages in one conversation, of the last build.
    #[arg(long, default_value_t = 2_000)]
    messages: usize,
    /// One person's pending approvals.
    #[arg(long, default_value_t = 2_000)]
    approvals: usize,
    /// Audit entries of one action.
    #[arg(long, default_value_t = 1_000_000)]
    audit: usize,
    /// Deliveries that read the base which is then deleted.
    #[arg(long, default_value_t = 2_000)]
    deliveries: usize,
    /// The size of the document that is uploaded.
    #[arg(long, default_value_t = 40)]
    upload_mib: usize,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let webhook = bench.runtime.block_on(Webhook::start())?;
    for database in options.databases.all(bench) {
        let mut rooms = options.builds.each(|binary| {
            let store = Store::create(bench, binary, database)?;
            Room::open(bench, store, stalls::AGENTS, stalls::AGENTS, Some(webhook.server.address))
        })?;
        let title = format!("Long lists and long writes, {database}");
        options.builds.table(&bench.report, &title, ["Measure", "Size"]);
        let measure = |rooms: &mut [Room], list, size| match size {
            0 => Ok(()),
            _ => lists::measure(bench, &options.builds, rooms, &list, size),
        };
        measure(&mut rooms, List::Conversations, options.conversations)?;
        measure(&mut rooms, List::Approvals(&webhook), options.approvals)?;
        if options.upload_mib > 0 {
            stalls::upload(bench, &rooms, options.upload_mib)?;
        }
        if options.deliveries > 0 {
            stalls::deletion(bench, &mut rooms, options.deliveries)?;
        }
        // Late, since it leaves a resource behind for each entry.
        measure(&mut rooms, List::Audit, options.audit)?;
        if let Some(room) = rooms.last_mut().filter(|_| options.messages > 0) {
            history::measure(bench, room, &webhook, (options.conversations, options.messages))?;
        }
    }
    Ok(())
}
