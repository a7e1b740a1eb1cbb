//! Random changes by every route, against a plain statement of what standing denies promise.

use std::collections::{BTreeMap, BTreeSet};

use rand::prelude::*;
use serde_json::{Value, json};

use crate::agents::rig::text;
use crate::support::{App, Reply};

const PEOPLE: [&str; 4] = ["ana", "bo", "cy", "max"];
const DEPARTMENTS: [&str; 2] = ["sales", "legal"];
const GROUPS: [&str; 2] = ["contractors", "temps"];
const RESOURCES: [(&str, &str); 4] =
    [("a", "prompt"), ("b", "prompt"), ("c", "skill"), ("d", "agent")];
const STEPS: usize = 120;

/// The id that a rule or a standing deny names. The test's ids differ across kinds.
fn named(target: &Value) -> Option<String> {
    ["department", "group", "person"].iter().find_map(|kind| target[kind].as_str()).map(Into::into)
}

fn denied(state: &Value) -> BTreeSet<String> {
    state["deny"].as_array().unwrap().iter().filter_map(named).collect()
}

fn target(id: &str) -> Value {
    if GROUPS.contains(&id) { json!({"group": id}) } else { json!({"department": id}) }
}

#[derive(Default)]
struct World {
    units: BTreeMap<String, BTreeSet<String>>,
    states: BTreeMap<String, Value>,
    standing: Vec<Value>,
}

impl World {
    async fn read(app: &App) -> Self {
        let dee = app.person("dee");
        let units = |person: &Value| {
            let groups = person["groups"].as_array().unwrap().iter();
            groups
                .chain([&person["department"]])
                .filter_map(Value::as_str)
                .map(Into::into)
                .collect()
        };
        let (people, states) =
            (dee.all("/v1/people").await, dee.all("/v1/visibility/inventory").await);
        Self {
            units: people.iter().map(|person| (text(&person["id"]), units(person))).collect(),
            states: states.into_iter().map(|state| (text(&state["id"]), state)).collect(),
            standing: dee.all("/v1/standing-denies").await,
        }
    }

    fn owner_is_in(&self, state: &Value, unit: &str) -> bool {
        state["owner"]["id"].as_str().is_some_and(|owner| self.units[owner].contains(unit))
    }

    fn covers(&self, standing: &Value, state: &Value) -> bool {
        standing["types"].as_array().is_none_or(|types| types.contains(&state["type"]))
            && named(&standing["owners"]).is_none_or(|unit| self.owner_is_in(state, &unit))
    }
}

struct Play<'a> {
    app: &'a App,
    random: StdRng,
    world: World,
    /// A standing deny, and a resource from which a reviewer dropped its rule.
    freed: BTreeSet<(String, String)>,
}

