//! Long writes, and what waits for them.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::prelude::*;
use reqwest::Method;
use serde_json::json;

use crate::Bench;
use crate::race::timed_async;
use crate::report::{preparing, time};
use crate::served::ORG;
use crate::served::denies::Waits;
use crate::served::node::succeed;
use crate::served::room::{HANDBOOK, QUESTION, Room, fill, section, shared};
use crate::workload::sentence;

/// Each has one person, and reads a base of its own beside the handbook, so that the deliveries
/// have this many sets of sources.
pub const AGENTS: usize = 100;
const ARCHIVE: &str = "archive";

pub fn upload(bench: &Bench, rooms: &[Room], mib: usize) -> Result<()> {
    let (rng, mut document) = (&mut StdRng::seed_from_u64(bench.seed), String::new());
    while document.len() < mib << 20 {
        let text = (0..10).map(|_| sentence(15, rng)).join(" ");
        document += &format!("## {}\n\n{text}\n\n", sentence(4, rng));
    }
    // The search finds only this, so it shows that the end was read.
    document += &section(1);

    let mut results = Vec::new();
    for room in rooms {
        let base = shared(ARCHIVE, "knowledge_base", &room.admin);
        room.store.import_records(ORG, [base].into_iter())?;
        let (mut denies, mut searches) = (Waits::default(), Waits::default());
        let ((), took) = bench.runtime.block_on(async {
            room.search(HANDBOOK).await?;
            let upload = timed_async(async {
                room.upload(ARCHIVE, "archive.md", document.clone()).await?;
                room.search(ARCHIVE).await
            });
            let searched = searches.during(async || room.search(HANDBOOK).await, upload);
            denies.during(async || room.deny().await, searched).await
        })?;
        results.push([time(took), denies.slowest(), searches.slowest()]);
    }
    let measures = [
        "An upload, until it is found",
        "… the slowest deny meanwhile",
        "… the slowest search of another base",
    ];
    print(bench, measures, &results, &format!("{mib} MiB"));
    Ok(())
}

/// Deletes the handbook.
pub fn deletion(bench: &Bench, rooms: &mut [Room], deliveries: usize) -> Result<()> {
    let (each, mut results) = (deliveries.div_ceil(AGENTS), Vec::new());
    for room in rooms {
        let spinner = preparing("Getting answers");
        let bases = (0..AGENTS).map(|it| shared(&own_base(it), "knowledge_base", &room.admin));
        room.store.import_records(ORG, bases)?;
        let conversations = bench.runtime.block_on(async {
            let conversations = fill(AGENTS, async |person| talk(room, person, each).await).await?;
            room.server.seal(&room.admin).await.map(|()| conversations)
        })?;
        room.store.settle()?;
        drop(spinner);

        let (mut denies, path) = (Waits::default(), format!("/v1/resources/{HANDBOOK}"));
        let took = bench.runtime.block_on(async {
            let delete = succeed(room.server.request(room.admin.caller(), Method::DELETE, &path));
            let (_, took) = denies.during(async || room.deny().await, timed_async(delete)).await?;
            for (person, messages) in conversations.iter().enumerate() {
                let page = room.server.get(room.caller(person), messages).await?;
                ensure!(page["items"][1]["withheld"] == true, "an answer outlived its base");
            }
            Ok(took)
        })?;
        results.push([time(took), denies.slowest()]);
    }
    let measures = ["Deleting a base that deliveries read", "… the slowest deny meanwhile"];
    print(bench, measures, &results, &(each * AGENTS).to_string());
    Ok(())
}

/// Returns the path of the messages.
async fn talk(room: &Room<'_>, person: usize, answers: usize) -> Result<String> {
    let (server, admin, base) = (&room.server, room.admin.caller(), own_base(person));
    room.upload(&base, "own.txt", QUESTION.into()).await?;
    let path = format!("/v1/agents/{}/manifest", room.agent_of(person));
    let manifest = json!({
        "relay": server.get(admin, &path).await?["relay"], "requested_scopes": ["knowledge:read"],
        "knowledge_bases": [HANDBOOK, base], "connected_apps": [],
    });
    server.put(admin, &path, &manifest).await?;
    let mut seat = room.seat(person).await?;
    for _ in 0..answers {
        room.ask(&mut seat).await?;
    }
    let page = server.get(room.caller(person), &seat.messages).await?;
    let searched = page["items"][1]["steps"][0]["label"].as_str().unwrap_or_default();
    let has_both = searched.contains(HANDBOOK) && searched.contains(&base);
    ensure!(has_both, "an answer did not search both of its bases: {searched:?}");
    Ok(seat.messages)
}

fn own_base(person: usize) -> String {
    format!("base-{person}")
}

fn print<const N: usize>(bench: &Bench, measures: [&str; N], builds: &[[String; N]], size: &str) {
    for (row, measure) in measures.into_iter().enumerate() {
        bench.report.side_by_side(measure, builds.iter().map(|cells| cells[row].clone()), size);
    }
}
