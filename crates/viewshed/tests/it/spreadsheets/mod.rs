//! People from a spreadsheet, and back into one.

mod dates;
mod denies;
mod files;
mod rights;
mod sizes;
mod workbooks;

use serde_json::{Value, json};

use crate::support::{App, Client, Reply};

async fn upload(client: &Client, file: impl AsRef<[u8]>) -> Reply {
    client.send("POST", "/v1/people.csv", file).await
}

async fn export(app: &App) -> String {
    let reply = app.admin().get("/v1/people.csv").await;
    assert_eq!((reply.status, reply.header("content-type")), (200, "text/csv; charset=utf-8"));
    reply.text()
}

async fn person(app: &App, id: &str) -> Value {
    app.admin().get(&format!("/v1/people/{id}")).await.expect(200)
}

#[tokio::test]
async fn the_command_matches_people_by_email_and_units_by_name() {
    let app = App::start().await;
    let (path, before) = (app.store.path("people.csv"), export(&app).await);
    let file = "Groups,EMAIL,Name,Department,Desk\n\
                contractors|Night shift,ANA@example.com,,legal,4\n\
                night  SHIFT;,lan@example.com,Trần Lan,Research,5\n";
    std::fs::write(&path, file).unwrap();
    let mut report = app.store.run(&["import", "--org", "acme", "--dry-run", &path]).await;
    assert_eq!(export(&app).await, before);
    assert_eq!(
        report["changes"],
        json!({"department.created": 1, "group.created": 1, "person.created": 1, "person.updated": 1})
    );
    assert_eq!(report["ignored_columns"], json!(["Desk"]));
    assert_eq!(report["people"][0]["leaves"], json!(["Sales"]));

    report["dry_run"] = false.into();
    assert_eq!(app.store.run(&["import", "--org", "acme", &path]).await, report);
    let after = export(&app).await;
    assert!(after.contains(r#""ana@example.com","Ana","Legal","Contractors; Night shift""#));
    assert!(after.contains(r#""lan@example.com","Trần Lan","Research","Night shift","","""#));
    assert_eq!(app.store.run(&["import", "--org", "acme", &path]).await["changes"], json!({}));
}

#[tokio::test]
async fn a_column_left_out_changes_nothing_and_an_empty_cell_clears() {
    let app = App::start().await;
    let mut bo = person(&app, "bo").await;
    upload(&app.admin(), "email,timezone,locale\nbo@example.com,asia/tokyo,VI_vn")
        .await
        .expect(200);
    (bo["timezone"], bo["locale"]) = (json!("Asia/Tokyo"), json!("vi-VN"));
    assert_eq!(person(&app, "bo").await, bo);

    let blank = "email,name,department,groups,locale,timezone\nbo@example.com,,,,,";
    upload(&app.admin(), blank).await.expect(200);
    (bo["department"], bo["groups"]) = (Value::Null, json!([]));
    assert_eq!(person(&app, "bo").await, bo);
}

#[tokio::test]
async fn an_export_holds_no_formula_and_imports_unchanged() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "department", "id": "d", "name": "@SUM(A1)"},
        {"kind": "group", "id": "g1", "name": "+Ops; Europe|Asia"},
        {"kind": "group", "id": "g2", "name": "Contractors"},
        {"kind": "person", "id": "p", "name": "=1+1, \"two\"", "email": "-p@example.com",
            "department": "d", "groups": ["g1", "g2"]},
        {"kind": "person", "id": "q", "name": "'t Hooft", "email": "q@example.com"},
    ]))
    .await;
    let file = export(&app).await;
    let row = r#""'-p@example.com","'=1+1, ""two""","'@SUM(A1)","'+Ops; Europe|Asia; Contractors""#;
    assert!(file.starts_with('\u{feff}') && file.contains(row), "{file}");
    assert_eq!(upload(&app.admin(), file).await.expect(200)["changes"], json!({}));

    let unclear = upload(&app.admin(), "email,groups\ncy@example.com,Contractors").await;
    assert!(unclear.refused(422, "invalid_request").contains("several groups"));
}

#[tokio::test]
async fn a_dry_run_shows_old_values_or_every_bad_row() {
    let app = App::start().await;
    upload(&app.admin(), "email,timezone\nana@example.com,Europe/Paris").await.expect(200);
    let dry_run =
        async |file: &str| app.admin().send("POST", "/v1/people.csv?dry_run=true", file).await;
    let report = dry_run("email,name,timezone\nana@example.com,Ana Núñez,Asia/Tokyo").await;
    assert_eq!(
        report.expect(200)["people"][0]["changed"],
        json!([
            {"field": "name", "before": "Ana", "after": "Ana Núñez"},
            {"field": "timezone", "before": "Europe/Paris", "after": "Asia/Tokyo"},
        ])
    );

    let file = format!("email,name\nnew@example.com,\nlan@example.com,Lan\n{}", "x,X\n".repeat(60));
    let detail = dry_run(&file).await.refused(422, "invalid_request");
    let lines: Vec<_> = detail.lines().collect();
    assert_eq!(lines[0], "row 2: new@example.com is new here, and needs a name");
    assert!(lines[1].starts_with("row 4: ") && lines[49].starts_with("row 52: "), "{detail}");
    assert_eq!(lines[50..], ["and 11 more"]);
}
