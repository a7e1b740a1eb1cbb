//! Lists whose items can each be large.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{crowded_resource, groups, load, rules, start_afresh, within_bound};
use crate::support::{App, Reply};

/// A page, without the bulk of its items.
#[derive(Deserialize)]
struct Outline {
    items: Vec<Item>,
    total: Option<usize>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    id: Option<String>,
    position: Option<usize>,
    #[serde(default)]
    deny: Vec<IgnoredAny>,
    #[serde(default)]
    groups: Vec<IgnoredAny>,
}

fn outline(reply: Reply) -> Outline {
    assert_eq!(reply.status, 200);
    serde_json::from_slice(&reply.bytes).unwrap()
}

impl Outline {
    fn ids(&self) -> Vec<String> {
        self.items.iter().map(|item| item.id.clone().unwrap()).collect()
    }
}

#[tokio::test]
async fn a_page_of_resources_with_the_most_rules_is_whole_and_in_order() {
    let mut app = App::start().await;
    let ids: Vec<String> = (0..100).map(|n| format!("r{n:03}")).collect();
    load(&app, groups().chain(ids.iter().map(|id| crowded_resource(id)))).await;
    start_afresh(&mut app).await;
    let (dee, path) = (app.person("dee"), "/v1/visibility/inventory?sort=name");

    let most = outline(within_bound(&app, dee.get(&format!("{path}&limit=90"))).await);
    assert_eq!((most.ids(), most.total), (ids[..90].to_vec(), Some(100)));
    assert!(most.items.iter().all(|item| item.deny.len() == 2_000));
    let rest = outline(dee.get(&format!("{path}&cursor={}", most.next_cursor.unwrap())).await);
    assert_eq!((rest.ids(), rest.next_cursor), (ids[90..].to_vec(), None));
    assert_eq!(outline(dee.get(&format!("{path}&limit=7&page=3")).await).ids(), ids[14..21]);

    let batch = format!("/v1/visibility/resources?ids={}", ids.join(","));
    assert_eq!(outline(within_bound(&app, dee.get(&batch)).await).ids(), ids);
    let portal = app.signed_in("dee").await;
    assert_eq!(within_bound(&app, portal.get("/review")).await.status, 200);
    let sheet = within_bound(&app, portal.get("/review/inventory.csv")).await;
    assert_eq!(sheet.text().lines().count(), 101);
}

#[tokio::test]
async fn a_long_page_breaks_off_when_its_reader_is_suspended() {
    let app = App::start().await;
    load(&app, groups().chain((0..50).map(|n| crowded_resource(&format!("r{n}"))))).await;
    let page = app.person("dee").request("GET", "/v1/visibility/inventory").send().await.unwrap();
    app.admin().patch("/v1/people/dee", json!({"suspended": true})).await.expect(200);
    assert!(page.bytes().await.is_err());
}

#[tokio::test]
async fn fifty_saves_of_the_most_rules_leave_a_trail_that_can_be_read() {
    let mut app = App::start().await;
    load(&app, groups().chain([crowded_resource("r")])).await;
    for version in 1..=50 {
        let (first, second) = (rules(0..2_000), rules(2_000..4_000));
        let (allow, deny) = if version % 2 == 0 { (first, second) } else { (second, first) };
        let save = json!({"version": version, "level": "restricted", "allow": allow, "deny": deny});
        assert_eq!(app.person("dee").put("/v1/visibility/resources/r", save).await.status, 200);
    }
    start_afresh(&mut app).await;

    let (portal, dee) = (app.signed_in("dee").await, app.person("dee"));
    for path in ["/review/audit?resource=r", "/resources/r/history"] {
        let page = within_bound(&app, portal.get(path)).await;
        assert!(page.bytes.len() < 3 << 20, "{path} has {} bytes", page.bytes.len());
        assert_eq!(page.text().matches("No longer hidden from").count(), 48);
        assert!(page.text().contains("1,950"));
    }
    let trail = outline(within_bound(&app, dee.get("/v1/audit?resource=r&limit=200")).await);
    let positions: Vec<_> = trail.items.iter().map(|item| item.position.unwrap()).collect();
    assert!(positions.len() == 51 && positions.is_sorted_by(|newer, older| newer > older));
    let history = dee.get("/v1/visibility/resources/r/history?limit=200");
    assert_eq!(outline(within_bound(&app, history).await).items.len(), 51);
    let export = within_bound(&app, dee.get("/v1/audit?resource=r&format=jsonl")).await;
    assert_eq!(export.text().lines().count(), 51);

    let page = portal.get("/review/audit?resource=r").await.text();
    let link =
        page.split('"').find(|text| text.starts_with("/v1/audit?format=jsonl&#38;after=")).unwrap();
    let entry = portal.get(&link.replace("&#38;", "&")).await.expect(200);
    assert_eq!(entry["position"], positions[0]);
    assert_eq!(entry["before"]["allow"].as_array().unwrap().len(), 2_000);
    assert_eq!(app.store.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

#[tokio::test]
async fn a_page_of_people_in_very_many_groups_is_whole() {
    let mut app = App::start().await;
    let ids: Vec<String> = (0..4_000).map(|n| format!("{n:0128}")).collect();
    let groups = ids.iter().map(|id| json!({"kind": "group", "id": id, "name": "G"}));
    let people = (0..150).map(|n| {
        json!({"kind": "person", "id": format!("p{n}"), "name": "P", "email": format!("{n}@x.test"), "groups": ids})
    });
    load(&app, groups.chain(people)).await;
    start_afresh(&mut app).await;
    for path in ["/v1/people?q=x.test&".into(), format!("/v1/groups/{}/members?", ids[0])] {
        let page = outline(within_bound(&app, app.admin().get(&format!("{path}limit=200"))).await);
        assert!(page.items.len() == 150 && page.items.iter().all(|it| it.groups.len() == 4_000));
    }
}
