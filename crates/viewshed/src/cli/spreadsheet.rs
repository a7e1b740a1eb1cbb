pub fn is_one(_path: &std::path::Path, _bytes: &[u8]) -> bool {
    false
}

pub async fn import(
    _operator: &viewshed_service::Operator,
    _bytes: &[u8],
    _dry_run: bool,
    _progress: viewshed_service::Progress<'_>,
) -> anyhow::Result<serde_json::Value> {
    anyhow::bail!("not built yet")
}
