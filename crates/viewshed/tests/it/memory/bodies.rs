//! Bodies that wait, and bodies that grow as they are read.

use futures_util::future::join_all;
use serde_json::json;
use viewshed_store::organisations;

use super::{growth, start_afresh, within_bound};
use crate::support::{App, eventually, zip};

#[tokio::test]
async fn bodies_that_wait_for_the_lock_stay_within_the_nodes_room() {
    let app = App::start().await;
    let (ana, store) = (app.person("ana"), app.store.open().await);
    let path = format!("/v1/resources/{}/file?name=a.bin", ana.create("artifact", "A").await);
    let org = organisations::all(store.db()).await.unwrap().remove(0).id;
    let lock = store.lock(&org).await.unwrap();

    let file = axum::body::Bytes::from(vec![b'a'; 38 << 20]);
    let send = || tokio::spawn(ana.request("PUT", &path).body(file.clone()).send());
    let (uploads, grown) = growth(&app, async {
        let mut uploads = Vec::new();
        for _ in 0..40 {
            uploads.push(send());
            tokio::time::sleep(std::time::Duration::from_millis(150)).await;
        }
        let answered = || uploads.iter().filter(|upload| upload.is_finished()).count();
        eventually("half are refused", async || (answered() >= 20).then_some(())).await;
        uploads
    })
    .await;
    assert!(grown <= 1024, "the waiting bodies took {grown} MiB");

    let (answered, waiting): (Vec<_>, Vec<_>) =
        uploads.into_iter().partition(|it| it.is_finished());
    let mut refusals = join_all(answered).await;
    let refusal = refusals.pop().unwrap().unwrap().unwrap();
    assert_eq!((refusal.status().as_u16(), &refusal.headers()["retry-after"]), (429, &10.into()));
    assert!(refusal.text().await.unwrap().contains("too many large uploads"));
    ana.post("/v1/search", json!({"query": "small"})).await.expect(200);

    waiting.iter().for_each(|upload| upload.abort());
    drop(lock);
    let has_room = async || send().await.unwrap().ok().filter(|reply| reply.status() == 200);
    eventually("the room is given back", has_room).await;
}

#[tokio::test]
async fn json_of_countless_values_is_refused_at_every_door() {
    let app = App::start().await;
    let values = |count: usize| format!("[{}0]", r#"{"":{"":0}},"#.repeat(count / 3));
    let question = |context: &str| {
        format!(
            r#"{{"subject":{{"type":"user","id":"ana"}},"action":{{"name":"read"}},
            "resource":{{"type":"prompt","id":"p"}},"context":{{"a":{context}}}}}"#
        )
    };
    let call = |arguments: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call",
            "params":{{"name":"search_knowledge","arguments":{{"query":{arguments}}}}}}}"#
        )
    };
    let key = app.key().with_header("content-type", "application/json");
    let admin = app.admin().with_header("content-type", "application/json");
    let admin = admin.with_header("accept", "application/json, text/event-stream");
    let countless = values(1_000_000);
    for (client, path, body, limit) in [
        (&key, "/access/v1/evaluation", question(&countless), "200000 values"),
        (&admin, "/v1/resources", question(&countless), "200000 values"),
        (&admin, "/mcp", call(&countless), "20000 values"),
    ] {
        let reply = within_bound(&app, client.send("POST", path, body)).await;
        assert!(reply.status == 413 && reply.text().contains(limit), "{path}: {reply:?}");
    }

    let nested = format!("{}0{},", r#"{"":"#.repeat(99), "}".repeat(99));
    let costliest = |count: usize| format!("[{}0]", nested.repeat(count / 100 - 1));
    let evaluation = key.send("POST", "/access/v1/evaluation", question(&costliest(200_000)));
    assert_eq!(within_bound(&app, evaluation).await.expect(200)["decision"], false);
    within_bound(&app, admin.send("POST", "/mcp", call(&costliest(20_000)))).await.expect(200);
}

#[tokio::test]
async fn a_small_document_of_much_text_is_filed_a_little_at_a_time() {
    let mut app = App::start().await;
    let base = app.person("ana").create("knowledge_base", "Base").await;
    let paragraph = format!("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", "𠀀".repeat(1_900));
    let body = format!(
        r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>{}</w:body></w:document>"#,
        paragraph.repeat(12_000)
    );
    let file = zip(&[
        ("[Content_Types].xml", CONTENT_TYPES),
        ("_rels/.rels", RELATIONS),
        ("word/document.xml", &body),
    ]);
    assert!(file.len() < 1 << 20);
    start_afresh(&mut app).await;
    let (ana, path) = (app.person("ana"), format!("/v1/knowledge/{base}/documents?name=a.docx"));
    let filed = within_bound(&app, ana.send("POST", &path, file)).await.expect(201);
    assert_eq!(filed["passages"], 12_000);
    assert_eq!(app.store.count_rows("passages").await, 12_000);
}

const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"#;
const RELATIONS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#;

#[tokio::test]
async fn the_largest_file_goes_in_and_comes_out_within_bounds() {
    let mut app = App::start().await;
    let id = app.admin().create("artifact", "A").await;
    let (path, file) = (
        format!("/v1/resources/{id}/file"),
        (0..50 << 20).map(|at| 1 + (at % 7) as u8).collect::<Vec<_>>(),
    );
    let (admin, upload) = (app.admin(), format!("{path}?name=a.txt"));
    let (reply, grown) = growth(&app, admin.send("PUT", &upload, &file)).await;
    assert!(reply.status == 200 && grown <= 4 * 50, "{} with {grown} MiB", reply.status);

    start_afresh(&mut app).await;
    assert!(within_bound(&app, app.admin().get(&path)).await.bytes == file);

    app.admin().send("PUT", &upload, &file[..16 << 20]).await.expect(200);
    start_afresh(&mut app).await;
    let read = json!({"jsonrpc": "2.0", "id": 1, "method": "resources/read",
        "params": {"uri": format!("viewshed://artifacts/{id}")}});
    let client = app.admin().with_header("accept", "application/json, text/event-stream");
    let reply = within_bound(&app, client.post("/mcp", read)).await;
    assert!(reply.status == 200 && (16 << 20..32 << 20).contains(&reply.bytes.len()));
}
