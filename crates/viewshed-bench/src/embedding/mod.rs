//! Embedding on one thread, beside sentence-transformers with the same model.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use nix::sys::resource::UsageWho;
use rand::prelude::*;
use viewshed_egress::Egress;
use viewshed_embed::{Hub, MODEL_NAME, MODEL_REVISION, Model, Progress};

use crate::Bench;
use crate::race::median_time;
use crate::report::{Target, preparing, time};
use crate::usage::{Process, cpu_of};

const WORDS: &str = "a after annual approve before budget claim contract customer days employee \
    expenses for from holiday hotel in invoice is laptop leave manager may month must notice of \
    office on pay policy receipt remote report request salary security team the to travel week with";
/// The peer's number types. By default it takes the model's own, which only some processors have.
const PEERS: [(&str, &str); 2] = [("default", "as it loads (BF16)"), ("float32", "in F32")];
const WARM_UP: usize = 2;

#[derive(clap::Args)]
pub struct Options {
    /// A Python that has sentence-transformers.
    #[arg(long, default_value = "target/bench/venv/bin/python")]
    python: PathBuf,
    /// How many texts of each length are timed, after a warm-up. The median counts.
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    texts: u16,
}

pub fn fetch_model(bench: &Bench) -> Result<PathBuf> {
    let (hub, egress) = (Hub::from_env(), Egress::new(Vec::new(), None)?);
    Ok(bench.runtime.block_on(hub.fetch(&egress, &Progress::default()))?)
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let spinner = preparing("Loading the model");
    let folder = fetch_model(bench)?;
    let before = Process::this().resident_mib()?;
    let (model, loading) = timed(|| Model::load(&folder))?;
    drop(spinner);

    let rng = &mut StdRng::seed_from_u64(bench.seed);
    for (dtype, title) in PEERS {
        let mut peer = Peer::start(&options.python, dtype)?;
        let title = format!("Embedding on one thread, beside sentence-transformers {title}");
        bench.report.ratio_table(&title, ["Viewshed", "sentence-transformers"]);
        for (what, tokens, target) in [("query", 12, 1.0), ("passage", 250, 2.0)] {
            let mut times = [Vec::new(), Vec::new()];
            for _ in 0..WARM_UP + usize::from(options.texts) {
                let text = text(&model, tokens, rng);
                let (ours, our_time) = timed(|| model.embed(&text))?;
                let (theirs, their_time) = peer.embed(&text)?;
                let cosine: f32 = ours.iter().zip(&theirs).map(|(x, y)| x * y).sum();
                ensure!(cosine > 0.99, "the vectors differ, with a cosine of {cosine}: {text}");
                times[0].push(our_time);
                times[1].push(their_time);
            }
            let measure = format!("Embedding a {tokens}-token {what}, {dtype} peer");
            let times = times.map(|times| median_time(&times[WARM_UP..]));
            bench.report.times(&measure, times, Target::Speedup(target))?;
        }
        let peaks = [Process::this().peak_mib()?, Process(peer.child.id()).peak_mib()?];
        let [ours, theirs] = peaks.map(|mib| format!("{mib:.0} MiB"));
        bench.report.row(&["The whole process's peak memory", &ours, &theirs, "", ""]);
        peer.child.wait()?;
    }

    bench.report.table("The model", &["Measure", "Viewshed", "Target"]);
    let peak = Process::this().peak_mib()? - before;
    let memory = [(format!("{peak:.0} MiB"), peak / 350.0)];
    bench.report.budgeted(["Embedding", "Peak memory"], memory, "350 MiB")?;
    bench.report.row(&["Loading", &time(loading), ""]);
    Ok(())
}

fn text(model: &Model, tokens: usize, rng: &mut StdRng) -> String {
    let (words, mut text) = (WORDS.split(' ').collect_vec(), String::from("Our"));
    while model.tokens(&text).len() < tokens {
        text.extend([" ", words[rng.random_range(0..words.len())]]);
    }
    text
}

fn timed<T>(work: impl FnOnce() -> Result<T, viewshed_embed::Error>) -> Result<(T, Duration)> {
    let before = cpu_of(UsageWho::RUSAGE_SELF)?;
    Ok((work()?, cpu_of(UsageWho::RUSAGE_SELF)? - before))
}

/// It ends when its input is closed.
struct Peer {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    fn start(python: &Path, dtype: &str) -> Result<Self> {
        let mut child = Command::new(python)
            .args(["-I", "-c", include_str!("time_sentence_transformers.py")])
            .args([MODEL_NAME, MODEL_REVISION, dtype])
            .envs([("TOKENIZERS_PARALLELISM", "false"), ("HF_HUB_DISABLE_PROGRESS_BARS", "1")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("running {}", python.display()))?;
        let answers = BufReader::new(child.stdout.take().context("no output")?).lines();
        Ok(Self { child, answers })
    }

    fn embed(&mut self, text: &str) -> Result<(Vec<f32>, Duration)> {
        writeln!(self.child.stdin.as_ref().context("no input")?, "{}", serde_json::json!(text))?;
        let answer = self.answers.next().context("sentence-transformers stopped")??;
        let (seconds, vector) = serde_json::from_str(&answer)?;
        Ok((vector, Duration::from_secs_f64(seconds)))
    }
}
