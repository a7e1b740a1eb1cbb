//! A folder of files: reading, indexing and embedding it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use axum::routing::post;
use axum::{Json, Router};
use itertools::Itertools;
use rand::prelude::*;
use serde_json::{Value, json};

use super::{Place, Times, has_none, until};
use crate::race::{timed, timed_async};
use crate::served::ORG;
use crate::served::room::{HANDBOOK, shared};
use crate::served::stand_in::StandIn;
use crate::workload::sentence;

/// Each becomes a passage.
const SECTIONS: usize = 10;
const DIMENSIONS: usize = 384;

pub(super) fn text(seed: u64, number: usize) -> String {
    let rng = &mut StdRng::seed_from_u64(seed + number as u64);
    (0..SECTIONS).map(|part| format!("## Part {part}\n\n{}\n\n", sentence(100, rng))).join("")
}

pub(super) fn measure(place: &Place, files: usize) -> Result<Times> {
    let (run, mut store, folder) = (&place.bench.runtime, place.store()?, tempfile::tempdir()?);
    let admin = store.create_org(ORG)?;
    store.import_records(ORG, [shared(HANDBOOK, "knowledge_base", &admin)].into_iter())?;
    for number in 0..files {
        fs::write(folder.path().join(format!("{number}.md")), text(place.bench.seed, number))?;
    }
    let folder = folder.path().to_string_lossy();
    let add = || store.run(&["knowledge", "add", "--sync", "--org", ORG, HANDBOOK, &folder]);
    let mut times = vec![("adding a folder", timed(add)?.1), ("the same one again", timed(add)?.1)];
    store.settle()?;
    run.block_on(async {
        times.push(("building the search index", timed_async(store.serve()).await?.1));

        let (embedded, direct) = (Arc::new(AtomicUsize::new(0)), store.open_directly().await?);
        let count = embedded.clone();
        let embed = async move |Json(request): Json<Value>| {
            let texts = request["input"].as_array().into_iter().flatten();
            let data = texts.map(|text| json!({"embedding": vector(text)})).collect_vec();
            count.fetch_add(data.len(), Ordering::Relaxed);
            Json(json!({"data": data}))
        };
        let model = StandIn::start(Router::new().route("/embeddings", post(embed))).await?;
        let flags = [
            format!("--embedding-url=http://{}", model.address),
            "--embedding-model=stand-in".into(),
        ];
        let embedding = async {
            let server = store.serve_with(&flags).await?;
            until(async || {
                Ok(embedded.load(Ordering::Relaxed) >= files * SECTIONS
                    && has_none(direct.db(), "jobs WHERE kind LIKE 'embedding%'").await?)
            })
            .await?;
            Ok(server)
        };
        times.push(("embedding it with a stand-in", timed_async(embedding).await?.1));
        direct.close().await;
        Ok(times)
    })
}

/// The same for the same text.
fn vector(text: &Value) -> Vec<i8> {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    StdRng::seed_from_u64(hasher.finish()).random_iter().take(DIMENSIONS).collect()
}
