//! The time and memory that reading a document takes.

mod files;
mod readers;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::prelude::*;

use self::files::{FORMATS, LAST_WORD};
use crate::Bench;
use crate::builds::Builds;
use crate::race::median_time;
use crate::report::{preparing, rounded, time};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    /// Reads the files in and under this folder, instead of generated ones.
    #[arg(long)]
    folder: Option<PathBuf>,
    /// The usual size of a generated document. A sheet has 100 rows for each page.
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    pages: u32,
    /// A Python that has markitdown. If it is not there, markitdown is left out.
    #[arg(long, default_value = "target/bench/venv/bin/python")]
    python: PathBuf,
    /// Gives markitdown the tenfold files too, which takes it ten times as long.
    #[arg(long)]
    markitdown_large: bool,
    /// How often a build reads each file, after a warm-up. The median counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Clone, Copy)]
struct Cost {
    cpu: Duration,
    peak_mib: f64,
    is_whole: bool,
}

/// One file. None stands for a reader that did not read it.
struct Measured {
    builds: Vec<Option<Cost>>,
    markitdown: Option<Duration>,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    if !options.python.exists() {
        eprintln!("markitdown is left out, as there is no {}", options.python.display());
    }
    match &options.folder {
        Some(folder) => real(bench, options, folder),
        None => generated(bench, options),
    }
}

fn generated(bench: &Bench, options: &Options) -> Result<()> {
    let (folder, rng) = (tempfile::tempdir()?, &mut StdRng::seed_from_u64(bench.seed));
    let title = "Reading generated files: CPU time, peak memory, and share of markitdown's time";
    options.builds.table(&bench.report, title, ["File", "markitdown"]);
    for format in FORMATS {
        let mut sized = |times: usize, with_markitdown: bool| -> Result<Measured> {
            let size = options.pages as usize * format.units_a_page * times;
            let file = folder.path().join(format!("{size}.{}", format.extension));
            let bytes = (format.write)(size, rng)?;
            fs::write(&file, &bytes)?;
            let measured = measure(options, &[file], with_markitdown, Some(LAST_WORD))?.remove(0);
            let mib = rounded(bytes.len() as f64 / f64::from(1 << 20));
            let name = format!("`{}`, {size} {}, {mib} MiB", format.extension, format.unit);
            print(bench, &name, &[&measured]);
            Ok(measured)
        };
        let (usual, large) = (sized(1, true)?, sized(10, options.markitdown_large)?);
        let growth = usual.builds.iter().zip(&large.builds).map(|pair| match pair {
            (Some(usual), Some(large)) if usual.is_whole && large.is_whole => {
                let cpu = rounded(large.cpu.div_duration_f64(usual.cpu));
                format!("{cpu}×, {}×", rounded(large.peak_mib / usual.peak_mib))
            }
            _ => String::new(),
        });
        bench.report.side_by_side("… growth in time and memory", growth, "");
    }
    Ok(())
}

fn real(bench: &Bench, options: &Options, folder: &Path) -> Result<()> {
    let files = files_under(folder)?;
    ensure!(!files.is_empty(), "{} holds no files", folder.display());
    let measured = measure(options, &files, true, None)?;
    let title = "Reading a folder: CPU time, peak memory, and share of markitdown's time";
    options.builds.table(&bench.report, title, ["Files", "markitdown"]);
    let kinds = files.iter().map(|file| extension(file)).zip(&measured).into_group_map();
    for (kind, measured) in kinds.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)) {
        print(bench, &format!("{} `{kind}`", measured.len()), &measured);
    }
    print(bench, &format!("All {}", files.len()), &measured.iter().collect_vec());
    Ok(())
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?);
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(files)
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A reading is whole if the `last_word`, where that is known, is in its passages.
fn measure(
    options: &Options,
    files: &[PathBuf],
    with_markitdown: bool,
    last_word: Option<&str>,
) -> Result<Vec<Measured>> {
    let _spinner = preparing("Reading");
    let markitdown = if with_markitdown && options.python.exists() {
        readers::markitdown_cpu(&options.python, files)?
    } else {
        vec![None; files.len()]
    };
    let measure = |(file, markitdown): (&PathBuf, _)| {
        let peaks = options.builds.each(|binary| {
            let Some((passages, peak_mib)) = readers::extract(binary, file)? else {
                return Ok(None);
            };
            let is_whole = last_word.is_none_or(|word| passages.contains(word));
            Ok(Some((binary, peak_mib, is_whole)))
        })?;
        let mut times = vec![Vec::new(); peaks.len()];
        for build in options.builds.turns(options.rounds) {
            if let Some((binary, ..)) = peaks[build] {
                times[build].push(readers::extraction_cpu(binary, file)?);
            }
        }
        let builds = peaks.into_iter().zip(times).map(|(peak, times)| {
            peak.map(|(_, peak_mib, is_whole)| Cost {
                cpu: median_time(&times),
                peak_mib,
                is_whole,
            })
        });
        Ok(Measured { builds: builds.collect(), markitdown })
    };
    files.iter().zip(markitdown).map(measure).collect()
}

/// Times add up and the highest peak counts. A share covers only the files that both read.
fn print(bench: &Bench, name: &str, files: &[&Measured]) {
    let of_all = |read: usize| match files.len() - read {
        0 => String::new(),
        unread => format!(" ({unread} not read)"),
    };
    let cell = |build: usize| {
        let read = files.iter().filter_map(|it| Some((it.builds[build]?, it.markitdown)));
        let read = read.collect_vec();
        let Some(peak) = read.iter().map(|(cost, _)| cost.peak_mib).reduce(f64::max) else {
            return "not read".into();
        };
        let both = read.iter().filter_map(|(cost, theirs)| Some((cost.cpu, (*theirs)?)));
        let both = both.reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1));
        let share = both.map(|(ours, theirs)| ours.div_duration_f64(theirs) * 100.0);
        let share = share.map(|share| format!(", {}%", rounded(share))).unwrap_or_default();
        let cpu = time(read.iter().map(|(cost, _)| cost.cpu).sum());
        let loss = if read.iter().all(|(cost, _)| cost.is_whole) { "" } else { ", **end lost**" };
        format!("{cpu}, {peak:.0} MiB{share}{loss}{}", of_all(read.len()))
    };
    let theirs = files.iter().filter_map(|file| file.markitdown).collect_vec();
    let theirs = match theirs.len() {
        0 => String::new(),
        read => time(theirs.iter().sum()) + &of_all(read),
    };
    bench.report.side_by_side(name, (0..files[0].builds.len()).map(cell), &theirs);
}
