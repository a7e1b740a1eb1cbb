//! A top ten among the knowledge bases that someone can see.

mod corpus;
mod peers;

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::prelude::*;
use tempfile::tempdir;
use viewshed_search::{Passage, PassageIndex, Query};

use self::corpus::{Corpus, TOP};
use self::peers::{Postgres, Tantivy};
use crate::Bench;
use crate::database::Scratch;
use crate::race::{race, timed};
use crate::report::{Target, preparing};

const PERCENTS_SEEN: [usize; 3] = [1, 10, 100];
const QUERIES: usize = 1_100;
/// PostgreSQL ranks every match, which takes up to a second a query.
const POSTGRES_QUERIES: usize = 33;
const CHECKED: usize = 5;

#[derive(clap::Args)]
pub struct Options {
    /// A hundred make a knowledge base.
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(10_000..))]
    passages: u32,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let (report, passages) = (&bench.report, options.passages as usize);
    let rng = &mut StdRng::seed_from_u64(bench.seed);
    let (tenth, corpus) = (Corpus::generate(passages / 10, rng)?, Corpus::generate(passages, rng)?);
    let [tenth_files, files, plain_files] = [tempdir()?, tempdir()?, tempdir()?];

    let ((), tenth_took) = timed(|| load(&tenth, tenth_files.path()))?;
    let ((), took) = timed(|| load(&corpus, files.path()))?;
    let index = PassageIndex::open(files.path())?;
    let plain = Tantivy::load(&corpus, plain_files.path())?;
    let mut postgres = Scratch::create(bench)?.map(|it| Postgres::load(it, &corpus)).transpose()?;

    report.ratio_table(&format!("Search, {passages} passages"), ["Viewshed", "Against"]);
    report.times("Loading, against a tenth as many", [took, tenth_took], Target::Cost(12.0))?;
    for percent in PERCENTS_SEEN {
        let all = corpus.bases.len();
        let bases = rand::seq::index::sample(rng, all, all * percent / 100);
        let bases = bases.into_iter().sorted().collect_vec();
        let best_scores = |query: &str| -> Result<Vec<f32>> {
            let scope = index.scope(bases.iter().map(|&base| &corpus.bases[base]));
            Ok(scope.search(&Query::new(query, TOP))?.iter().map(|hit| hit.score).collect())
        };
        let mut queries = |count| {
            let words = (0..count).map(|_| corpus.query(rng));
            words.map(|words| (corpus.text(&words), words)).collect_vec()
        };

        for (text, words) in queries(CHECKED) {
            let expected = corpus.best_scores(&words, &bases);
            check_scores("Viewshed", &best_scores(&text)?, &expected)?;
            if percent == 100 {
                check_scores("tantivy", &plain.best_scores(&text)?, &expected)?;
            }
        }
        // Without the filter tantivy answers another question, so there is nothing to compare.
        let [ours, theirs] = race(
            &queries(QUERIES),
            [&mut |(text, _)| best_scores(text).map(drop), &mut |(text, _)| {
                plain.best_scores(text).map(drop)
            }],
        )?;
        let measure = format!("Searching {percent}% of bases, beside unfiltered tantivy");
        report.times(&measure, [ours.median(), theirs.median()], Target::Cost(3.0))?;

        let Some(postgres) = &mut postgres else { continue };
        let numbers = bases.iter().map(|&base| base as i64).collect_vec();
        let [ours, theirs] = race(
            &queries(POSTGRES_QUERIES),
            [&mut |(text, _)| Ok(best_scores(text)?.len()), &mut |(text, _)| {
                postgres.hits(text, &numbers)
            }],
        )?;
        let measure = format!("Searching {percent}% of bases, beside PostgreSQL");
        report.times(&measure, [ours.median(), theirs.median()], Target::Speedup(1.0))?;
    }
    Ok(())
}

fn load(corpus: &Corpus, directory: &Path) -> Result<()> {
    let _spinner = preparing("Loading the passage index");
    let index = PassageIndex::open(directory)?;
    let mut batch = index.batch();
    for (number, words) in corpus.passages.iter().enumerate() {
        let (base, text) = (&corpus.bases[corpus.base_of(number)], corpus.text(words));
        let document = Corpus::document_of(number).to_string();
        batch.add(&Passage::new(number as u64, base, &document, &text))?;
    }
    batch.commit("loaded")?;
    Ok(index.close()?)
}

fn check_scores(engine: &str, found: &[f32], expected: &[f32]) -> Result<()> {
    let close = |(a, b): (&f32, &f32)| (a - b).abs() <= b * 1e-3;
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(close);
    ensure!(agree, "{engine} scores {found:?}, brute force {expected:?}");
    Ok(())
}
