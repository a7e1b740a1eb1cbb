//! What a reader makes of a file reaches searches and citations, also in the background.

use std::fs;

use regex::Regex;
use serde_json::{Value, json};
use viewshed_store::sql;

use super::{each, found, id_of, remember, search, search_with, send_file, shared_base, upload};
use crate::support::{App, Client, Server, Store, eventually, skip};

const READERS_FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../viewshed-extract/tests");
const FIRST_RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

async fn status(client: &Client, base: &str) -> Value {
    client.get(&format!("/v1/knowledge/{base}/status")).await.expect(200)
}

async fn until_read(client: &Client, base: &str) {
    eventually("all is read", async || (status(client, base).await["pending"] == 0).then_some(()))
        .await;
}

#[tokio::test]
async fn a_passages_context_is_searched_returned_and_shown_with_its_table() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let text =
        "# Leave\n## Norway\n|Grade|Days|Note|\n|-|-|-|\n|Junior||`<b>`|\n|Senior|30|a \\| b|";
    upload(&ana, &base, "Handbook.md", text).await;
    let statement = remember(&ana, &base, json!({"text": "a | b\nc | d"})).await;
    let hits = search(&ana, "handbook").await;
    assert_eq!(each(&hits, "context"), ["Handbook.md > Leave > Norway"]);
    let open = async |id: &str| ana.get(&format!("/v1/passages/{id}")).await.expect(200);
    assert_eq!(open(&id_of(&hits[0])).await["context"], hits[0]["context"]);
    assert_eq!(open(&statement).await["context"], "");
    assert_eq!(status(&ana, &base).await, json!({"passages": 2, "pending": 0}));

    let portal = app.signed_in("bo").await;
    let page =
        portal.get(&format!("/passages/{}?q=senior", id_of(&hits[0]))).await.text().to_owned();
    for drawn in [
        "Leave › Norway",
        "<th scope=\"col\">Days</th>",
        "<td>Junior</td><td></td><td>&#60;b&#62;</td>",
        "<td><mark>Senior</mark></td><td>30</td><td>a | b</td>",
    ] {
        assert!(page.contains(drawn), "{drawn}\n{page}");
    }
    assert!(!portal.get(&format!("/passages/{statement}")).await.text().contains("<table"));
}

#[tokio::test]
async fn a_cited_sheet_is_named_once() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let file = std::fs::read(format!("{READERS_FILES}/suites/stock.xlsx")).unwrap();
    send_file(&ana, &base, "zzz.xlsx", file).await.expect(201);
    let hit = search(&ana, "zzz").await.remove(0);
    let sheet = hit["location"].as_str().unwrap().strip_prefix("sheet ").unwrap();
    let page = app.signed_in("bo").await.get(&format!("/passages/{}", id_of(&hit))).await.text();
    let cited = page.split_once(r#"id="cited""#).unwrap().1;
    assert_eq!(cited.split_once("<table").unwrap().0.matches(sheet).count(), 1, "{cited}");
}

async fn serve_without_ocr(store: &Store) -> Server {
    let mut command = store.command(&["serve", "--listen", "127.0.0.1:0", "--rate-limit", "0"]);
    command.env("VIEWSHED_OCR_LANGUAGES", "none");
    Server::spawn(command, store.path("plain.log").as_ref()).await
}

/// A PDF with a page of text, and then a page that is one grey picture.
fn partly_scanned() -> Vec<u8> {
    let stream = |head: &str, body: &str| {
        format!("<<{head}/Length {}>>\nstream\n{body}\nendstream", body.len())
    };
    let page = |contents: u8, resources: &str| {
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {contents} 0 R/Resources<<{resources}>>>>"
        )
    };
    let picture =
        "/Type/XObject/Subtype/Image/Width 200/Height 200/ColorSpace/DeviceGray/BitsPerComponent 8";
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>".to_owned(),
        page(5, "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"),
        page(6, "/XObject<</I 7 0 R>>"),
        stream(
            "",
            "BT /F 12 Tf 70 700 Td (The typed cover letter comes before the signed form.) Tj ET",
        ),
        stream("", "600 0 0 800 0 0 cm /I Do"),
        stream(picture, &"z".repeat(40_000)),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let start = file.len();
    format!("{file}xref\n0 8\n{table}trailer\n<</Size 8/Root 1 0 R>>\nstartxref\n{start}\n%%EOF")
        .into()
}

