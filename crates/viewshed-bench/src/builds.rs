//! The binaries that a run measures side by side.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::{Itertools, chain};

use crate::report::Report;

pub const RELEASE_BUILD: &str = "target/release/viewshed";

#[derive(clap::Args)]
pub struct Builds {
    /// Release builds of `viewshed`. They take turns, and each gets a column. The last is judged.
    #[arg(value_name = "BINARY", default_value = RELEASE_BUILD)]
    binaries: Vec<PathBuf>,
}

impl Builds {
    pub fn each<'a, T>(&'a self, work: impl FnMut(&'a Path) -> Result<T>) -> Result<Vec<T>> {
        self.binaries.iter().map(PathBuf::as_path).map(work).collect()
    }

    /// Only the one that is judged.
    pub fn last(&self) -> Self {
        Self { binaries: self.binaries.last().cloned().into_iter().collect() }
    }

    /// The builds' numbers, turn by turn. Each round reverses the order of the last, so that
    /// neither going first nor a drift in the machine's pace favours one.
    pub fn turns(&self, rounds: u32) -> impl Iterator<Item = usize> + use<> {
        let count = self.binaries.len();
        (0..rounds).flat_map(move |round| {
            (0..count).map(move |turn| if round % 2 == 0 { turn } else { count - 1 - turn })
        })
    }

    /// Starts a table of [`Report::side_by_side`] rows.
    pub fn table(&self, report: &Report, title: &str, [first, last]: [&str; 2]) {
        let by_name = self.binaries.iter().map(|binary| binary.file_name()).all_unique();
        let name = |binary: &PathBuf| {
            let name = binary.file_name().filter(|_| by_name).unwrap_or(binary.as_os_str());
            format!("`{}`", name.display())
        };
        let names = self.binaries.iter().map(name).collect_vec();
        report
            .table(title, &chain!([first], names.iter().map(String::as_str), [last]).collect_vec());
    }
}
