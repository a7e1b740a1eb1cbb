#[derive(clap::Args)]
pub struct BackupArgs {}

#[derive(clap::Args)]
pub struct RestoreArgs {}

pub async fn backup(_args: BackupArgs, _store: &super::StoreArgs) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}

pub async fn restore(_args: RestoreArgs, _store: &super::StoreArgs) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
