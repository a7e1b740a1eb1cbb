//! Results, printed as Markdown tables as they come.

use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The bound that a ratio should keep.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    /// At least this many times a peer's speed.
    Speedup(f64),
    /// At least this share of another throughput.
    Share(f64),
    /// At most this many times another cost.
    Cost(f64),
}

impl Target {
    pub fn is_met_by(self, ratio: f64) -> bool {
        match self {
            Self::Speedup(least) | Self::Share(least) => ratio >= least,
            Self::Cost(most) => ratio <= most,
        }
    }

    fn verdict(self, ratio: f64) -> &'static str {
        if self.is_met_by(ratio) { "met" } else { "**missed**" }
    }

    pub fn judge(self, ratio: f64) -> String {
        format!("{self}, {}", self.verdict(ratio))
    }

    pub fn show(self, ratio: f64) -> String {
        match self {
            Self::Share(_) => format!("{:.0}%", ratio * 100.0),
            Self::Speedup(_) | Self::Cost(_) => format!("{}×", rounded(ratio)),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Speedup(least) => write!(f, "≥ {least}×"),
            Self::Share(least) => write!(f, "≥ {}", self.show(least)),
            Self::Cost(most) => write!(f, "≤ {most}×"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ratio {
    pub measure: String,
    pub value: f64,
    pub target: Target,
}

pub struct Report {
    record: Option<File>,
}

impl Report {
    pub fn new(record: Option<&Path>) -> Result<Self> {
        let open = |path| File::options().create(true).append(true).open(path);
        Ok(Self { record: record.map(open).transpose()? })
    }

    pub fn table(&self, title: &str, columns: &[&str]) {
        println!("\n### {title}\n");
        self.row(columns);
        println!("|{}", "---|".repeat(columns.len()));
    }

    pub fn row(&self, cells: &[&str]) {
        println!("| {} |", cells.join(" | "));
    }

    /// A row with a cell for each build.
    pub fn side_by_side(&self, first: &str, cells: impl IntoIterator<Item = String>, last: &str) {
        self.row(&[first, &cells.into_iter().join(" | "), last]);
    }

    /// Starts a table of [`Report::ratio`] rows, whose two figures have these headings.
    pub fn ratio_table(&self, title: &str, [first, second]: [&str; 2]) {
        self.table(title, &["Measure", first, second, "Ratio", "Target"]);
    }

    pub fn ratio(
        &self,
        measure: &str,
        [first, second]: [String; 2],
        value: f64,
        target: Target,
    ) -> Result<()> {
        self.row(&[measure, &first, &second, &target.show(value), &target.judge(value)]);
        self.keep(measure, value, target)
    }

    /// A row with each build's figure and the share of the `budget` that it takes. The last
    /// build's is judged, and recorded under the `subject`.
    pub fn budgeted(
        &self,
        [subject, measure]: [&str; 2],
        builds: impl IntoIterator<Item = (String, f64)>,
        budget: &str,
    ) -> Result<()> {
        let (cells, shares): (Vec<_>, Vec<_>) = builds.into_iter().unzip();
        let (share, target) = (*shares.last().context("no build was measured")?, Target::Cost(1.0));
        self.side_by_side(measure, cells, &format!("≤ {budget}, {}", target.verdict(share)));
        self.keep(&format!("{subject}. {measure}, against its budget"), share, target)
    }

    pub fn keep(&self, measure: &str, value: f64, target: Target) -> Result<()> {
        if let Some(mut file) = self.record.as_ref() {
            let ratio = Ratio { measure: measure.into(), value, target };
            writeln!(file, "{}", serde_json::to_string(&ratio)?)?;
        }
        Ok(())
    }

    /// A row that compares two times in the way that `target` is stated.
    pub fn times(&self, measure: &str, times: [Duration; 2], target: Target) -> Result<()> {
        let cost = times[0].div_duration_f64(times[1]);
        let value = if matches!(target, Target::Cost(_)) { cost } else { cost.recip() };
        self.ratio(measure, times.map(time), value, target)
    }
}

pub fn read(recorded: &Path) -> Result<Vec<Ratio>> {
    fs::read_to_string(recorded)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// Shows on standard error what is being prepared, until it is dropped.
pub fn preparing(what: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(250));
    spinner.with_message(what)
}

pub fn time(span: Duration) -> String {
    match span.as_secs_f64() {
        seconds if seconds < 1e-3 => format!("{} µs", rounded(seconds * 1e6)),
        seconds if seconds < 1.0 => format!("{} ms", rounded(seconds * 1e3)),
        seconds => format!("{} s", rounded(seconds)),
    }
}

/// Two significant digits or so, and every whole one.
pub fn rounded(number: f64) -> String {
    let decimals = usize::from(number < 20.0) + usize::from(number < 2.0);
    format!("{number:.decimals$}")
}
