//! How many times a request waits for PostgreSQL, told by how much distance slows it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Url;
use sqlx::{Connection, PgConnection};
use tokio::time::sleep;

use super::node::{Database, Store};
use super::relay::{ONE_WAY, Relay};
use super::room::{HANDBOOK, Room, fill};
use crate::Bench;
use crate::builds::Builds;
use crate::race::{median_time, timed_async};
use crate::report::time;

/// Enough for every pooled connection to have prepared its statements.
const WARM_UPS: usize = 40;
const EXCHANGES: usize = 5;
/// Lets what a request left to the background end before the next one.
const REST: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    /// How often each request is timed, near and far. The medians count.
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Clone, Copy)]
enum Request {
    Save,
    Search,
    Messages,
    Answer,
}

const REQUESTS: [(Request, &str, f64); 4] = [
    (Request::Save, "A sharing save", 7.0),
    (Request::Search, "A search", 4.0),
    (Request::Messages, "A conversation's messages", 5.0),
    (Request::Answer, "A whole answer", 30.0),
];

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let url = Url::parse(bench.database_url.as_ref().context("give --database-url")?)?;
    let relay = Relay::start(url.socket_addrs(|| Some(5432))?)?;
    let rooms = options.builds.each(|binary| {
        let mut store = Store::create(bench, binary, Database::Postgres)?;
        if let Some(postgres) = &mut store.postgres {
            postgres.url = through(&relay, &postgres.url)?;
        }
        let room = Room::open(bench, store, WARM_UPS, 1, None)?;
        let messages = bench.runtime.block_on(warm_up(&room))?;
        Ok((room, messages))
    })?;
    bench.runtime.block_on(async {
        let mut probe = PgConnection::connect(through(&relay, &url)?.as_str()).await?;
        let ping = async || Ok(timed_async(async { Ok(probe.ping().await?) }).await?.1);
        let one = added(&relay, options.rounds, ping).await?;
        let title = format!("Round trips in sequence, to a PostgreSQL {} away", time(ONE_WAY * 2));
        options.builds.table(&bench.report, &title, ["Request", "Target"]);
        for (request, name, target) in REQUESTS {
            let mut cells = Vec::new();
            for (room, messages) in &rooms {
                let send = async || request.time(room, 0, messages).await;
                let added = added(&relay, options.rounds, send).await?;
                let trips = added.div_duration_f64(one);
                cells.push((format!("{trips:.1}"), trips.round() / target));
            }
            bench.report.budgeted(["Round trips", name], cells, &target.to_string())?;
        }
        println!("\nOne round trip, measured: {:.1} ms.", one.as_secs_f64() * 1e3);
        Ok(())
    })
}

fn through(relay: &Relay, url: &Url) -> Result<Url> {
    let mut url = url.clone();
    url.set_host(Some(&relay.address.ip().to_string()))?;
    url.set_port(Some(relay.address.port())).map_err(|()| anyhow!("the URL cannot have a port"))?;
    Ok(url)
}

/// Returns the path of a conversation's messages, of which half are cited replies.
async fn warm_up(room: &Room<'_>) -> Result<String> {
    let mut seat = room.seat(0).await?;
    for _ in 0..EXCHANGES {
        room.ask(&mut seat).await?;
    }
    for (request, ..) in REQUESTS {
        fill(WARM_UPS, async |person| request.time(room, person, &seat.messages).await).await?;
    }
    room.server.seal(&room.admin).await?;
    Ok(seat.messages)
}

/// What the distance adds to the median time.
async fn added(
    relay: &Relay,
    rounds: u32,
    mut send: impl AsyncFnMut() -> Result<Duration>,
) -> Result<Duration> {
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        near.push(send().await?);
        sleep(REST).await;
        relay.set_distant(true);
        far.push(send().await?);
        relay.set_distant(false);
        sleep(REST).await;
    }
    Ok(median_time(&far).saturating_sub(median_time(&near)))
}

impl Request {
    /// Answers that overlap need a `person` each.
    async fn time(self, room: &Room<'_>, person: usize, messages: &str) -> Result<Duration> {
        Ok(match self {
            Self::Save => timed_async(room.deny()).await?.1,
            Self::Search => timed_async(room.search(HANDBOOK)).await?.1,
            Self::Messages => {
                let (page, took) = timed_async(room.server.get(room.caller(0), messages)).await?;
                ensure!(page["total"] == EXCHANGES * 2, "the conversation is not whole: {page}");
                took
            }
            Self::Answer => {
                let mut seat = room.seat(person).await?;
                sleep(REST).await;
                room.ask(&mut seat).await?.took
            }
        })
    }
}
