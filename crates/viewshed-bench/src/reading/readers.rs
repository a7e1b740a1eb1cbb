//! What it costs the binary's extraction child, and markitdown, to read a file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::UsageWho;

use super::extension;
use crate::usage::cpu_of;

/// A child's own count of its peak starts at its parent's, so a small parent must ask for it.
const GNU_TIME: &str = "/usr/bin/time";

/// The child's output and its peak memory in MiB, or None if it refused the file or crashed.
pub fn extract(binary: &Path, file: &Path) -> Result<Option<(String, f64)>> {
    let mut time = Command::new(GNU_TIME);
    let output = as_child(time.arg("--format=%M").arg(binary), file)?.output();
    let output = output.with_context(|| format!("running {GNU_TIME}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(!matches!(output.status.code(), Some(126 | 127)), "{errors}");
    let kib: f64 = errors.lines().last().unwrap_or_default().parse()?;
    let was_read = output.status.success() && !output.stdout.starts_with(br#"{"Err""#);
    Ok(was_read.then(|| (String::from_utf8_lossy(&output.stdout).into(), kib / 1024.0)))
}

/// The whole process's user and system time, its start included.
pub fn extraction_cpu(binary: &Path, file: &Path) -> Result<Duration> {
    let before = cpu_of(UsageWho::RUSAGE_CHILDREN)?;
    let mut child = Command::new(binary);
    let status =
        as_child(&mut child, file)?.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.success(), "{} was read only once: {status}", file.display());
    Ok(cpu_of(UsageWho::RUSAGE_CHILDREN)? - before)
}

fn as_child<'a>(command: &'a mut Command, file: &Path) -> Result<&'a mut Command> {
    let name = format!("file.{}", extension(file));
    Ok(command.args(["extract", &name]).env_clear().stdin(File::open(file)?))
}

/// None for a file that it cannot read.
pub fn markitdown_cpu(python: &Path, files: &[PathBuf]) -> Result<Vec<Option<Duration>>> {
    let mut command = Command::new(python);
    let output =
        command.args(["-I", "-c", include_str!("time_markitdown.py")]).args(files).output()?;
    ensure!(output.status.success(), "markitdown: {}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout)?;
    let seconds: Vec<Option<f64>> =
        serde_json::from_str(printed.lines().last().unwrap_or_default())?;
    Ok(seconds.into_iter().map(|seconds| seconds.map(Duration::from_secs_f64)).collect())
}
