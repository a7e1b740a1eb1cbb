//! Whole searches by words and meaning, opens while a base is embedded, and what both cost in memory.

pub mod quality;
mod texts;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rand::prelude::*;
use reqwest::Method;
use serde_json::{Value, json};
use viewshed_embed::Model;
use viewshed_search::Frame;
use viewshed_store::knowledge::spaces::Space;
use viewshed_store::knowledge::vectors::Vectors;
use viewshed_store::{organisations, sql};

use self::texts::Texts;
use super::node::{Caller, Database, Server, Store, succeed};
use super::wrk::Load;
use super::{per_second, share};
use crate::Bench;
use crate::builds::RELEASE_BUILD;
use crate::embedding::fetch_model;
use crate::race::{median_time, timed, timed_async};
use crate::report::{Target, preparing, time};
use crate::served::ORG;

/// The first person sees a tenth of them, and the second all.
const BASES: usize = 100;
const PEOPLE: [&str; 2] = ["some", "all"];
const DOCUMENTS_A_BASE: usize = 10;
/// As many as a server puts in one row.
const VECTORS_A_ROW: usize = 10;
const WARM_UPS: usize = 20;
/// More than a round has time to embed.
const UPLOADED_PASSAGES: usize = 2_000;
const MODEL_WAIT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value = RELEASE_BUILD)]
    binary: PathBuf,
    #[arg(long, default_value = "sqlite")]
    database: Database,
    /// In thousands. One person sees all of them, and one a tenth.
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u16).range(1..))]
    thousands: u16,
    /// A folder of Markdown, which the passages, queries and vectors are made up from.
    #[arg(long, default_value = "docs")]
    texts: PathBuf,
    /// How many searches are timed for each person. The median counts.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    queries: u16,
    /// How often opens are counted for two seconds, quiet and busy.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

struct Suite<'a> {
    bench: &'a Bench,
    options: &'a Options,
    store: Store<'a>,
    key: String,
    folder: PathBuf,
    model: Model,
    texts: Texts,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let spinner = preparing("Loading the model, and filling the store");
    let folder = fetch_model(bench)?;
    let (model, rng) = (Model::load(&folder)?, &mut StdRng::seed_from_u64(bench.seed));
    let texts = Texts::read(&options.texts, &model, rng)?;
    let store = Store::create(bench, &options.binary, options.database)?;
    let admin = store.create_org(ORG)?;
    store.import_records(ORG, records())?;
    let key = store.create_key(ORG, "act_as")?;
    let mut suite = Suite { bench, options, store, key, folder, model, texts };

    let model_mib = bench.runtime.block_on(suite.added_mib())?;
    suite.add_documents(rng)?;
    let passages = bench.runtime.block_on(suite.add_vectors(rng))?;
    suite.store.settle()?;
    bench.runtime.block_on(async {
        // The first start builds the word index.
        suite.store.serve().await?.seal(&admin).await?;
        let vector_bytes = (suite.added_mib().await? - model_mib) * 1_048_576.0 / passages as f64;
        let (server, start_took) = timed_async(suite.serve()).await?;
        drop(spinner);
        suite.searches(&server, passages, rng).await?;
        let embedded = suite.opens(&server, rng).await?;

        let report = &bench.report;
        report.table(&format!("Vectors, {}", options.database), &["Measure", "Viewshed", "Target"]);
        let memory = [(format!("{model_mib:.0} MiB"), model_mib / 350.0)];
        report.budgeted(["Meaning", "The server's memory for the model"], memory, "350 MiB")?;
        let memory = [(format!("{vector_bytes:.0} bytes"), vector_bytes / 450.0)];
        report.budgeted(["Meaning", "Its memory for a passage's vector"], memory, "450 bytes")?;
        report.row(&["From its start to a search by meaning", &time(start_took), ""]);
        report.row(&["Passages embedded during those opens", &format!("{embedded:.1}/s"), ""]);
        Ok(())
    })
}

fn records() -> impl Iterator<Item = Value> {
    let person =
        |id| json!({"kind": "person", "id": id, "name": id, "email": format!("{id}@example.com")});
    let base = |number: usize| {
        let allow = Vec::from_iter(number.is_multiple_of(10).then(|| json!({"person": PEOPLE[0]})));
        json!({"kind": "resource", "id": format!("b{number}"), "type": "knowledge_base",
            "name": "Base", "owner": PEOPLE[1], "allow": allow})
    };
    PEOPLE.map(person).into_iter().chain((0..BASES).map(base))
}

