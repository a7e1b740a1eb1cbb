use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::agents::rig::{LOOPBACK, MANIFEST, Rig, SCOPES, text, webhook};
use crate::meaning::{StandIn, until_embedded};

pub const WORDS: [&str; 4] = ["alpha", "beta", "gamma", "delta"];
/// One of each type, in the world that has them.
pub const HIDDEN_IDS: [&str; 6] = ["h0", "h1", "h2", "h3", "h4", "h5"];
const TYPES: [&str; 6] =
    ["agent", "skill", "prompt", "knowledge_base", "connected_app", "artifact"];
const VISIBLE: usize = 12;

pub struct World {
    pub rig: Rig,
    /// The generated ids that Bo knows.
    pub own: Vec<String>,
    /// None in the world where nothing is hidden.
    hidden: Option<StdRng>,
    hidden_made: usize,
    hidden_bases: Vec<String>,
}

fn words(random: &mut StdRng, most: usize) -> String {
    let count = random.random_range(1..=most);
    (0..count).map(|_| *WORDS.choose(random).unwrap()).collect::<Vec<_>>().join(" ")
}

impl World {
    /// The visible part follows from `seed` alone. Hidden things are made in between, so that any
    /// counter that they share with it moves.
    pub async fn build(seed: u64, with_hidden: bool, model: Option<&StandIn>) -> Self {
        let hidden = with_hidden.then(|| StdRng::seed_from_u64(!seed));
        let mut rig = Rig::start().await.with_document().await;
        if let Some(model) = model {
            rig.app.restart(&[LOOPBACK, &model.flags()].concat()).await;
        }
        let mut world =
            Self { rig, own: Vec::new(), hidden, hidden_made: 0, hidden_bases: Vec::new() };
        let mut random = StdRng::seed_from_u64(seed);
        world.rig.grant("bo", &SCOPES).await;
        world.rig.grant("ana", &SCOPES).await;
        for number in 0..VISIBLE {
            world.hidden_activity().await;
            let ways = [
                json!({"owner": "bo"}),
                json!({"owner": "ana", "org_wide": true}),
                json!({"owner": "ana", "allow": [{"department": "sales", "pushed": true}]}),
                json!({"owner": "ana", "allow": [{"person": "bo"}]}),
            ];
            let way = ways.choose(&mut random).unwrap().clone();
            add(&world.rig, &mut random, &format!("v{number}"), TYPES[number % 6], way).await;
            let (bo, state) =
                (world.rig.person("bo"), *["shelf", "removed"].choose(&mut random).unwrap());
            bo.put(
                &format!("/v1/library/v{}", random.random_range(0..VISIBLE)),
                json!({"state": state}),
            )
            .await;
            bo.post("/v1/knowledge/me/statements", json!({"text": words(&mut random, 5)}))
                .await
                .expect(201);
        }
        world.share_a_withheld_answer().await;
        // How long a vector takes is timing. Hidden ones are still being made from here on.
        for base in ["v3", "v9", "pricing", "me"] {
            until_embedded(&world.rig.person("bo"), base).await;
        }
        world
    }

    /// Bo sees the artifact, and nothing of its file or sources, which differ between the worlds.
    async fn share_a_withheld_answer(&mut self) {
        let (rig, ana) = (&self.rig, self.rig.person("ana"));
        ana.post("/v1/knowledge/me/statements", json!({"text": "omega"})).await.expect(201);
        let asked = rig.ask("ana", "A question of Ana's").await;
        rig.search(&asked.data, "omega").await;
        rig.search(&asked.data, "alpha").await;
        let reply = rig.reply(&asked.data, &"omega ".repeat(1 + self.hidden_made)).await;
        let saved =
            ana.post(&format!("/v1/messages/{reply}/artifact"), json!({"name": "Saved"})).await;
        let id = text(&saved.expect(201)["id"]);
        let allow = json!([{"person": "bo", "pushed": true}]);
        ana.share(&id, "restricted", allow, json!([])).await.expect(200);
        self.own.push(id);
    }

    /// The same in both worlds, apart from the generated ones.
    pub fn ids(&self) -> Vec<String> {
        let fixed = HIDDEN_IDS.into_iter().chain(["helper", "pricing", "me", "ana", "contractors"]);
        (0..6)
            .map(|n| format!("v{n}"))
            .chain(fixed.map(String::from))
            .chain(self.own.clone())
            .collect()
    }

    pub async fn hidden_activity(&mut self) {
        let Some(random) = &mut self.hidden else { return };
        let (rig, ana) = (&self.rig, self.rig.person("ana"));
        let (id, kind) = (format!("h{}", self.hidden_made), TYPES[self.hidden_made % 6]);
        self.hidden_made += 1;

        // Some are Bo's to see and shelve for a while, and are denied afterwards.
        let was_visible = random.random_bool(0.5);
        let way =
            json!({"owner": "ana", "org_wide": was_visible, "allow": [{"department": "legal"}]});
        add(rig, random, &id, kind, way).await;
        if was_visible {
            rig.person("bo").put(&format!("/v1/library/{id}"), json!({"state": "removed"})).await;
            if kind == "agent" {
                let path = format!("/v1/conversations/{}", rig.open("bo", &id).await);
                rig.person("bo").patch(&path, json!({"title": "alpha"})).await.expect(200);
                rig.person("bo").get("/v1/conversations?q=alpha").await.expect(200);
            }
            rig.app.deny(&id, json!({"group": "contractors"})).await;
        }
        if kind == "knowledge_base" {
            self.hidden_bases.push(id);
            let mut manifest = webhook(&rig.hook.url);
            manifest["knowledge_bases"] =
                self.hidden_bases.iter().map(String::as_str).chain(["pricing"]).collect();
            ana.put(MANIFEST, manifest).await.expect(200);
        }
        ana.post("/v1/knowledge/me/statements", json!({"text": words(random, 9)}))
            .await
            .expect(201);
        let asked = rig.ask("ana", "A question of Ana's about alpha").await;
        let attach = format!("/v1/conversations/{}/attachments?name=a.txt", asked.conversation);
        ana.send("POST", &attach, words(random, 9)).await.expect(201);
        rig.search(&asked.data, "alpha").await;
        let reply = rig.reply(&asked.data, "An answer for Ana").await;
        let saving = format!("/v1/messages/{reply}/artifact");
        ana.post(&saving, json!({"name": "alpha"})).await.expect(201);
        ana.delete(&format!("/v1/resources/{}", ana.create(kind, "alpha").await)).await.expect(204);
    }
}

async fn add(rig: &Rig, random: &mut StdRng, id: &str, kind: &str, mut line: Value) {
    let owner = rig.person(line["owner"].as_str().unwrap());
    let created_at = format!("2020-01-0{}T00:00:00Z", random.random_range(1..4));
    let fields = json!({"kind": "resource", "id": id, "type": kind, "name": words(random, 2), "created_at": created_at});
    line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    rig.app.import_records(json!([line])).await;

    let (path, text) = (format!("/v1/resources/{id}"), words(random, 12));
    let skill = format!("---\nname: alpha\ndescription: {text}\n---\n");
    match kind {
        "prompt" => owner.patch(&path, json!({"content": {"text": text}})).await.expect(200),
        "skill" => owner.patch(&path, json!({"content": {"text": skill}})).await.expect(200),
        "artifact" => owner.send("PUT", &format!("{path}/file?name=a.txt"), text).await.expect(200),
        "knowledge_base" => owner
            .send("POST", &format!("/v1/knowledge/{id}/documents?name=a.txt"), text)
            .await
            .expect(201),
        _ => Value::Null,
    };
}
