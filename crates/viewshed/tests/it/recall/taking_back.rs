use serde_json::{Value, json};

use super::{PLANTED, answer, assert_among, call_function, file, holders, is_in_index, save};
use crate::agents::rig::{Events, Rig, SCOPES, text};
use crate::knowledge::sharepoint::Site;
use crate::knowledge::{LIBRARY, upload};
use crate::operations::second_node;
use crate::support::{Client, Store, eventually};

/// The rig, with the path of a document that holds the planted word.
async fn staged() -> (Rig, String) {
    let rig = Rig::start().await.with_document().await;
    let words = format!("The merger is called {PLANTED}.");
    let id = upload(&rig.person("ana"), "pricing", "wrong.txt", &words).await;
    rig.grant("bo", &SCOPES).await;
    (rig, format!("/v1/knowledge/pricing/documents/{id}"))
}

async fn recall(client: &Client, document: &str, query: &str) -> Value {
    client.send("POST", &format!("{document}/recall{query}"), "").await.expect(200)
}

async fn assert_erased(store: &Store) {
    eventually("no index holds it", async || {
        let found = holders(store).await;
        assert!(found.iter().all(|holder| holder == "the index"), "it is still in {found:?}");
        found.is_empty().then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_recall_reaches_all_that_drew_on_the_document_and_spares_the_rest() {
    let (rig, document) = staged().await;
    let (bo, dee, said) = (rig.person("bo"), rig.person("dee"), format!("It is {PLANTED}"));
    let first = rig.open("bo", "helper").await;
    let before = answer(&rig, "bo", &first, "discount", "Thirty-seven").await;
    let direct = answer(&rig, "bo", &first, "merger", &said).await;
    let inherited = answer(&rig, "bo", &first, "", &said).await;
    let asked = rig.ask_in("bo", &first, "Remember that").await;
    rig.call("memories", &asked.data, json!({"text": format!("Codename {PLANTED}")})).await;
    let approval = rig.request(&asked.data, json!({"title": PLANTED})).await;
    assert_eq!(rig.call("drafts", &asked.data, json!({"text": said})).await.status, 200);
    let draft = bo.get(&format!("/v1/conversations/{first}")).await.expect(200)["drafts"][0].take();

    // By way of the memory, in a conversation that is then deleted.
    let second = rig.open("bo", "helper").await;
    let artifact = save(&rig, "bo", &answer(&rig, "bo", &second, "codename", &said).await).await;
    bo.delete(&format!("/v1/conversations/{second}")).await.expect(204);
    let third = rig.open("bo", "helper").await;
    let remembered = answer(&rig, "bo", &third, "codename", &said).await;

    let other = rig.open("bo", "helper").await;
    let apart = answer(&rig, "bo", &other, "discount", "Thirty-seven").await;
    let later = rig.ask_in("bo", &other, "Remember that").await;
    rig.call("memories", &later.data, json!({"text": "Likes rebates"})).await;
    let spared = save(&rig, "bo", &rig.reply(&later.data, "Noted").await).await;
    assert_eq!(bo.get(&format!("{document}/file")).await.status, 200);
    let search = format!("/v1/conversations?q={PLANTED}");
    assert_eq!(bo.all(&search).await.len(), 2);
    let planted = ["passages", "messages", "approvals", "files", "the index", "the backup"];
    assert_among(&planted, &holders(&rig.app.store).await);

    for person in ["ana", "eve"] {
        let refusal = rig.person(person).send("POST", &format!("{document}/recall"), "").await;
        refusal.refused(403, "capability_required");
    }
    let preview = recall(&dee, &document, "?dry_run=true").await;
    let taken = json!({"documents": 1, "answers": 3, "drafts": 1, "memories": 1, "artifacts": 1});
    assert_eq!(preview["taken_back"], taken);
    assert_eq!(preview["left"], json!({"servers": 1, "app_calls": 0, "downloads": 1}));
    assert_eq!(preview["untraceable"], json!({"answers": 0, "memories": 0, "artifacts": 0}));
    assert_eq!(preview["document"]["name"], Value::Null);
    assert_eq!(rig.message("bo", &direct).await["text"], said);
    let mut events = Events::open(&bo).await;
    assert_eq!(recall(&dee, &document, "").await, preview);
    events.until("resync").await;

    for (message, withheld) in [
        (&before, false),
        (&direct, true),
        (&inherited, true),
        (&remembered, true),
        (&apart, false),
    ] {
        assert_eq!(rig.message("bo", message).await["withheld"], withheld);
    }
    assert_eq!(file(&rig, "bo", &artifact).await, None);
    assert_eq!(file(&rig, "bo", &spared).await.unwrap(), "Noted\n");
    let memories = bo.all("/v1/knowledge/me/statements").await;
    assert_eq!((memories.len(), &memories[0]["text"]), (1, &json!("Likes rebates")));
    assert_eq!(bo.get(&approval).await.expect(200)["state"], "cancelled");
    bo.get(&format!("/v1/drafts/{}", text(&draft))).await.not_found();
    bo.get(&document).await.not_found();
    assert!(bo.all(&search).await.is_empty());
    for call in ["replies", "memories", "drafts"] {
        rig.call(call, &asked.data, json!({"text": said})).await.not_found();
    }
    assert_erased(&rig.app.store).await;

    // The conversation goes on, without what was erased.
    let next = rig.ask_in("bo", &first, "And now?").await;
    let history = next.data["history"].to_string();
    assert!(history.contains("Thirty-seven") && !history.contains(PLANTED));
    let reply = rig.reply(&next.data, "All is well").await;
    let again = recall(&dee, &document, "").await;
    assert!(again["taken_back"].as_object().unwrap().values().all(|count| *count == 0), "{again}");
    assert_eq!(rig.message("bo", &reply).await["text"], "All is well");
    let trail = rig.person("eve").all("/v1/audit?action=document.recalled").await;
    assert!(trail.len() == 2 && trail.iter().any(|entry| entry["after"] == taken));
}

#[tokio::test]
async fn a_run_loses_its_transcript_and_reasoning_and_one_in_flight_stores_nothing() {
    let (rig, document) = staged().await;
    let _tickets = rig.connect_app().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &SCOPES).await;
    let (bo, conversation) = (rig.person("bo"), rig.open("bo", "helper").await);
    let question = rig.send("bo", &conversation, "Which merger?").await;
    call_function(rig.hook.next().await, "open_ticket", json!({"title": PLANTED}));
    let pending = eventually("it asks", async || bo.all("/v1/approvals").await.pop()).await;
    rig.decide("bo", &format!("/v1/approvals/{}", text(&pending["id"])), true).await.expect(200);
    let thinking = rig.hook.next().await.stream().delta(json!({"reasoning_content": PLANTED}));
    thinking.say("Done [1]").end();
    rig.await_status("bo", &question, "answered").await;
    let unfinished = rig.send("bo", &conversation, "Again").await;
    let writing = rig.hook.next().await.stream().say(PLANTED);
    assert_among(&["runs", "messages", "approvals"], &holders(&rig.app.store).await);

    rig.person("ana").delete(&document).await.expect(204);
    let report = recall(&rig.person("dee"), &document, "").await;
    let taken = json!({"documents": 0, "answers": 1, "drafts": 1, "memories": 0, "artifacts": 0});
    assert_eq!((&report["taken_back"], &report["left"]["app_calls"]), (&taken, &json!(1)));
    writing.say(" still").end();
    assert_eq!(rig.message("bo", &unfinished).await["trouble"], "access_changed");
    let next = rig.send("bo", &conversation, "Hello").await;
    assert!(!rig.hook.next_awaited().await.complete("Hi").to_string().contains(PLANTED));
    rig.await_status("bo", &next, "answered").await;
    assert_erased(&rig.app.store).await;
}

#[tokio::test]
async fn an_answer_that_replaced_one_is_spared_and_a_replaced_document_is_reached() {
    let (rig, document) = staged().await;
    let conversation = rig.open("bo", "helper").await;
    answer(&rig, "bo", &conversation, "discount", "Thirty-seven").await;
    let asked = rig.ask_in("bo", &conversation, "Which merger?").await;
    rig.search(&asked.data, "merger").await;
    let artifact = save(&rig, "bo", &rig.reply(&asked.data, PLANTED).await).await;
    let retry = format!("/v1/messages/{}/retry", asked.message);
    rig.person("bo").post(&retry, json!({})).await.expect(201);
    let second = rig.reply(&rig.hook.accept().await["data"], "I cannot say").await;

    upload(&rig.person("ana"), "pricing", "wrong.txt", "Nothing to see").await;
    let former =
        async |person| rig.person(person).all("/v1/knowledge/pricing/former-documents").await;
    let (own, reviewed) = (former("ana").await, former("dee").await);
    assert_eq!((&own[0]["name"], &own[0]["state"]), (&json!("wrong.txt"), &json!("replaced")));
    assert_eq!((&reviewed[0]["name"], &reviewed[0]["id"]), (&Value::Null, &own[0]["id"]));
    rig.person("bo").get("/v1/knowledge/pricing/former-documents").await.refused(403, "forbidden");
    let report = recall(&rig.person("dee"), &document, "?replacement=recall").await;
    assert_eq!((&report["taken_back"]["documents"], &report["kept_as"]), (&json!(1), &Value::Null));
    assert_eq!(rig.person("ana").all("/v1/knowledge/pricing/documents?q=wrong").await.len(), 0);
    assert_eq!(former("ana").await[0]["state"], "recalled");
    assert_eq!(rig.message("bo", &second).await["text"], "I cannot say");
    assert_eq!(file(&rig, "bo", &artifact).await, None);
    assert_erased(&rig.app.store).await;
}

#[tokio::test]
async fn answers_from_before_documents_were_recorded_are_counted_unless_they_cite_it() {
    let (rig, document) = staged().await;
    let (one, another) = (rig.open("bo", "helper").await, rig.open("bo", "helper").await);
    let cites = answer(&rig, "bo", &one, "merger", PLANTED).await;
    let unknown = answer(&rig, "bo", &another, "discount", "Thirty-seven").await;
    rig.execute("UPDATE delivery_sources SET item = '', revision = 0").await;
    let report = recall(&rig.person("dee"), &document, "").await;
    assert_eq!([&report["taken_back"]["answers"], &report["untraceable"]["answers"]], [1, 1]);
    assert_eq!(rig.message("bo", &cites).await["withheld"], true);
    assert_eq!(rig.message("bo", &unknown).await["withheld"], false);
}

#[tokio::test]
async fn a_recalled_file_does_not_sync_back() {
    let mut site = Site::start().await;
    site.put_files(0..2);
    site.attach(LIBRARY).await;
    let id = text(&site.documents().await[0]["id"]);
    recall(&site.app.person("dee"), &format!("/v1/knowledge/{}/documents/{id}", site.base), "")
        .await;
    assert_eq!(site.sync().await["files"]["recalled"], 1);
    site.microsoft.library().file("0", "root", "renamed.txt", "policy 0, edited");
    site.microsoft.library().file("copy", "root", "copy.txt", "policy 0");
    assert_eq!(site.sync().await["files"]["recalled"], 2);

    let folder = site.app.store.path("folder");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(format!("{folder}/again.txt"), "policy 0").unwrap();
    let refusal =
        site.app.store.fail(&["knowledge", "add", "--org", "acme", &site.base, &folder]).await;
    assert!(refusal.contains("was recalled"), "{refusal}");
    assert_eq!(site.documents().await.len(), 1);
    upload(&site.ana(), &site.base, "on-purpose.txt", "policy 0").await;
}

#[tokio::test]
async fn a_replacement_goes_only_if_asked_and_one_that_is_kept_answers_on() {
    let (rig, document) = staged().await;
    let (dee, conversation) = (rig.person("dee"), rig.open("bo", "helper").await);
    let refusal = async |query| dee.send("POST", &format!("{document}/recall{query}"), "").await;
    refusal("?replacement=keep").await.refused(409, "document_not_replaced");
    let wrong = answer(&rig, "bo", &conversation, "merger", PLANTED).await;
    upload(&rig.person("ana"), "pricing", "wrong.txt", "The merger is off.").await;
    for query in ["", "?dry_run=true"] {
        refusal(query).await.refused(409, "document_replaced");
    }
    assert_eq!(rig.message("bo", &wrong).await["text"], PLANTED);

    let report = recall(&dee, &document, "?replacement=keep").await;
    assert_eq!([&report["taken_back"]["documents"], &report["taken_back"]["answers"]], [0, 1]);
    assert_eq!(rig.message("bo", &wrong).await["withheld"], true);
    assert_erased(&rig.app.store).await;
    let right = answer(&rig, "bo", &conversation, "merger", "It is off").await;
    // A repeat, as after a lost answer, spares the file and what has come of it since.
    recall(&dee, &document, "?replacement=keep").await;
    assert_eq!(rig.message("bo", &right).await["citations"].as_array().unwrap().len(), 1);
    let kept = format!("/v1/knowledge/pricing/documents/{}", text(&report["kept_as"]));
    assert_eq!(rig.person("bo").get(&format!("{kept}/file")).await.text(), "The merger is off.");
    assert_eq!(recall(&dee, &kept, "").await["taken_back"]["answers"], 1);
}

#[tokio::test]
async fn a_kept_file_goes_on_syncing_but_not_back_to_what_was_recalled() {
    let mut site = Site::start().await;
    site.put_files(0..1);
    site.attach(LIBRARY).await;
    let id = text(&site.documents().await[0]["id"]);
    site.microsoft.library().file("0", "root", "0.txt", "corrected");
    site.sync().await;
    let document = format!("/v1/knowledge/{}/documents/{id}", site.base);
    recall(&site.app.person("dee"), &document, "?replacement=keep").await;
    site.microsoft.library().file("0", "root", "0.txt", "corrected again");
    assert_eq!(site.sync().await["files"], json!({"indexed": 1}));
    site.microsoft.library().file("0", "root", "0.txt", "policy 0");
    assert_eq!(site.sync().await["files"], json!({"recalled": 1}));
}

#[tokio::test]
async fn deleting_the_base_ends_neither_its_receipts_nor_a_recall() {
    let (rig, document) = staged().await;
    let said = answer(&rig, "bo", &rig.open("bo", "helper").await, "merger", PLANTED).await;
    save(&rig, "bo", &said).await;
    let (dee, receipts) = (rig.person("dee"), format!("{document}/receipts"));
    let given = rig.person("eve").all(&receipts).await;
    assert_eq!(given.len(), 1);
    rig.person("ana").delete("/v1/resources/pricing").await.expect(204);
    assert_among(&["messages", "files"], &holders(&rig.app.store).await);

    let former = "/v1/knowledge/pricing/former-documents";
    let listed = async || {
        let all = dee.all(&format!("{former}?limit=1")).await;
        let it = all.into_iter().find(|it| document.ends_with(&text(&it["id"]))).unwrap();
        json!([it["name"], it["state"]])
    };
    assert_eq!(listed().await, json!([null, "deleted"]));
    assert_eq!(rig.person("eve").all(&receipts).await, given);
    for path in [former, &receipts] {
        rig.person("ana").get(path).await.not_found();
    }
    rig.person("ana").send("POST", &format!("{document}/recall"), "").await.not_found();
    dee.get("/v1/knowledge/never/former-documents").await.not_found();
    let taken = json!({"documents": 0, "answers": 1, "drafts": 0, "memories": 0, "artifacts": 1});
    assert_eq!(recall(&dee, &document, "").await["taken_back"], taken);
    assert_eq!(listed().await, json!([null, "recalled"]));
    assert_erased(&rig.app.store).await;

    let again = json!({"kind": "resource", "id": "pricing", "type": "knowledge_base", "name": "New", "owner": "cy"});
    rig.app.import_records(json!([again])).await;
    assert!(rig.person("cy").all(former).await.is_empty());
    assert_eq!(rig.person("eve").all(&receipts).await, given);
}

#[tokio::test]
async fn every_node_erases_the_words_from_its_index_files() {
    let (rig, document) = staged().await;
    // It indexes both documents into one file, from which a removal alone erases nothing.
    let (other, other_store) = second_node(&rig.app.store).await;
    for node in [&rig.app.server, &other] {
        let bo = node.person(&rig.app.org, "bo");
        assert!(bo.post("/v1/search", json!({"query": "merger"})).await.text().contains(PLANTED));
    }
    let holding = || {
        let folders = [&rig.app.store, &other_store].map(|it| walkdir::WalkDir::new(it.data()));
        let all = folders.into_iter().flatten().flatten();
        all.filter(|it| it.file_name() == "segments" && is_in_index(it.path())).count()
    };
    assert_eq!(holding(), 2);
    recall(&rig.person("dee"), &document, "").await;
    eventually("neither holds it", async || (holding() == 0).then_some(())).await;
}
