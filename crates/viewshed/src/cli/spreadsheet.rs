use std::path::Path;

use viewshed_service::provisioning::spreadsheet;
use viewshed_service::{Operator, Progress};

/// By its extension; or, for standard input and the like, by an email column where no JSON begins.
pub fn is_one(path: &Path, bytes: &[u8]) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        // A workbook is refused there, with the way to save it.
        Some("csv" | "tsv" | "xlsx" | "xls" | "ods") => true,
        Some("jsonl" | "ndjson" | "json") => false,
        _ => {
            let start = bytes.iter().take(4_096).filter(|byte| byte.is_ascii_graphic());
            let start: String = start.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
            !start.starts_with(['{', '[']) && start.contains("mail")
        }
    }
}

pub async fn import(
    operator: &Operator,
    bytes: &[u8],
    dry_run: bool,
    progress: Progress<'_>,
) -> anyhow::Result<serde_json::Value> {
    let report = spreadsheet::import_by_command(operator, bytes, dry_run, progress).await?;
    Ok(serde_json::to_value(report)?)
}