#[tokio::test]
async fn scans_are_named_without_tesseract_and_read_in_the_background_with_it() {
    let mut app = App::start().await;
    app.server.kill().await;
    app.server = serve_without_ocr(&app.store).await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let picture = fs::read(format!("{READERS_FILES}/extract/notice.png")).unwrap();
    send_file(&ana, &base, "notice.png", &picture).await.refused(422, "no_text");
    let form = send_file(&ana, &base, "form.pdf", partly_scanned()).await.expect(201);
    assert_eq!(form["unread_pages"], json!([2]));
    assert_eq!(status(&ana, &base).await, json!({"passages": 1, "pending": 0}));
    let page = app.signed_in("bo").await.get(&format!("/resources/{base}")).await;
    assert!(page.text().contains("Page 2 has not been read"), "{}", page.text());
    let cited = id_of(&search(&ana, "letter").await[0]);

    if std::process::Command::new("tesseract").arg("--version").output().is_err() {
        return skip("its second half needs tesseract");
    }
    app.restart(&[]).await;
    let ana = app.person("ana");
    let notice = send_file(&ana, &base, "notice.png", &picture).await.expect(201);
    assert_eq!((&notice["passages"], &notice["unread_pages"]), (&json!(0), &json!([1])));
    assert_ne!(status(&ana, &base).await["pending"], 0);
    until_read(&ana, &base).await;
    assert_eq!(search(&ana, "nghi phep").await[0]["document"]["id"], notice["id"]);
    let documents = ana.all(&format!("/v1/knowledge/{base}/documents")).await;
    let unread: Vec<_> = documents.iter().map(|document| &document["unread_pages"]).collect();
    assert_eq!(unread, [&json!([2]), &json!([])], "a page that shows no words stays named");
    let opened = ana.get(&format!("/v1/passages/{cited}")).await.expect(200);
    assert_eq!(opened["document"]["id"], form["id"]);
}

#[tokio::test]
async fn the_first_releases_documents_are_read_again_and_their_citations_still_open() {
    let store = Store::new().await;
    fs::create_dir_all(store.data()).unwrap();
    fs::copy(format!("{FIRST_RELEASE}/master.key"), store.data().join("master.key")).unwrap();
    store.run(&["restore", "--move", &format!("{FIRST_RELEASE}/backup.jsonl")]).await;
    let database = store.open().await;
    let excerpts = "SELECT id, document, text FROM passages WHERE document IS NOT NULL";
    let old: Vec<(String, String, String)> = sql(excerpts).all(database.db()).await.unwrap();
    let (cited, document, text) = &old[0];

    // Twice, as two upgrades would.
    for _ in 0..2 {
        let server = store.serve(&[]).await;
        let key = fs::read_to_string(format!("{FIRST_RELEASE}/service.key")).unwrap();
        let [ana, bo] =
            ["ana", "bo"].map(|id| server.bearer(key.trim()).with_header("viewshed-act-as", id));
        eventually("all is read", async || {
            assert_eq!(found(&ana, "holiday").await.len(), 2, "it is searchable throughout");
            (status(&ana, "handbook").await["pending"] == 0).then_some(())
        })
        .await;
        let opened = ana.get(&format!("/v1/passages/{cited}")).await.expect(200);
        assert_ne!(opened["id"], json!(cited), "it has not been read again");
        assert_eq!((&opened["document"]["id"], &opened["text"]), (&json!(document), &json!(text)));
        bo.get(&format!("/v1/passages/{cited}")).await.not_found();
        drop(server);
        sql("UPDATE documents SET reader = 1").commit(&database).await.unwrap();
    }
}

