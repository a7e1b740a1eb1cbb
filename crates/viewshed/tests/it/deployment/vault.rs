//! The vault knows every stored secret.

use serde_json::json;
use viewshed_core::Id;
use viewshed_store::backup;
use viewshed_store::sealed::{COLUMNS, Place};

use crate::operations::{restore, tamper};
use crate::sso::browser::Company;

#[tokio::test]
async fn every_sealed_column_is_listed() {
    let tables = backup::tables(backup::latest_format()).await.unwrap();
    let mut stored: Vec<(&str, &str)> = (tables.iter())
        .flat_map(|table| table.columns.iter().map(|column| (&*table.name, &*column.name)))
        .filter(|(_, column)| column.starts_with("sealed"))
        .collect();
    stored.sort_unstable();
    let listed: Vec<_> = COLUMNS.iter().map(|column| (column.table, column.name)).collect();
    assert_eq!(listed, stored, "list it, in order, in viewshed-store's sealed.rs");
}

#[test]
fn places_are_the_ones_that_stored_secrets_were_sealed_for() {
    let [org, id] = ["o", "i"].map(|id| Id::new(id).unwrap());
    assert_eq!(Place::agent_keys(&org, &id).parts(), ["agent keys", "o", "i"]);
    assert_eq!(Place::app_secret(&org, &id).parts(), ["app secret", "o", "i"]);
    assert_eq!(Place::model_key(&org, &id).parts(), ["model key", "o", "i"]);
    assert_eq!(Place::sign_in_secret(&org).parts(), ["sso client secret", "o"]);
    assert_eq!(Place::source_secret(&org, &id).parts(), ["source", "o", "i"]);
}

#[tokio::test]
async fn a_restore_names_the_secrets_that_do_not_open() {
    let Company { mut app, provider } = Company::start(json!({})).await;
    let model = json!({"name": "M", "url": provider.issuer, "model": "m", "api_key": "key"});
    let model = app.admin().post("/v1/models", model).await.expect(201)["id"].clone();
    let backup = app.store.text(&["backup", "-"]).await;
    assert_eq!(restore(&mut app, &backup, &["--move"]).await["unopened_secrets"], json!([]));

    let misplace = [
        "UPDATE models SET sealed_key = (SELECT sealed_secret FROM sso_providers)",
        "UPDATE sso_providers SET sealed_secret = substr(sealed_secret, 2)",
    ];
    tamper(&app.store, &misplace).await;
    let backup = app.store.text(&["backup", "-"]).await;
    assert_eq!(
        restore(&mut app, &backup, &[]).await["unopened_secrets"],
        json!([
            {"org": "acme", "secret": "a model's API key", "id": model},
            {"org": "acme", "secret": "the identity provider's client secret", "id": null},
        ])
    );
}
