//! Opening a long conversation, and listing and searching many, at two sizes.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use reqwest::Method;
use serde_json::json;

use super::webhook::{AGENT, Webhook};
use crate::Bench;
use crate::race::{median_time, timed_async};
use crate::report::{Target, preparing};
use crate::served::node::succeed;
use crate::served::room::{Room, fill};
use crate::workload::sentence;

const ROUNDS: usize = 31;
/// Of the room's people, the one who has many conversations, and the one who has a long one.
const KEEPER: usize = 1;
const TALKER: usize = 2;
/// The first word is in this many conversations at either size, and the second in all of them.
const RARE: (&str, usize) = ("zanzibar", 20);
const COMMON: &str = "question";

struct History<'a> {
    room: &'a Room<'a>,
    webhook: &'a Webhook,
    token: &'a str,
    seed: u64,
}

impl History<'_> {
    /// Any delivery may be the next to arrive, and each gets its reply.
    async fn exchange(&self, person: usize, messages: &str, number: usize) -> Result<()> {
        let mut rng = StdRng::seed_from_u64(self.seed + number as u64);
        let rare = if number < RARE.1 { RARE.0 } else { "" };
        let question = json!({"text": format!("{COMMON} {rare} {}", sentence(20, &mut rng))});
        self.room.server.post(self.room.caller(person), messages, &question).await?;
        self.webhook.reply(self.room, self.token, sentence(200, &mut rng)).await
    }

    async fn grow(&self, long: &str, conversations: Range<usize>, messages: usize) -> Result<()> {
        fill(conversations.len(), async |number| {
            let path = self.room.converse(KEEPER, AGENT).await?;
            self.exchange(KEEPER, &path, conversations.start + number).await
        })
        .await?;
        fill(messages / 2, async |number| self.exchange(TALKER, long, number).await).await.map(drop)
    }

    async fn median(&self, person: usize, path: &str) -> Result<Duration> {
        let (server, session) = (&self.room.server, self.room.sign_in(person).await?);
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let request = match path.starts_with("/v1") {
                true => server.request(self.room.caller(person), Method::GET, path),
                false => session.request(server, Method::GET, path),
            };
            times.push(timed_async(succeed(request)).await?.1);
        }
        Ok(median_time(&times))
    }

    async fn times(&self, long: &str, count: usize) -> Result<Vec<(&'static str, Duration)>> {
        let (rare, common) = (RARE.0, COMMON);
        let search = async |word| {
            let path = format!("/v1/conversations?q={word}");
            timed_async(self.room.server.get(self.room.caller(KEEPER), &path)).await
        };
        let ((few, first), (all, _)) = (search(rare).await?, search(common).await?);
        ensure!(few["total"] == RARE.1.min(count) && all["total"] == count, "a search miscounted");
        let page = long.replace("/v1/conversations", "/chat").replace("/messages", "");
        let mut times = Vec::new();
        for (measure, person, path) in [
            ("Opening the long conversation, in the portal", TALKER, page),
            ("A page of its messages", TALKER, long.into()),
            ("Chat, with its list of conversations", KEEPER, format!("/chat/new/{AGENT}")),
            ("A page of conversations", KEEPER, "/v1/conversations".into()),
            ("A search for a rare word", KEEPER, format!("/v1/conversations?q={rare}")),
            ("… for a word that all of them hold", KEEPER, format!("/v1/conversations?q={common}")),
        ] {
            times.push((measure, self.median(person, &path).await?));
        }
        times.push(("… the first, which indexes all that is new", first));
        Ok(times)
    }
}

pub fn measure(
    bench: &Bench,
    room: &mut Room,
    webhook: &Webhook,
    (conversations, messages): (usize, usize),
) -> Result<()> {
    let run = &bench.runtime;
    let token = run.block_on(webhook.register(room))?;
    let long = run.block_on(room.converse(TALKER, AGENT))?;
    let (token, seed) = (token.as_str(), bench.seed);
    let mut after_adding = |numbers: Range<usize>, messages| {
        let (_spinner, count) = (preparing("Writing conversations"), numbers.end);
        run.block_on(History { room, webhook, token, seed }.grow(&long, numbers, messages))?;
        room.store.settle()?;
        run.block_on(History { room, webhook, token, seed }.times(&long, count))
    };
    let small = after_adding(0..conversations / 10, messages / 10)?;
    let large = after_adding(conversations / 10..conversations, messages - messages / 10)?;
    let title = format!("{conversations} conversations, and one of {messages} messages");
    bench.report.ratio_table(&title, ["Whole", "A tenth"]);
    for ((measure, large), (_, small)) in large.into_iter().zip(small) {
        bench.report.times(measure, [large, small], Target::Cost(2.0))?;
    }
    Ok(())
}
