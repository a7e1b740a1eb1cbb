use std::path::Path;

use viewshed_identity::provisioning::spreadsheet;
use viewshed_identity::provisioning::spreadsheet::SpreadsheetOptions;
use viewshed_kernel::{Operator, Progress, zipped};

/// By its extension; or, for standard input and the like, by an email column where no JSON begins.
pub fn is_one(path: &Path, bytes: &[u8]) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        // The last two are refused there, with the way to save them.
        Some("csv" | "tsv" | "xlsx" | "xlsm" | "xls" | "ods") => true,
        Some("jsonl" | "ndjson" | "json") => false,
        _ if zipped::is_one(bytes) => true,
        _ => {
            let start = bytes.iter().filter(|byte| byte.is_ascii_graphic());
            let start: String = start.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
            !start.starts_with(['{', '['])
                && ["mail", "principal", "username"].iter().any(|word| start.contains(word))
        }
    }
}

pub async fn import(
    operator: &Operator,
    bytes: &[u8],
    options: SpreadsheetOptions,
    progress: Progress<'_>,
) -> anyhow::Result<serde_json::Value> {
    let report = spreadsheet::import_by_command(operator, bytes, options, progress).await?;
    Ok(serde_json::to_value(report)?)
}
