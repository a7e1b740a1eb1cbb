//! The naive model, against three nodes: the one that writes, one that follows the log, and one
//! that starts from a snapshot.

#[path = "../../../../viewshed-core/tests/agreement/reference.rs"]
mod reference;

use rand::SeedableRng;
use rand::rngs::StdRng;
use reference::{Change, Target, World};
use serde_json::{Value, json};

use crate::support::{Org, Server, Store, ids};

fn rule((kind, id): &Target) -> Value {
    json!({*kind: id})
}

async fn make(server: &Server, org: &Org, change: Change) {
    let line = match change {
        Change::AddUnit((kind, id)) => json!({"kind": kind, "id": id, "name": id}),
        Change::PutPerson(id, p) => json!({
            "kind": "person", "id": id, "name": p.name.0, "email": format!("{id}@example.com"),
            "department": p.department, "groups": p.groups, "suspended": p.suspended, "disabled": p.disabled,
        }),
        Change::PutResource(id, r) => json!({
            "kind": "resource", "id": id, "type": r.kind, "name": r.name.0, "owner": r.owner, "org_wide": r.org_wide,
            "created_at": format!("2026-01-01T00:00:0{}Z", r.created),
            "allow": r.allow.iter().map(|((kind, id), pushed)| json!({*kind: id, "pushed": pushed})).collect::<Vec<_>>(),
            "deny": r.deny.iter().map(rule).collect::<Vec<_>>(),
        }),
        Change::DeleteResource(id) => json!({"kind": "resource", "id": id, "deleted": true}),
        Change::DeleteUnit((kind, id)) => {
            return drop(
                server
                    .bearer(&org.admin_token)
                    .delete(&format!("/v1/{kind}s/{id}"))
                    .await
                    .expect(204),
            );
        }
        Change::RemovePerson(id) => {
            return drop(
                server
                    .bearer(&org.admin_token)
                    .delete(&format!("/v1/people/{id}"))
                    .await
                    .expect(204),
            );
        }
        Change::Shelve(person, id, add) => {
            let state = json!({"state": if add { "shelf" } else { "removed" }});
            return drop(
                server
                    .person(org, &person)
                    .put(&format!("/v1/library/{id}"), state)
                    .await
                    .expect(200),
            );
        }
    };
    server.bearer(&org.key).post("/v1/import?replace_denies=true", line).await.expect(200);
}

async fn assert_agreement(server: &Server, org: &Org, world: &World, with_library: bool) {
    let admin = server.bearer(&org.admin_token);
    for person in world.people.keys() {
        let client = server.person(org, person);
        let is_active = world.decide(person, "").0 != "inactive";
        assert_eq!(client.get("/v1/me").await.status, if is_active { 200 } else { 401 });
        for id in world.resources.keys() {
            let (step, targets) = world.decide(person, id);
            let why = admin
                .get(&format!("/v1/visibility/resources/{id}/explain?person={person}"))
                .await
                .expect(200);
            assert_eq!(
                (&why["step"], &why["visible"]),
                (&json!(step), &json!(world.sees(person, id)))
            );
            let rules = why["rules"].as_array().unwrap();
            assert_eq!(rules.len(), targets.len());
            assert!(targets.iter().all(|(kind, id)| rules.iter().any(|rule| rule[kind] == *id)));
            assert!(!is_active || client.sees(id).await == world.sees(person, id));
        }
        for (sort, by_name) in [("newest", false), ("name", true)].into_iter().filter(|_| is_active)
        {
            let listed = client.all(&format!("/v1/resources?limit=2&sort={sort}")).await;
            assert_eq!(ids(&listed), world.list(by_name, |id, _| world.sees(person, id)));
        }
        for state in
            ["shelf", "offered", "removed"].into_iter().filter(|_| is_active && with_library)
        {
            let listed = client.all(&format!("/v1/library?limit=2&state={state}")).await;
            assert_eq!(
                ids(&listed),
                world.list(false, |id, _| world.library_state(person, id) == Some(state))
            );
        }
    }
    for id in world.resources.keys() {
        let audience = admin.all(&format!("/v1/visibility/resources/{id}/audience?limit=3")).await;
        let modelled: Vec<_> =
            ids(&audience).into_iter().filter(|id| !id.starts_with("per_")).collect();
        assert_eq!(modelled, world.audience(id));
    }
}

#[tokio::test]
async fn every_node_and_an_export_agree_with_the_reference() {
    let store = Store::new().await;
    let (writer, follower) = (store.serve(&[]).await, store.serve(&[]).await);
    for seed in 0..2 {
        let org = store.create_org(&format!("seed-{seed}")).await;
        let (mut random, mut world) = (StdRng::seed_from_u64(seed), World::default());
        for _ in 0..2 {
            for _ in 0..90 {
                make(&writer, &org, world.change(&mut random, 12)).await;
            }
            assert_agreement(&writer, &org, &world, true).await;
            assert_agreement(&follower, &org, &world, true).await;
        }
        assert_agreement(&store.serve(&[]).await, &org, &world, true).await;

        let copy = store.create_org(&format!("copy-{seed}")).await;
        let export = store.text(&["export", "--org", &org.slug]).await;
        writer.bearer(&copy.key).send("POST", "/v1/import", &export).await.expect(200);
        assert_agreement(&follower, &copy, &world, false).await;
        let again = writer.bearer(&org.key).send("POST", "/v1/import", &export).await.expect(200);
        assert_eq!(
            again["changes"],
            json!({}),
            "an export is already in step with its own organisation"
        );
    }
}
