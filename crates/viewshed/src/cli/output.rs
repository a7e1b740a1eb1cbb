use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// Prints a command's result as JSON: on one line, or laid out for a terminal.
pub fn print(result: &impl Serialize) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    let json = if out.is_terminal() {
        serde_json::to_string_pretty(result)
    } else {
        serde_json::to_string(result)
    };
    Ok(writeln!(out, "{}", json?)?)
}

/// A progress bar on standard error, if that is a terminal. It goes when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(first_stage: &'static str) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {msg:22} {wide_bar} {percent:>3}% {elapsed}");
        let bar =
            ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(Duration::from_millis(120));
        Self(bar.with_message(first_stage))
    }

    /// For a use case's `Progress` parameter.
    pub fn progress(&self) -> impl Fn(&'static str, usize, usize) + Sync {
        |stage, done, total| {
            self.0.set_message(stage);
            self.0.set_length(total as u64);
            self.0.set_position(done as u64);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
