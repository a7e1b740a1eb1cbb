//! Files that are far larger within than any list of people.

use super::upload;
use super::workbooks::{row, workbook};
use crate::support::App;

#[tokio::test]
async fn a_file_past_a_limit_is_refused_with_its_cause() {
    let app = App::start().await;
    let csv = |rest: String| format!("email,name\nlan@example.com,Lan\n{rest}").into_bytes();
    let sheet = |rest: String| {
        let rows = format!("<sheetData>{}{rest}</sheetData>", row(&["email", "name"]));
        workbook(
            &[("People", "visible", &rows)],
            &format!("<si><t>{}</t></si>", "x".repeat(30_000)),
        )
    };
    let repeat = r#"<row><c r="H1" t="s"><v>0</v></c></row>"#;
    for (file, cause) in [
        (csv(",".repeat(31 << 20)), "row 3: it is over 1 MiB"),
        (csv(",".repeat(20_000)), "row 3: it has over 16384 cells"),
        (csv("\n".repeat(2 << 20) + "a@example.com,A"), "at most 1048576 rows"),
        (sheet(repeat.repeat(2_000)), "over 32 MiB of text"),
        (sheet(row(&[&"x".repeat(8 << 20)])), "over 1 MiB"),
        (sheet(r#"<row><c r="ZZZZ2"><v>1</v></c></row>"#.into()), "over 16384 cells"),
        (b"PK\x03\x04".iter().chain(&b"PK\x01\x02".repeat(100_001)).copied().collect(), "entries"),
    ] {
        let detail = upload(&app.admin(), file).await.refused(413, "too_large");
        assert!(detail.contains(cause), "{detail}");
    }
}