impl Play<'_> {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        *all.choose(&mut self.random).unwrap()
    }

    fn unit(&mut self) -> &'static str {
        self.pick(&[DEPARTMENTS, GROUPS].concat())
    }

    /// Makes one change. Returns the rule that it was entitled to drop, if any.
    async fn change(&mut self) -> (Reply, Option<(String, String)>) {
        let (app, (id, kind), person) = (self.app, self.pick(&RESOURCES), self.pick(&PEOPLE));
        let (department, group, unit) = (self.pick(&DEPARTMENTS), self.pick(&GROUPS), self.unit());
        let (level, allow) = (self.pick(&["private", "restricted"]), json!([target(unit)]));
        let state = self.world.states[id].clone();
        let mut kept = denied(&state);
        let as_rules = |ids: &BTreeSet<String>| ids.iter().map(|id| target(id)).collect();
        let import = async |query: &str, line: Value| {
            app.key().send("POST", &format!("/v1/import{query}"), line.to_string()).await
        };
        let reply = match self.random.random_range(0..12) {
            0 => {
                app.person(&text(&state["owner"]["id"]))
                    .share(id, level, allow, as_rules(&kept))
                    .await
            }
            1 => {
                let dropped = kept.pop_first().map(|unit| (id.to_owned(), unit));
                return (app.person("dee").share(id, level, allow, as_rules(&kept)).await, dropped);
            }
            2 => {
                import("", json!({"kind": "resource", "id": id, "allow": allow, "owner": person}))
                    .await
            }
            3 => {
                let line = json!({"kind": "resource", "id": id, "org_wide": level == "restricted", "deny": []});
                import("?replace_denies=true", line).await
            }
            4 => {
                let path = format!("/v1/visibility/resources/{id}/owner");
                app.person("dee").put(&path, json!({"person": person})).await
            }
            5 => {
                app.admin()
                    .patch(&format!("/v1/people/{person}"), json!({"department": department}))
                    .await
            }
            6 => {
                let path = format!("/v1/groups/{group}/members/{person}");
                app.admin().send(self.pick(&["PUT", "DELETE"]), &path, "").await
            }
            7 => import("", json!({"kind": "person", "id": person, "groups": [group]})).await,
            8 => {
                let file = format!("email,department,groups\n{person}@example.com,{department},");
                app.admin().send("POST", "/v1/people.csv?lift_denies=true", file).await
            }
            9 => {
                let user = json!({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"],
                    "userName": format!("{person}@example.com"), "active": true,
                    "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User": {"department": department}});
                app.key().put(&format!("/scim/v2/Users/{person}"), user).await
            }
            _ if self.world.standing.len() > 2 => {
                let oldest = text(&self.world.standing[2]["id"]);
                app.person("dee").delete(&format!("/v1/standing-denies/{oldest}")).await
            }
            _ => {
                let owners = Some(self.unit()).filter(|owners| *owners != unit).map(target);
                let types = self.random.random_bool(0.3).then_some([kind]);
                self.make(json!({"owners": owners, "types": types, "deny": target(unit)})).await
            }
        };
        (reply, None)
    }

    /// Makes a standing deny, which must take from each person as much as its preview said.
    async fn make(&self, terms: Value) -> Reply {
        let dee = self.app.person("dee");
        let sights = async || {
            let mut totals = Vec::new();
            for person in PEOPLE {
                totals.push(self.app.person(person).all("/v1/resources").await.len());
            }
            totals
        };
        let preview = dee.post("/v1/standing-denies?dry_run=true", terms.clone()).await.expect(200);
        let (before, reply) = (sights().await, dee.post("/v1/standing-denies", terms).await);
        for ((person, before), after) in PEOPLE.into_iter().zip(before).zip(sights().await) {
            let loser =
                preview["lose"]["items"].as_array().unwrap().iter().find(|it| it["id"] == person);
            assert_eq!(
                loser.map_or(json!(0), |it| it["resources"].clone()),
                before - after,
                "{preview}"
            );
        }
        reply
    }

    /// Returns how many rules were written.
    async fn step(&mut self) -> usize {
        let (reply, dropped) = self.change().await;
        // An owner whom a rule hides it from cannot save.
        assert!(reply.status < 300 || reply.status == 404, "{reply:?}");
        let old = std::mem::replace(&mut self.world, World::read(self.app).await);
        let mut written = 0;
        for (id, state) in &self.world.states {
            let (mut expected, found) = (denied(&old.states[id]), denied(state));
            if let Some((_, unit)) = dropped.as_ref().filter(|(from, _)| from == id) {
                expected.remove(unit);
                let own =
                    old.standing.iter().filter(|it| named(&it["deny"]).as_ref() == Some(unit));
                let own = own.filter(|standing| old.covers(standing, state));
                self.freed.extend(own.map(|standing| (text(&standing["id"]), id.clone())));
            }
            for standing in &self.world.standing {
                let unit = named(&standing["deny"]).unwrap();
                let is_due = state["level"] != "private"
                    && self.world.covers(standing, state)
                    && !self.world.owner_is_in(state, &unit)
                    && !self.freed.contains(&(text(&standing["id"]), id.clone()));
                written += usize::from(is_due && expected.insert(unit));
            }
            assert_eq!(found, expected, "{id}, after {reply:?}");
            let with_rule = self
                .world
                .standing
                .iter()
                .filter(|it| found.contains(&named(&it["deny"]).unwrap()));
            for standing in with_rule {
                self.freed.remove(&(text(&standing["id"]), id.clone()));
            }
        }
        written
    }
}

#[tokio::test]
async fn no_route_gets_round_a_standing_deny_and_none_writes_another_rule() {
    let mut written = 0;
    for seed in 0..3 {
        println!("seed {seed}");
        let app = App::start().await;
        let resources = RESOURCES
            .map(|(id, kind)| json!({"kind": "resource", "id": id, "type": kind, "name": id, "owner": "ana"}));
        app.import_records(json!([{"kind": "group", "id": "temps", "name": "Temps"}])).await;
        app.import_records(json!(resources)).await;
        let (random, world) = (StdRng::seed_from_u64(seed), World::read(&app).await);
        let mut play = Play { app: &app, random, world, freed: BTreeSet::new() };
        for _ in 0..STEPS {
            written += play.step().await;
        }
    }
    assert!(written > 20, "only {written} rules were written, which proves little");
}