impl Suite<'_> {
    fn caller(&self, person: usize) -> Caller<'_> {
        Caller { secret: &self.key, acting_as: Some(PEOPLE[person]) }
    }

    fn add_documents(&self, rng: &mut StdRng) -> Result<()> {
        let each = usize::from(self.options.thousands) * 1_000 / BASES / DOCUMENTS_A_BASE;
        let folder = tempfile::tempdir()?;
        for base in 0..BASES {
            for number in 0..DOCUMENTS_A_BASE {
                fs::write(
                    folder.path().join(format!("{number}.md")),
                    self.texts.file(each, 2, rng),
                )?;
            }
            let (base, folder) = (format!("b{base}"), folder.path().to_string_lossy());
            self.store.run(&["knowledge", "add", "--org", ORG, &base, &folder])?;
        }
        Ok(())
    }

    /// Stores a made-up vector for every passage, as a server would, and returns how many.
    async fn add_vectors(&self, rng: &mut StdRng) -> Result<usize> {
        let store = self.store.open_directly().await?;
        let org = organisations::all(store.db()).await?.pop().context("no organisation")?.id;
        let space: Space = sql("SELECT * FROM vector_spaces").one(store.db()).await?;
        let frame = Frame::new(&space.probes(self.texts.vector(rng).len()));
        let (vectors, mut count) = (Vectors { org: &org, space: &space.id }, 0);
        for item in vectors.waiting(store.db(), None).await? {
            let (transaction, _) = store.share(&org, &[]).await?;
            for start in (item.start..item.stop).step_by(VECTORS_A_ROW) {
                let row = start..item.stop.min(start + VECTORS_A_ROW as i64);
                let stored = row.clone().map(|_| frame.store(&self.texts.vector(rng))).concat();
                vectors.put(&transaction, row, stored).await?;
            }
            transaction.commit().await?;
            count += (item.stop - item.start) as usize;
        }
        store.close().await;
        Ok(count)
    }

    /// Returns once it has searched by meaning.
    async fn serve(&self) -> Result<Server> {
        let (server, start) = (self.store.serve_with(&[flag(&self.folder)]).await?, Instant::now());
        let search = json!({"query": "ready", "mode": "meaning"});
        while let Err(error) = server.post(self.caller(1), "/v1/search", &search).await {
            ensure!(start.elapsed() < MODEL_WAIT, "{error}");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(server)
    }

    /// What a server holds more with the model than without.
    async fn added_mib(&self) -> Result<f64> {
        let settled = async |server: Server| {
            // The allocator hands back what start-up freed after about a second, when next used.
            for _ in 0..3 {
                server.post(self.caller(1), "/v1/search", &json!({"query": "ready"})).await?;
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            server.resident_mib()
        };
        let without = settled(self.store.serve().await?).await?;
        Ok(settled(self.serve().await?).await? - without)
    }

    async fn searches(&self, server: &Server, passages: usize, rng: &mut StdRng) -> Result<()> {
        let (report, database) = (&self.bench.report, self.options.database);
        let title = format!("A whole search over HTTP, {database}");
        report.ratio_table(&title, ["Search", "Embedding its query"]);
        for (person, visible, most) in [(0, passages / 10, 1.5), (1, passages, 3.0)] {
            let mut times = [(); 3].map(|()| Vec::new());
            for _ in 0..WARM_UPS + usize::from(self.options.queries) {
                let query = self.texts.query(rng);
                for (times, mode) in times.iter_mut().zip(["both", "words"]) {
                    let search = json!({"query": query, "mode": mode});
                    let (found, took) =
                        timed_async(server.post(self.caller(person), "/v1/search", &search))
                            .await?;
                    ensure!(found["items"][9].is_object(), "{query} found too little");
                    times.push(took);
                }
                times[2].push(timed(|| Ok(self.model.embed(&query)?))?.1);
            }
            let [both, words, embedding] = times.map(|times| median_time(&times[WARM_UPS..]));
            let measure = format!("A search among {visible} passages");
            report.times(&measure, [both, embedding], Target::Cost(most))?;
            report.row(&["… by words alone", &time(words), "", "", ""]);
        }
        Ok(())
    }

    /// Returns how many passages a second were embedded meanwhile.
    async fn opens(&self, server: &Server, rng: &mut StdRng) -> Result<f64> {
        let (caller, documents) = (self.caller(1), "/v1/knowledge/b1/documents");
        let load = Load::new((0..BASES).map(|it| (caller, format!("/v1/resources/b{it}"))), 0.0)?;
        let pending = async || {
            let status = server.get(caller, "/v1/knowledge/b1/status").await?;
            status["pending"].as_f64().context("no count")
        };
        let (mut quiet, mut busy, mut embedded) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..self.options.rounds {
            quiet.push(load.rate(server, 2).await?);
            let upload = server.request(caller, Method::POST, &format!("{documents}?name=new.md"));
            let uploaded =
                succeed(upload.body(self.texts.file(UPLOADED_PASSAGES, 12, rng))).await?;
            let uploaded: Value = serde_json::from_slice(&uploaded)?;
            // Its words are indexed first, which is not what is measured here.
            let by_words = json!({"query": "indexed", "mode": "words"});
            server.post(caller, "/v1/search", &by_words).await?;
            let before = pending().await?;
            busy.push(load.rate(server, 2).await?);
            let after = pending().await?;
            ensure!(after > 0.0, "all was embedded before the round's end");
            embedded += before - after;
            let document = format!("{documents}/{}", uploaded["id"].as_str().context("no id")?);
            succeed(server.request(caller, Method::DELETE, &document)).await?;
            server.post(caller, "/v1/search", &by_words).await?;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        ensure!(embedded > 0.0, "nothing was embedded during the opens");
        let (shown, share) = ([per_second(&busy), per_second(&quiet)], share(&busy, &quiet));
        self.bench.report.ratio_table("Opens while a base is embedded", ["Busy", "Quiet"]);
        self.bench.report.ratio("Opens during embedding", shown, share, Target::Share(0.7))?;
        Ok(embedded / 2.0 / f64::from(self.options.rounds))
    }
}

fn flag(folder: &Path) -> String {
    format!("--embedding-model={}", folder.display())
}
