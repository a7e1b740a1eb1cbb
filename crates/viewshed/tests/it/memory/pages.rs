//! Pages that draw what people and agents wrote.

use serde_json::{Value, json};

use super::{start_afresh, within_bound};
use crate::agents::rig::{Rig, SCOPES};
use crate::support::App;

/// Tables of 500 columns, whose rows have one cell each.
fn wide_tables(count: usize) -> String {
    format!("{}|\n{}|\n{}\n", "|a".repeat(500), "|-".repeat(500), "b\n".repeat(520)).repeat(count)
}

#[tokio::test]
async fn markdown_that_would_grow_out_of_proportion_is_shown_as_plain_text() {
    let app = App::start().await;
    let (ana, portal) = (app.person("ana"), app.signed_in("ana").await);
    let id = ana.create("artifact", "A").await;
    let show = async |source: &str| {
        ana.send("PUT", &format!("/v1/resources/{id}/file?name=a.md"), source).await.expect(200);
        let page = within_bound(&app, portal.get(&format!("/resources/{id}"))).await;
        assert!(page.status == 200 && page.bytes.len() < 20 * source.len() + (100 << 10));
        page.text()
    };
    let quoted =
        |source: &str| source.lines().map(|line| format!("> {line}\n")).collect::<String>();
    for source in [
        wide_tables(70),
        wide_tables(70).replace('\n', "\r"),
        wide_tables(60).replace('\n', "\r\n"),
        quoted(&wide_tables(50)),
        ">".repeat(200_000),
        format!("{}x{}", "- ".repeat(60_000), "\n".repeat(120_000)),
        format!("{}x\n\n", ">".repeat(500)).repeat(500),
    ] {
        let page = show(&format!("{source}\n<b>end</b>")).await;
        assert!(page.contains("&lt;b&gt;end") && !page.contains("<td>"), "{source:.40}");
    }
    let address = format!("https://example.com/{}", "&".repeat(100_000));
    show(&format!("[a]: {address}\n\n{}", "[a] ".repeat(30_000))).await;
    show(&format!("{}x{}", "![".repeat(40_000), "](b)".repeat(40_000))).await;

    let report = format!("| a | b |\n|---|--:|\n{}\n- one\n  - two\n", "| 1 | |\n".repeat(20_000));
    let page = show(&report).await;
    assert!(page.matches("<td>").count() == 40_000 && page.contains("<li>two</li>"));
}

#[tokio::test]
async fn a_conversation_of_the_longest_messages_is_drawn_in_part_with_the_rest_a_click_away() {
    let mut rig = Rig::start().await;
    let asked = rig.ask("bo", "Draw a table").await;
    rig.reply(&asked.data, &wide_tables(32)).await;
    let (conversation, mut ids) = (&asked.conversation, Vec::new());
    for number in 0..198 {
        let text = format!("{}end of {number}.", "\"\u{1}".repeat(49_000));
        ids.push(rig.send("bo", conversation, &text).await);
    }
    start_afresh(&mut rig.app).await;
    let (app, portal) = (&rig.app, rig.app.signed_in("bo").await);

    let latest = within_bound(app, portal.get(&format!("/chat/{conversation}"))).await.text();
    assert!(latest.len() < 8 << 20, "{} bytes", latest.len());
    assert!(latest.contains("end of 197.") && !latest.contains("end of 100."));
    let link = format!("/chat/{conversation}?whole={}", ids[100]);
    assert!(latest.contains(&link) && portal.get(&link).await.text().contains("end of 100."));
    let reply = rig.messages("bo", conversation).await.swap_remove(1);
    let first = format!("/chat/{conversation}?part=1&whole={}", reply["id"].as_str().unwrap());
    assert!(within_bound(app, portal.get(&first)).await.bytes.len() < 8 << 20);

    let path = format!("/v1/conversations/{conversation}/messages?limit=200");
    let page = within_bound(app, rig.person("bo").get(&path)).await.expect(200);
    assert_eq!(crate::support::ids(page["items"].as_array().unwrap())[2..], ids);
}

#[tokio::test]
async fn requests_with_the_costliest_arguments_are_listed_and_none_is_approved_unseen() {
    let mut rig = Rig::start().await;
    rig.grant("bo", &SCOPES).await;
    let conversation = rig.open("bo", "helper").await;
    let deep = (0..100).fold(json!(vec![json!({"": 0}); 9_000]), |inner, _| json!([inner]));
    let mut paths = Vec::new();
    for _ in 0..5 {
        let asked = rig.ask_in("bo", &conversation, "Go").await;
        for number in 0..10 {
            paths.push(rig.request(&asked.data, json!({"number": number, "deep": deep})).await);
        }
        rig.reply(&asked.data, "Asked").await;
    }
    start_afresh(&mut rig.app).await;
    let (app, portal) = (&rig.app, rig.app.signed_in("bo").await);

    let page = within_bound(app, rig.person("bo").get("/v1/approvals")).await.expect(200);
    let items = page["items"].as_array().unwrap();
    let path_of = |item: &Value| format!("/v1/approvals/{}", item["id"].as_str().unwrap());
    assert!(items.iter().rev().map(path_of).eq(paths));
    assert!(items.iter().all(|item| item["arguments"]["deep"] == deep));

    let page = within_bound(app, portal.get(&format!("/chat/{conversation}"))).await.text();
    let count = |text| page.matches(text).count();
    let (shown, cut) = (count("<dt>deep</dt>"), count("Show the whole request"));
    assert!(shown > 0 && shown + cut == 50 && page.len() < 8 << 20, "{shown} and {cut}");
    assert_eq!(count(r#"{"approve":true}"#), shown);
}
