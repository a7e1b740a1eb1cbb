#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _store: &super::StoreArgs) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
