//! Files that are far larger within than any list of people.

use super::upload;
use super::workbooks::{row, workbook};
use crate::memory::{MIB_A_REQUEST, growth};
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
        let (reply, grown) = growth(&app, upload(&app.admin(), file)).await;
        let detail = reply.refused(413, "too_large");
        assert!(detail.contains(cause) && grown <= MIB_A_REQUEST, "{detail}: {grown} MiB");
    }
}

#[tokio::test]
async fn an_upload_changes_no_more_than_a_request_may() {
    let app = App::start().await;
    let rows: String = (0..150_000).map(|n| format!("{n}@example.com,P\n")).collect();
    let (reply, grown) = growth(&app, upload(&app.admin(), format!("email,name\n{rows}"))).await;
    let detail = reply.refused(413, "too_large");
    assert!(detail.contains("viewshed import") && grown <= MIB_A_REQUEST, "{detail}: {grown} MiB");
}
