use serde_json::json;

use super::{each, found, id_of, remember, search, send_file, shared_base, upload};
use crate::support::{App, zip};

#[tokio::test]
async fn an_upload_is_found_cited_downloaded_and_deleted() {
    let app = App::start().await;
    let (ana, bo, base) = (app.person("ana"), app.person("bo"), shared_base(&app).await);
    let text = "# Leave\nTwenty days.\n# Travel\nHợp đồng 休假政策";
    let document = send_file(&ana, &base, "Guide.md", text).await.expect(201);
    assert_eq!((&document["name"], &document["passages"]), (&json!("Guide.md"), &json!(2)));
    let path = format!("/v1/knowledge/{base}/documents/{}", id_of(&document));

    for query in ["travelling", "dong", "休假"] {
        assert_eq!(each(&search(&bo, query).await, "location"), ["section Travel"], "{query}");
    }
    let citation = format!("/v1/passages/{}", id_of(&search(&bo, "day").await[0]));
    let passage = bo.get(&citation).await.expect(200);
    assert_eq!((&passage["kind"], &passage["knowledge_base"]), (&json!("excerpt"), &json!(base)));
    assert_eq!(passage["document"], json!({"id": document["id"], "name": "Guide.md"}));
    let original = bo.get(&format!("{path}/file")).await;
    assert_eq!(original.text(), text);
    assert!(original.header("content-disposition").starts_with("attachment"));

    bo.delete(&path).await.refused(403, "forbidden");
    send_file(&bo, &base, "a.txt", "words").await.refused(403, "forbidden");
    ana.delete(&path).await.expect(204);
    assert!(found(&bo, "day").await.is_empty());
    bo.get(&citation).await.not_found();
    assert_eq!(app.store.count_rows("document_files").await, 0);
}

#[tokio::test]
async fn a_name_is_replaced_only_by_a_file_that_can_be_read() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let id = upload(&ana, &base, "a.txt", "old rule").await;
    let before = search(&ana, "rule").await;

    send_file(&ana, &base, "a.txt", " ").await.refused(422, "no_text");
    send_file(&ana, &base, "a.txt", "\0").await.refused(422, "unsupported_format");
    upload(&ana, &base, "a.txt", "old rule").await;
    assert_eq!(search(&ana, "rule").await, before, "the same file keeps its citations");

    assert_eq!(upload(&ana, &base, "a.txt", "new rule").await, id);
    assert_eq!(found(&ana, "rule").await, ["new rule"]);
    ana.get(&format!("/v1/passages/{}", id_of(&before[0]))).await.not_found();
}

#[tokio::test]
async fn bad_files_are_refused_with_their_cause_and_the_server_goes_on() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    send_file(&ana, &base, "a.exe", "MZ").await.refused(422, "unsupported_format");
    send_file(&ana, &base, "a.pdf", "%PDF-1.7 cut").await.refused(422, "unreadable");
    send_file(&ana, &base, "a.docx", zip(&[("a", "b")])).await.refused(422, "unreadable");
    send_file(&ana, &base, "a%0A.txt", "words").await.refused(422, "invalid_request");
    let too_large = ana.with_header("content-length", &((50 << 20) + 1).to_string());
    send_file(&too_large, &base, "a.txt", "").await.refused(413, "too_large");
    let nested = send_file(&ana, &base, "a.html", "<span>".repeat(100_000) + "deep").await;
    assert!(nested.refused(422, "unreadable").contains("levels deep"));

    assert_eq!(app.store.count_rows("documents").await, 0);
    upload(&ana, &base, "a.txt", "still here").await;
}

#[tokio::test]
async fn documents_are_listed_by_name_and_only_within_their_base() {
    let app = App::start().await;
    let (ana, cy, base) = (app.person("ana"), app.person("cy"), shared_base(&app).await);
    let mut id = String::new();
    for name in ["b.txt", "Đơn.txt", "A_1.txt", "e.txt"] {
        id = upload(&ana, &base, name, "words").await;
    }
    let list = format!("/v1/knowledge/{base}/documents");
    let names = ["A_1.txt", "b.txt", "Đơn.txt", "e.txt"];
    assert_eq!(each(&ana.all(&format!("{list}?limit=1")).await, "name"), names);
    assert_eq!(each(&ana.all(&format!("{list}?q=DON")).await, "name"), ["Đơn.txt"]);
    assert_eq!(each(&ana.all(&format!("{list}?q=_")).await, "name"), ["A_1.txt"]);

    let statement = remember(&ana, &base, json!({"text": "fact"})).await;
    for own in [cy.create("knowledge_base", "Own").await.as_str(), "me"] {
        cy.get(&format!("/v1/knowledge/{own}/documents/{id}/file")).await.not_found();
        cy.delete(&format!("/v1/knowledge/{own}/documents/{id}")).await.not_found();
        cy.delete(&format!("/v1/knowledge/{own}/statements/{statement}")).await.not_found();
    }
    send_file(&ana, &ana.create("prompt", "Not a base").await, "a.txt", "words").await.not_found();
}

#[tokio::test]
async fn a_base_made_anew_under_an_old_id_starts_empty() {
    let app = App::start().await;
    let ana = app.person("ana");
    let base = json!({"kind": "resource", "id": "kb", "type": "knowledge_base", "name": "K", "owner": "ana"});
    app.import_records(json!([base])).await;
    upload(&ana, "kb", "a.txt", "old words").await;
    remember(&ana, "kb", json!({"text": "old fact"})).await;
    assert_eq!(found(&ana, "old").await.len(), 2);

    app.import_records(json!([{"kind": "resource", "id": "kb", "deleted": true}, base])).await;
    assert_eq!(app.store.count_rows("passages").await, 0);
    remember(&ana, "kb", json!({"text": "new fact"})).await;
    let hits = search(&ana, "old fact").await;
    assert_eq!(each(&hits, "text"), ["new fact"]);
    let only_passage = (4.0_f64 / 3.0).ln();
    assert!((hits[0]["score"].as_f64().unwrap() - only_passage).abs() < 1e-6);
}
