//! Seeded workloads, and Viewshed measured beside its peers. `scripts/bench` runs everything, and
//! `docs/performance.md` gives the method.

#![cfg_attr(
    not(feature = "peers"),
    allow(dead_code, unused_imports, reason = "some helpers serve only the peers")
)]

mod builds;
mod chart;
mod database;
mod embedding;
#[cfg(feature = "peers")]
mod in_process;
mod race;
mod reading;
mod report;
#[cfg(feature = "peers")]
mod search;
mod served;
mod usage;
mod workload;

use std::io::{BufWriter, stdout};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use crate::report::Report;
use crate::workload::{Preset, Workload};

// The server's allocator, for every engine alike.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Workloads and side-by-side benchmarks for Viewshed.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The same seed gives the same workloads and the same questions.
    #[arg(long, global = true, default_value_t = 1)]
    seed: u64,
    /// A PostgreSQL server on which scratch databases may be made. Without one, whatever needs
    /// PostgreSQL is left out.
    #[arg(long, global = true)]
    database_url: Option<String>,
    /// Appends each ratio to this file, for `chart`.
    #[arg(long, global = true)]
    record: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Prints a workload as an import file.
    Generate { workload: Preset },
    /// Measures checks and lists in this process, beside Cedar and PostgreSQL.
    #[cfg(feature = "peers")]
    InProcess(in_process::Options),
    /// Measures passage search beside plain tantivy and PostgreSQL.
    #[cfg(feature = "peers")]
    Search(search::Options),
    /// Measures the `viewshed` binary over HTTP. Needs Linux and wrk.
    Served(served::Options),
    /// Measures many streamed answers at once, and denies meanwhile. Needs Linux.
    Chat(served::chat::Options),
    /// Counts the round trips in sequence to a distant PostgreSQL.
    RoundTrips(served::round_trips::Options),
    /// Measures pages of long lists, deleting a much-read base, and a large upload.
    Pages(served::pages::Options),
    /// Times every request through every interface, at sizes ten times apart. Needs Linux.
    Requests(served::requests::Options),
    /// Measures whole jobs, such as import, backup and sync, at ten times the work. Needs Linux.
    Jobs(served::jobs::Options),
    /// Measures reads with end dates, and during a large standing deny. Needs Linux and wrk.
    Access(served::access::Options),
    /// Measures audiences on a past date, and opens meanwhile.
    Past(served::past::Options),
    /// Measures a month's usage over a large ledger.
    Usage(served::ledger::Options),
    /// Compares builds at start-up, opens and lists. Needs Linux and wrk.
    Compare(served::compare::Options),
    /// Measures the reading of documents, beside markitdown. Needs GNU time.
    Reading(reading::Options),
    /// Measures embedding on one thread, beside sentence-transformers. Needs Linux.
    Embedding(embedding::Options),
    /// Measures whole searches by meaning, opens during embedding, and memory. Needs Linux and wrk.
    Meaning(served::meaning::Options),
    /// Measures how well searches find answers, within and across English and Vietnamese.
    Quality(served::meaning::quality::Options),
    /// Prints the ratios that `--record` kept as an SVG chart.
    Chart { recorded: PathBuf },
}

/// What every suite works with.
struct Bench {
    seed: u64,
    database_url: Option<String>,
    report: Report,
    runtime: tokio::runtime::Runtime,
}

fn main() -> Result<()> {
    let Cli { command, seed, database_url, record } = Cli::parse();
    #[expect(deprecated, reason = "reqwest wants a provider, though nothing here uses TLS")]
    let provider = rustls::crypto::ring::default_provider();
    provider.install_default().map_err(|_| anyhow!("TLS was set up twice"))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let bench = Bench { seed, database_url, report: Report::new(record.as_deref())?, runtime };
    match command {
        Command::Generate { workload } => Workload::generate(workload.shape(), seed)?
            .write_import(BufWriter::new(stdout().lock())),
        #[cfg(feature = "peers")]
        Command::InProcess(options) => in_process::run(&bench, &options),
        #[cfg(feature = "peers")]
        Command::Search(options) => search::run(&bench, &options),
        Command::Served(options) => served::run(&bench, &options),
        Command::Chat(options) => served::chat::run(&bench, &options),
        Command::RoundTrips(options) => served::round_trips::run(&bench, &options),
        Command::Pages(options) => served::pages::run(&bench, &options),
        Command::Requests(options) => served::requests::run(&bench, &options),
        Command::Jobs(options) => served::jobs::run(&bench, &options),
        Command::Access(options) => served::access::run(&bench, &options),
        Command::Past(options) => served::past::run(&bench, &options),
        Command::Usage(options) => served::ledger::run(&bench, &options),
        Command::Compare(options) => served::compare::run(&bench, &options),
        Command::Reading(options) => reading::run(&bench, &options),
        Command::Embedding(options) => embedding::run(&bench, &options),
        Command::Meaning(options) => served::meaning::run(&bench, &options),
        Command::Quality(options) => served::meaning::quality::run(&bench, &options),
        Command::Chart { recorded } => chart::draw(&report::read(&recorded)?, stdout().lock()),
    }
}
