use std::io::{Cursor, Read};

use serde_json::json;

use crate::support::{App, zip};

const SKILL: &str = "---\nname: quote-check\ndescription: Checks a quote.\n---\nSteps.\n";

#[tokio::test]
async fn a_prompt_has_arguments_and_a_stale_edit_is_refused() {
    let app = App::start().await;
    let ana = app.person("ana");
    let new = json!({"type": "prompt", "name": "Greet", "content": {"text": "Hi {{name}}"}});
    let made = ana.post("/v1/resources", new).await;
    assert_eq!(made.expect(201)["content"], json!({"text": "Hi {{name}}", "arguments": ["name"]}));
    assert!(ana.all("/v1/resources").await[0].get("content").is_none());

    let path = format!("/v1/resources/{}", made.expect(201)["id"].as_str().unwrap());
    let as_read = ana.with_header("if-match", made.header("etag"));
    as_read.patch(&path, json!({"content": {"text": "Hello"}})).await.expect(200);
    as_read
        .patch(&path, json!({"content": {"text": "Lost"}}))
        .await
        .refused(412, "precondition_failed");
    as_read.delete(&path).await.refused(412, "precondition_failed");
    assert_eq!(ana.get(&path).await.expect(200)["content"]["text"], "Hello");
    ana.delete(&path).await.expect(204);
    assert_eq!(app.store.count_rows("contents").await, 0);
}

#[tokio::test]
async fn a_skill_must_be_a_valid_skill_md() {
    let app = App::start().await;
    let create = async |text: &str| {
        app.person("ana")
            .post("/v1/resources", json!({"type": "skill", "name": "S", "content": {"text": text}}))
            .await
    };
    create(&format!("\u{feff}{}", SKILL.replace('\n', "\r\n"))).await.expect(201);
    let faults = [
        ("Steps.", "---"),
        ("---\nname: a\n---", "description"),
        ("---\nname: a\ndescription: b\ndescription: c\n---", "line 4: description is given twice"),
        (
            "\n---\ndescription: b\nmetadata:\n  hint: c: d\n---",
            "line 5: write it as `name: value`",
        ),
    ];
    for (text, cause) in faults {
        let detail = create(text).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{detail}");
    }
}

#[tokio::test]
async fn a_skill_md_is_read_as_its_clients_read_it() {
    let app = App::start().await;
    let (ana, long) = (app.person("ana"), format!("name: a\ndescription: {}", "d".repeat(1_068)));
    let alias =
        |level: u8| format!("l{}: &l{0} [{}]\n", level + 1, format!("*l{level},").repeat(9));
    let aliases = format!("description: d\nl0: &l0 x\n{}", (0..30).map(alias).collect::<String>());
    for (head, folder) in [
        ("name: a\ndescription: Use when: a quote arrives", "a"),
        ("name: a\ndescription: |\n  Checks: quotes\nargument-hint: [file] [tone]", "a"),
        ("name: \"a\" # short\ndescription: Checks.\n  Example: a quote\nglobs: *.md", "a"),
        ("name: a\ndescription: [Draft]\ncompatibility: [one, two]", "a"),
        (&long, "a"),
        ("name: ba\u{301}o-cáo\ndescription: Viết báo cáo", "báo-cáo"),
        ("name: Quote Check\ndescription: d", "Quote-Check"),
        ("name: ../team:quotes\ndescription: d", "team-quotes"),
        (&aliases, "my-skill"),
    ] {
        let text = format!("---\n{head}\n---\nSteps.");
        let new = json!({"type": "skill", "name": "My skill", "content": {"text": text}});
        let made = ana.post("/v1/resources", new).await.expect(201);
        assert_eq!(made["content"]["text"], text);
        let packed =
            ana.get(&format!("/v1/resources/{}/archive", made["id"].as_str().unwrap())).await;
        let archive = zip::ZipArchive::new(Cursor::new(packed.bytes)).unwrap();
        assert!(archive.index_for_name(&format!("{folder}/SKILL.md")).is_some(), "{head}");
    }
}

#[tokio::test]
async fn a_bad_zip_is_refused_in_plain_words() {
    let app = App::start().await;
    let ana = app.person("ana");
    let path = format!("/v1/resources/{}/archive", ana.create("skill", "S").await);
    let whole = zip(&[("SKILL.md", SKILL)]);
    let mut locked = whole.clone();
    let listed = whole.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    (locked[6], locked[listed + 8]) = (1, 1);
    for (file, detail) in [
        (SKILL.into(), "this file is not a ZIP"),
        (whole[..60].to_vec(), "the ZIP is damaged or incomplete; save or download it again"),
        (locked, "the ZIP needs a password; save a copy without one"),
        (zip(&[("SKILL.md", SKILL), ("a/b", "1"), ("a\\b", "2")]), "the ZIP holds \"a/b\" twice"),
    ] {
        assert_eq!(ana.send("PUT", &path, file).await.refused(422, "invalid_request"), detail);
    }
}

