//! How well `POST /v1/search` finds the paragraph that answers a question, within and across
//! English and Vietnamese.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::flag;
use crate::Bench;
use crate::builds::RELEASE_BUILD;
use crate::embedding::fetch_model;
use crate::report::preparing;
use crate::served::node::{Database, Store, succeed};

/// The ranking was tuned on every other run of this many paragraphs, which is an article of XQuAD.
const ARTICLE: usize = 5;
const ENGLISH: usize = 0;
const VIETNAMESE: usize = 1;

#[derive(clap::Args)]
pub struct Options {
    /// A folder with `en.jsonl` and `vi.jsonl`, whose lines match: `{"text","questions":[…]}`.
    data: PathBuf,
    #[arg(long, default_value = RELEASE_BUILD)]
    binary: PathBuf,
}

#[derive(Deserialize)]
struct Paragraph {
    text: String,
    questions: Vec<String>,
}

/// Each base, and the language that it has a paragraph in.
type Base = (&'static str, fn(usize) -> usize);
const BASES: [Base; 3] = [("en", |_| ENGLISH), ("vi", |_| VIETNAMESE), ("mixed", |at| at % 2)];

/// A name, a base, whether it is asked in the other language, whether with accents, and a target.
const CASES: [(&str, usize, bool, bool, f64); 6] = [
    ("English on English", 0, false, true, 0.975),
    ("Vietnamese on Vietnamese", 1, false, true, 0.945),
    ("Vietnamese typed without accents", 1, false, false, 0.91),
    ("Vietnamese on English", 0, true, true, 0.83),
    ("English on Vietnamese", 1, true, true, 0.88),
    ("Both in one base, asked in the other", 2, true, true, 0.64),
];

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let spinner = preparing("Embedding the paragraphs");
    let languages = [read(&options.data.join("en.jsonl"))?, read(&options.data.join("vi.jsonl"))?];
    let count = languages[ENGLISH].len();
    ensure!(count == languages[VIETNAMESE].len(), "the two files differ in length");
    let (model, store) =
        (fetch_model(bench)?, Store::create(bench, &options.binary, Database::Sqlite)?);
    let admin = store.create_org("bench")?;
    let base = |(id, _): &Base| json!({"kind": "resource", "id": id, "type": "knowledge_base", "name": id, "owner": admin.id});
    store.import_records("bench", BASES.iter().map(base))?;
    bench.runtime.block_on(async {
        let (server, caller) = (store.serve_with(&[flag(&model)]).await?, admin.caller());
        for ((base, language), at) in BASES.into_iter().cartesian_product(0..count) {
            let path = format!("/v1/knowledge/{base}/documents?name={at}.txt");
            let text = languages[language(at)][at].text.clone();
            succeed(server.request(caller, Method::POST, &path).body(text)).await?;
        }
        for (base, _) in BASES {
            while server.get(caller, &format!("/v1/knowledge/{base}/status")).await?["pending"] != 0
            {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
        drop(spinner);

        let columns = ["Questions", "Words alone", "Tuned half", "Held-out half", "All", "Target"];
        bench.report.table("nDCG@10", &columns);
        for (name, base, is_crossed, has_accents, target) in CASES {
            let (base, language) = BASES[base];
            let (mut by_words, mut halves) = (Vec::new(), [Vec::new(), Vec::new()]);
            for at in 0..count {
                for question in &languages[language(at) ^ usize::from(is_crossed)][at].questions {
                    let query = if has_accents { question.clone() } else { plain(question) };
                    for (mode, gains) in
                        [("words", &mut by_words), ("both", &mut halves[at / ARTICLE % 2])]
                    {
                        let search =
                            json!({"query": query, "knowledge_bases": [base], "mode": mode});
                        let found = server.post(caller, "/v1/search", &search).await?;
                        let mut hits = found["items"].as_array().context("no items")?.iter();
                        let rank =
                            hits.position(|hit| hit["document"]["name"] == format!("{at}.txt"));
                        gains.push(rank.map_or(0.0, |rank| (rank as f64 + 2.0).log2().recip()));
                    }
                }
            }
            let means = [&by_words, &halves[0], &halves[1], &halves.concat()].map(|it| mean(it));
            let verdict = if means[3] >= target { "met" } else { "**missed**" };
            let cells = means.map(|mean| format!("{mean:.3}"));
            bench.report.side_by_side(name, cells, &format!("{target}, {verdict}"));
        }
        Ok(())
    })
}

fn read(file: &Path) -> Result<Vec<Paragraph>> {
    let text = fs::read_to_string(file).with_context(|| format!("reading {}", file.display()))?;
    Ok(text.lines().map(serde_json::from_str).try_collect()?)
}

fn plain(text: &str) -> String {
    let text = text.replace('đ', "d").replace('Đ', "D");
    text.nfd().filter(|&character| !is_combining_mark(character)).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
