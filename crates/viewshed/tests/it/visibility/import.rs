use std::process::Stdio;

use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::support::{App, Store, json_lines};

const EXAMPLE: &str = include_str!("../../../../../examples/company.jsonl");

#[tokio::test]
async fn a_wrong_import_changes_nothing_and_names_the_line_and_cause() {
    let app = App::start().await;
    app.import(r#"{"kind":"resource","id":"r","type":"agent","name":"R"}"#).await;
    let before = app.store.text(&["export", "--org", "acme"]).await;
    let faults = [
        ("{oops", "malformed JSON"),
        (r#"{"kind":"team","id":"t"}"#, "team"),
        (r#"{"kind":"group","id":"a b","name":"A"}"#, "not an id"),
        (r#"{"kind":"group","id":"g"}"#, "needs a name"),
        (r#"{"kind":"group","id":"g","name":"G","colour":"red"}"#, "colour"),
        (r#"{"kind":"role","id":"x","name":"X","capabilities":["fly"]}"#, "fly"),
        (r#"{"kind":"person","id":"ana","groups":["later"]}"#, "no group \"later\""),
        (r#"{"kind":"person","id":"ana","timezone":"Mars"}"#, "time zone"),
        (r#"{"kind":"person","id":"ana","email":"bo@example.com"}"#, "already the email"),
        (r#"{"kind":"person","id":"ana","suspended":"yes"}"#, "suspended"),
        (r#"{"kind":"resource","id":"r","type":"skill"}"#, "cannot change"),
        (r#"{"kind":"resource","id":"r","owner":"nobody"}"#, "no person"),
        (r#"{"kind":"resource","id":"r","created_at":"01/02/2026"}"#, "created_at"),
        (r#"{"kind":"resource","id":"r","deny":[{"group":"nobody"}]}"#, "no group"),
        (r#"{"kind":"resource","id":"r","allow":[{"group":"new","person":"bo"}]}"#, "exactly one"),
    ];
    for (line, cause) in faults {
        let file = format!("{}\n\n{line}\n", r#"{"kind":"group","id":"new","name":"New"}"#);
        let detail =
            app.key().send("POST", "/v1/import", file).await.expect(422)["detail"].to_string();
        assert!(
            detail.starts_with("\"line 3: ") && detail.replace('\\', "").contains(cause),
            "{line}: {detail}"
        );
    }
    let reborn = r#"{"kind":"person","id":"cy","deleted":true}
        {"kind":"person","id":"cy","name":"Another","email":"cy@example.com"}"#;
    let detail = app.key().send("POST", "/v1/import", reborn).await.refused(422, "invalid_request");
    assert!(detail.starts_with("line 2: ") && detail.contains("made anew"));
    let latin = app
        .key()
        .send("POST", "/v1/import", b"\n{\"kind\":\"group\",\"id\":\"g\",\"name\":\"Caf\xe9\"}")
        .await;
    assert!(latin.refused(422, "invalid_request").starts_with("line 2: this is not UTF-8"));
    assert_eq!(app.store.text(&["export", "--org", "acme"]).await, before);
}

#[tokio::test]
async fn a_file_as_windows_saves_it_gives_the_same_result() {
    let store = Store::new().await;
    store.create_org("acme").await;
    let windows = format!("\u{feff}{}\r\n  \r\n", EXAMPLE.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (path, mut reports) = (store.path("company.jsonl"), Vec::new());
    for bytes in [EXAMPLE.as_bytes(), windows.as_bytes(), &utf16] {
        std::fs::write(&path, bytes).unwrap();
        reports.push(store.run(&["import", "--org", "acme", &path, "--dry-run"]).await);
    }
    assert_eq!(reports[0]["changes"]["person.created"], 8);
    assert!(reports.iter().all(|report| *report == reports[0]));
    assert_eq!(store.count_rows("people").await, 1, "a dry run saves nothing");
}

#[tokio::test]
async fn a_field_left_out_keeps_its_value_and_no_deny_is_dropped_unasked() {
    let app = App::start().await;
    let line = |fields: &str| format!(r#"{{"kind":"resource","id":"r",{fields}}}"#);
    app.import(&line(r#""type":"agent","name":"R","owner":"ana","allow":[{"person":"cy"}],"deny":[{"person":"bo"}]"#)).await;
    let first = app.admin().sharing("r").await;
    assert_eq!(
        app.import(&line(r#""allow":[{"person":"cy"}],"deny":[]"#)).await["changes"],
        json!({})
    );

    app.import(&line(r#""allow":[{"person":"max"}],"deny":[{"person":"eve"}]"#)).await;
    let second = app.admin().sharing("r").await;
    assert_eq!(
        (&second["version"], &second["owner"], &second["deny"][0]),
        (&json!(2), &first["owner"], &first["deny"][0])
    );
    assert!(!app.person("cy").sees("r").await && app.person("max").sees("r").await);

    let replace = async |fields| {
        app.key().send("POST", "/v1/import?replace_denies=true", line(fields)).await.expect(200)
    };
    replace(r#""owner":null"#).await;
    assert_eq!(app.admin().sharing("r").await["deny"], second["deny"]);
    replace(r#""deny":[]"#).await;
    let last = app.admin().sharing("r").await;
    assert_eq!(
        (&last["deny"], &last["owner"], &last["version"]),
        (&json!([]), &json!(null), &json!(4))
    );
}

#[tokio::test]
async fn a_command_beside_the_server_binds_its_next_request_however_large() {
    let app = App::start().await;
    let (path, ana) = (app.store.path("many.jsonl"), app.person("ana"));
    // The second is too large for the log, so the server loads a snapshot.
    for count in [3, 25_010] {
        let line = |n| {
            format!(
                "{}\n",
                json!({"kind": "resource", "id": format!("r{n}"), "type": "skill", "name": "R", "owner": "ana"})
            )
        };
        std::fs::write(&path, (0..count).map(line).collect::<String>()).unwrap();
        app.store.run(&["import", "--org", "acme", &path]).await;
        assert_eq!(ana.get("/v1/resources").await.expect(200)["total"], count);
    }
}

#[tokio::test]
async fn a_piped_import_that_is_saved_in_parts_is_whole_and_audited_as_one() {
    let app = App::start().await;
    let skill = |id: &str, description: &str| {
        json!({"kind": "resource", "id": id, "type": "skill", "name": "ÿ", "owner": "ana",
               "description": description})
    };
    app.import_records(json!([skill("z", "old")])).await;
    // `z` is deleted in the first part, and made anew in the second.
    let texts = ["", "ÿ\u{1f},\"\n", "[]"];
    let mut lines = vec![json!({"kind": "resource", "id": "z", "deleted": true}), skill("z", "")];
    lines.extend((0..25_087).map(|n| skill(&format!("r{n}"), texts[n % 3])));
    let mut command = app.store.command(&["import", "--org", "acme", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(json_lines(&lines).as_bytes()).await.unwrap();
    let report = child.wait_with_output().await.unwrap().stdout;
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert_eq!(report["changes"], json!({"resource.created": 25_088, "resource.deleted": 1}));

    let ana = app.person("ana");
    assert_eq!(ana.get("/v1/resources").await.expect(200)["total"], 25_088);
    for n in [0, 1, 2, 9_999, 25_086] {
        let resource = ana.get(&format!("/v1/resources/r{n}")).await.expect(200);
        assert_eq!(
            (&resource["name"], &resource["description"]),
            (&json!("ÿ"), &json!(texts[n % 3]))
        );
    }
}
