//! Prints the passages of each file: `cargo run -p viewshed-extract --example passages FILE...`

use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> io::Result<ExitCode> {
    let (mut out, mut code) = (io::BufWriter::new(io::stdout().lock()), ExitCode::SUCCESS);
    for path in std::env::args().skip(1) {
        match viewshed_extract::extract(&path, std::fs::read(&path)?) {
            Ok(reading) => {
                for passage in reading.passages {
                    let location = passage.location.unwrap_or_default();
                    writeln!(out, "--- {location} [{}]\n{}", passage.context, passage.text)?;
                }
                if !reading.unread_pages.is_empty() {
                    writeln!(out, "--- unread pages: {:?}", reading.unread_pages)?;
                }
            }
            Err(refusal) => {
                eprintln!("{path}: {}: {refusal}", refusal.code());
                code = ExitCode::FAILURE;
            }
        }
    }
    out.flush()?;
    Ok(code)
}
