//! Asking through the OpenAI door, as a streaming client does.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};
use sse_stream::SseStream;
use tokio::time::sleep;

use super::tally::{Meters, Tally};
use super::{Options, title, warm_up};
use crate::Bench;
use crate::report::{Target, rounded};
use crate::served::model::answer_to;
use crate::served::node::{Caller, Database, Store, succeed};
use crate::served::room::{Answered, Room, fill};

/// The door deletes its calls two seconds after their answers.
const AFTERMATH: Duration = Duration::from_secs(3);

/// Both begin a conversation for the answer. The door also deletes it.
pub fn run(bench: &Bench, options: &Options, database: Database, store: Store) -> Result<()> {
    let people = options.door;
    let mut room = Room::open(bench, store, people, options.agents.get(), None)?;
    let tokens = bench.runtime.block_on(async {
        let tokens = fill(people, async |person| token(&room, person).await).await?;
        fill(people, async |person| ask(&room, person, &tokens[person]).await).await?;
        sleep(AFTERMATH).await;
        warm_up(&room, people).await.map(|()| tokens)
    })?;
    room.model.slow_down();
    let mut tallies: [Tally; 2] = Default::default();
    for way in (0..options.rounds).flat_map(|_| [0, 1]) {
        let before = Meters::read(&mut room)?;
        let ask = async |person: usize| match way {
            0 => ask(&room, person, &tokens[person]).await,
            _ => room.ask(&mut room.seat(person).await?).await,
        };
        let answers = bench.runtime.block_on(async {
            let answers = try_join_all((0..people).map(&ask)).await;
            sleep(AFTERMATH).await;
            answers
        })?;
        tallies[way].answers.extend(answers);
        tallies[way].meters.push([before, Meters::read(&mut room)?]);
    }

    let (report, most) = (&bench.report, Target::Cost(1.0));
    report.ratio_table(&title("The OpenAI door", options, database, people), ["Door", "Portal"]);
    let cpu = |meter| tallies.each_ref().map(|tally| tally.cpu_each(meter));
    let [door, portal] = cpu(|it| Some(it.server_cpu + it.postgres_cpu.unwrap_or_default()));
    let measure = format!("CPU for an answer through the door, {database} included");
    report.times(&measure, [door, portal].map(Option::unwrap_or_default), most)?;
    let kib = tallies.each_ref().map(|tally| tally.each(tally.written()) / 1024.0);
    let measure = format!("Written for an answer through the door, {database}");
    report.ratio(&measure, kib.map(|kib| format!("{} KiB", rounded(kib))), kib[0] / kib[1], most)
}

/// The door takes only a person's own token, which only they can make, so they sign in.
async fn token(room: &Room<'_>, person: usize) -> Result<String> {
    let making = room.sign_in(person).await?.request(&room.server, Method::POST, "/v1/tokens");
    let made = succeed(making.json(&json!({"name": "Benchmark"}))).await?;
    Ok(serde_json::from_slice::<Value>(&made)?["token"].as_str().context("no token")?.into())
}

/// Fails unless the answer is whole, is this person's, and cites the handbook.
async fn ask(room: &Room<'_>, person: usize, token: &str) -> Result<Answered> {
    let (question, start) = (room.question(person), Instant::now());
    let body = json!({
        "model": room.agent_of(person), "stream": true, "stream_options": {"include_usage": true},
        "messages": [{"role": "user", "content": question}],
    });
    let caller = Caller { secret: token, acting_as: None };
    let request = room.server.request(caller, Method::POST, "/openai/v1/chat/completions");
    let bytes = request.json(&body).send().await?.error_for_status()?.bytes_stream();
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bytes));
    let (mut text, mut drafts) = (String::new(), 0);
    while let Some(event) = events.try_next().await? {
        let Some(data) = event.data.filter(|data| data != "[DONE]") else { continue };
        let chunk: Value = serde_json::from_str(&data)?;
        ensure!(chunk["error"].is_null(), "an answer failed: {chunk}");
        let more = chunk["choices"][0]["delta"]["content"].as_str().unwrap_or_default();
        drafts += u32::from(!more.is_empty());
        text.push_str(more);
    }
    let expected = answer_to(&question) + "\n\nSources:\n\n1. [handbook.md";
    ensure!(text.starts_with(&expected), "an answer is not whole: {text}");
    Ok(Answered { took: start.elapsed(), drafts })
}
