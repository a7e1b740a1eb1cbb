#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _store: &super::StoreArgs) -> anyhow::Result<()> {
    match command {}
}
