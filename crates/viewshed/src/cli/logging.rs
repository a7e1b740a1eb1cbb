use std::io::IsTerminal;

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

#[derive(clap::Args)]
#[group(id = "logging")]
#[command(next_help_heading = "Logs")]
pub struct Args {
    /// error, warn, info, or debug for a line per request
    #[arg(
        long,
        global = true,
        env = "VIEWSHED_LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "info"
    )]
    log_level: LevelFilter,
    /// How each line is written, on standard error
    #[arg(
        long,
        global = true,
        env = "VIEWSHED_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub fn install(&self) {
        let lines = fmt::layer().with_writer(std::io::stderr);
        let lines = match self.log_format {
            Format::Text => {
                lines.with_ansi(std::io::stderr().is_terminal()).with_target(false).boxed()
            }
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        // Only Viewshed's own crates: libraries log URLs, statements and bodies.
        let own = Targets::new().with_target("viewshed", self.log_level);
        tracing_subscriber::registry().with(lines).with(own).init();
    }
}
