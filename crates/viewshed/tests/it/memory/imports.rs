//! Imports over HTTP, whose changes wait in memory until all are checked.

use serde_json::json;

use super::{crowded_resource, groups, growth, load, start_afresh, within_bound};
use crate::support::{App, json_lines};

fn people(count: usize) -> String {
    let line = |n| format!(r#"{{"kind":"person","id":"p{n}","name":"P","email":"{n}@x.test"}}"#);
    (0..count).map(|n| line(n) + "\n").collect()
}

#[tokio::test]
async fn an_import_that_changes_too_much_is_refused_and_a_part_of_it_is_taken() {
    let mut app = App::start().await;
    let (key, file) = (app.key(), people(500_000));
    let refusal = within_bound(&app, key.send("POST", "/v1/import?dry_run=true", &file)).await;
    let detail = refusal.refused(413, "too_large");
    assert!(detail.starts_with("line ") && detail.contains("viewshed import"), "{detail}");

    start_afresh(&mut app).await;
    let report = within_bound(&app, app.import(&people(100_000))).await;
    assert_eq!(report["changes"]["person.created"], 100_000);
}

#[tokio::test]
async fn lines_that_are_in_step_take_no_memory() {
    let app = App::start().await;
    let file = "{\"kind\":\"person\",\"id\":\"ana\"}\n".repeat(1_000_000);
    let (report, grown) = growth(&app, app.import(&file)).await;
    assert_eq!((&report["records"], &report["changes"]), (&json!(1_000_000), &json!({})));
    assert!(grown <= 2 * (file.len() >> 20), "{grown} MiB");
}

#[tokio::test]
async fn short_lines_that_change_large_records_are_saved_a_few_at_a_time() {
    let mut app = App::start().await;
    let ids = || (0..120).map(|n| format!("r{n}"));
    load(&app, groups().chain(ids().map(|id| crowded_resource(&id)))).await;
    start_afresh(&mut app).await;
    let renames: Vec<_> =
        ids().map(|id| json!({"kind": "resource", "id": id, "name": "New"})).collect();
    let report = within_bound(&app, app.import(&json_lines(&renames))).await;
    assert_eq!(report["changes"], json!({"resource.updated": 120}));
}

#[tokio::test]
async fn a_long_file_names_the_line_that_is_not_text_or_is_too_long() {
    let app = App::start().await;
    let start = "{\"kind\":\"person\",\"id\":\"ana\",\"name\":\"Ánh Đỗ\"}\r\n".repeat(20_000);
    for (last, cause) in [(&b"{\"name\":\"\xe9\"}"[..], "UTF-8"), (&vec![b'x'; 17 << 20], "16 MiB")]
    {
        let reply = app.key().send("POST", "/v1/import", [start.as_bytes(), last].concat()).await;
        let detail = reply.refused(422, "invalid_request");
        assert!(detail.starts_with("line 20001: ") && detail.contains(cause), "{detail}");
    }
}