#[tokio::test]
async fn each_citation_follows_its_words_and_a_failed_reading_keeps_the_old_passages() {
    let mut app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let sections = "# One\nTrains are booked early.\n# Two\nHotels are capped by city.";
    upload(&ana, &base, "recut.md", sections).await;
    let broken = upload(&ana, &base, "broken.txt", "Parking is free.").await;
    let (hotels, parking) = (search(&ana, "hotels").await, search(&ana, "parking").await);

    let store = app.store.open().await;
    for (name, file) in
        [("recut.md", format!("# New\nA preface.\n{sections}")), ("broken.txt", " ".into())]
    {
        let update = sql("UPDATE document_files SET bytes = $1
             WHERE document IN (SELECT id FROM documents WHERE name = $2)");
        update.bind(file.as_bytes()).bind(name).commit(&store).await.unwrap();
    }
    sql("UPDATE documents SET reader = 1").commit(&store).await.unwrap();
    assert_eq!(status(&ana, &base).await, json!({"passages": 3, "pending": 2}));
    let page = app.signed_in("bo").await.get(&format!("/resources/{base}")).await;
    assert!(page.text().contains("2 documents are being read"));
    app.restart(&[]).await;
    let ana = app.person("ana");
    until_read(&ana, &base).await;
    assert_eq!(status(&ana, &base).await["passages"], 4);
    let citation = format!("/v1/passages/{}", id_of(&hotels[0]));
    assert_eq!(ana.get(&citation).await.expect(200)["text"], hotels[0]["text"]);
    assert_eq!(search(&ana, "parking").await[0]["id"], parking[0]["id"]);
    assert!(app.server.log().contains(&broken), "the failure is logged");

    upload(&ana, &base, "recut.md", "Another file.").await;
    ana.get(&citation).await.not_found();
}

/// The cell in the line that holds `row`, below the one that holds `header`.
fn value_under<'a>(text: &'a str, row: &str, header: &str) -> Option<&'a str> {
    let column = |line: &str| line.split(" | ").position(|cell| cell.contains(header));
    let column = text.lines().filter(|line| line.contains(" | ")).find_map(column)?;
    text.lines().find(|line| line.contains(row))?.split(" | ").nth(column)
}

#[tokio::test]
async fn every_field_case_holds_from_upload_to_first_hit() {
    let app = App::start().await;
    let (ana, mut failed) = (app.person("ana"), Vec::new());
    let cases = fs::read_to_string(format!("{READERS_FILES}/field/cases.jsonl")).unwrap();
    let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case["stretch"] != true).collect();
    assert!(cases.len() >= 40);
    for case in cases {
        let (name, base) =
            (case["file"].as_str().unwrap(), ana.create("knowledge_base", "K").await);
        let file = fs::read(format!("{READERS_FILES}/field/{name}")).unwrap();
        send_file(&ana, &base, name, file).await.expect(201);
        let hits =
            search_with(&ana, json!({"query": case["query"], "knowledge_bases": [base]})).await;
        let part = |field| each(&hits, field).first().copied().unwrap_or_default();
        let whole = format!("{}\n{}", part("context"), part("text"));
        let matches = |key: &str| {
            Some(Regex::new(&format!("(?s){}", case[key].as_str()?)).unwrap().is_match(&whole))
        };
        let under: Option<[String; 3]> = serde_json::from_value(case["under"].clone()).unwrap();
        let holds = hits.is_empty() == (case["nothing"] == true)
            && matches("has") != Some(false)
            && matches("lacks") != Some(true)
            && under.is_none_or(|[row, header, value]| {
                value_under(part("text"), &row, &header) == Some(value.as_str())
            });
        failed.extend((!holds).then(|| format!("{case}\n{whole}")));
    }
    assert!(failed.is_empty(), "{}", failed.join("\n\n"));
}
