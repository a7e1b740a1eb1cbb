//! An agent that is bound to `*`.

use serde_json::json;

use super::Stage;
use crate::agents::rig::{MANIFEST, webhook};

#[tokio::test]
async fn it_searches_its_persons_own_bases_and_the_org_wide_ones_and_no_others() {
    let stage = Stage::start().await;
    let bases = [
        ("mine", "bo", json!({})),
        ("public", "ana", json!({"org_wide": true})),
        ("denied", "ana", json!({"org_wide": true, "deny": [{"person": "bo"}]})),
        ("shared", "ana", json!({"allow": [{"person": "bo"}]})),
        ("hers", "ana", json!({})),
        ("confined", "ana", json!({"org_wide": true})),
    ];
    for (id, owner, mut record) in bases.clone() {
        let fields = json!({"kind": "resource", "id": id, "type": "knowledge_base", "name": id,
            "owner": owner});
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        stage.app.import_records(json!([record])).await;
        let path = format!("/v1/knowledge/{id}/documents?name=note.txt");
        stage.person(owner).send("POST", &path, format!("Discount {id}-word")).await.expect(201);
    }
    let (ana, only) = (stage.person("ana"), json!({"only": true, "to": []}));
    ana.put("/v1/knowledge/confined/outlets", only).await.expect(200);
    stage.edit(|manifest| manifest["knowledge_bases"] = json!(["pricing", "*"])).await;
    assert_eq!(ana.get(MANIFEST).await.expect(200)["knowledge_bases"], json!(["*", "pricing"]));

    let given = |sent: &str| {
        let ids = bases.iter().map(|(id, ..)| *id);
        ids.filter(|id| sent.contains(&format!("{id}-word"))).collect::<Vec<_>>()
    };
    let (sent, _) = stage.exchange("discount", "Yes").await;
    assert!(sent.contains("37 percent"));
    assert_eq!(given(&sent), ["mine", "public"]);
    stage.send("bo", &stage.open_together(&["bo", "cy"]).await, "discount").await;
    assert_eq!(given(&stage.hook.next().await.body.to_string()), ["public"]);

    let mut elsewhere = webhook(&stage.hook.url);
    elsewhere["knowledge_bases"] = json!(["*"]);
    ana.put(MANIFEST, elsewhere).await.expect(422);
}
