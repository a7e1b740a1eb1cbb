//! Fetches the pinned model into the Hugging Face cache, as `serve` does, and prints its folder.

use std::process::ExitCode;

use viewshed_egress::Egress;
use viewshed_embed::{Hub, Progress};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match fetch().await {
        Ok(folder) => println!("{}", folder.display()),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

async fn fetch() -> Result<std::path::PathBuf, Box<dyn std::error::Error>> {
    Ok(Hub::from_env().fetch(&Egress::new(Vec::new(), None)?, &Progress::default()).await?)
}
