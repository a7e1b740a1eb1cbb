#[derive(clap::Subcommand)]
pub enum Command {}

#[derive(clap::Args)]
pub struct ServeArgs {}

impl ServeArgs {
    pub fn settings(self) -> viewshed_service::knowledge::Settings {
        Default::default()
    }
}

pub async fn run(command: Command, _store: &super::StoreArgs) -> anyhow::Result<()> {
    match command {}
}