#[tokio::test]
async fn blanks_are_found_as_people_write_them() {
    let app = App::start().await;
    let code = r#"${{ github.ref }} ${{secrets.KEY}} style={{color: red}} {{#if a}} {{"a": 1}}"#;
    let blanks =
        "{{customer's name}} {{date (dd/mm)}} {{ชื่อลูกค้า}} {{te\u{302}n}} {{ tên\u{a0}}} ${{price}}";
    let text = format!("{blanks} \\{{{{kept}}}} {code}");
    let new = json!({"type": "prompt", "name": "P", "content": {"text": text}});
    let made = app.person("ana").post("/v1/resources", new).await.expect(201);
    let names = json!(["customer's name", "date (dd/mm)", "ชื่อลูกค้า", "tên", "price"]);
    assert_eq!(made["content"]["arguments"], names);

    let path = format!("/v1/resources/{}/pieces", made["id"].as_str().unwrap());
    let pieces = app.person("ana").get(&path).await.expect(200)["pieces"].take();
    assert_eq!(
        pieces.as_array().unwrap()[10..],
        [json!(" $"), json!("price"), json!(format!(" {{{{kept}}}} {code}"))]
    );
}

#[tokio::test]
async fn a_skill_folder_goes_in_and_out_as_a_zip() {
    let app = App::start().await;
    let ana = app.person("ana");
    let path = format!("/v1/resources/{}", ana.create("skill", "S").await);
    let upload = async |files: &[(&str, &str)]| {
        ana.send("PUT", &format!("{path}/archive"), zip(files)).await
    };
    let as_saved = [
        vec![("SKILL.md", SKILL), ("notes/a.txt", "a")],
        vec![
            ("My Skill/skill.md", SKILL),
            ("My Skill\\notes\\a.txt", "a"),
            ("__MACOSX/._x", ""),
            (".DS_Store", ""),
        ],
    ];
    for files in as_saved {
        let listed = json!([{"name": "notes/a.txt", "media_type": "text/plain", "size": 1}]);
        assert_eq!(
            upload(&files).await.expect(200)["content"],
            json!({"text": SKILL, "files": listed})
        );
    }
    upload(&[("notes.txt", "a")]).await.refused(422, "invalid_request");
    upload(&[("SKILL.md", SKILL), ("../a.txt", "a")]).await.refused(422, "invalid_request");
    let names: Vec<String> = (0..2_001).map(|n| n.to_string()).collect();
    upload(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>())
        .await
        .refused(413, "too_large");

    assert_eq!(ana.get(&format!("{path}/files?name=notes/a.txt")).await.text(), "a");
    let mut archive =
        zip::ZipArchive::new(Cursor::new(ana.get(&format!("{path}/archive")).await.bytes)).unwrap();
    let mut text = String::new();
    archive.by_name("quote-check/SKILL.md").unwrap().read_to_string(&mut text).unwrap();
    assert_eq!((text.as_str(), archive.len()), (SKILL, 2));
}

#[tokio::test]
async fn an_artifact_is_served_so_that_it_cannot_run() {
    let app = App::start().await;
    let ana = app.person("ana");
    let path = format!("/v1/resources/{}/file", ana.create("artifact", "A").await);
    ana.get(&path).await.not_found();
    for (name, media_type) in
        [("b%C3%A1o%22.html", "text/html"), ("a.svg", "image/svg+xml"), ("a.js", "text/plain")]
    {
        ana.send("PUT", &format!("{path}?name={name}"), "<script>1</script>").await.expect(200);
        let file = ana.get(&path).await;
        assert!(file.header("content-type").starts_with(media_type));
        assert!(file.header("content-security-policy").starts_with("sandbox; default-src 'none'"));
        assert!(file.header("content-disposition").ends_with(name));
        assert_eq!(
            (file.header("x-content-type-options"), file.text().as_str()),
            ("nosniff", "<script>1</script>")
        );
    }
}

#[tokio::test]
async fn an_id_that_is_made_anew_gets_nothing_of_the_old_resource() {
    let app = App::start().await;
    let prompt =
        json!({"kind": "resource", "id": "p", "type": "prompt", "name": "P", "owner": "ana"});
    app.import_records(json!([prompt])).await;
    app.person("ana")
        .patch("/v1/resources/p", json!({"content": {"text": "Old"}}))
        .await
        .expect(200);
    app.import_records(json!([{"kind": "resource", "id": "p", "deleted": true}, prompt])).await;
    assert!(app.person("ana").get("/v1/resources/p").await.expect(200)["content"].is_null());
}
