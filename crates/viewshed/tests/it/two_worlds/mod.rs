//! Two organisations that differ only in what is hidden from Bo give Bo the same bytes.

mod transcript;
mod world;

use std::collections::VecDeque;

use regex::Regex;
use serde_json::{Value, json};
use transcript::Transcript;
use world::{HIDDEN_IDS, WORDS, World};

use crate::agents::rig::Events;
use crate::meaning::StandIn;

/// Every `GET` of the OpenAPI document, with every id that could matter, through all its pages.
async fn read_the_api(world: &World, seen: &mut Transcript) {
    let bo = world.rig.person("bo");
    let document = bo.get("/openapi.json").await.expect(200);
    for (route, item) in document["paths"].as_object().unwrap() {
        if item.get("get").is_none() || route == "/v1/events" {
            continue;
        }
        let parameters = item["get"]["parameters"].as_array().cloned().unwrap_or_default();
        let takes = |name: &str| parameters.iter().any(|parameter| parameter["name"] == name);
        let mut queries = vec![String::new()];
        let options = [
            ("q", "q=alpha"),
            ("sort", "sort=name"),
            ("type", "type=agent"),
            ("page", "page=2"),
            ("state", "state=offered"),
            ("state", "state=removed"),
            ("person", "person=cy"),
        ];
        queries.extend(
            options.iter().filter(|(name, _)| takes(name)).map(|(_, query)| query.to_string()),
        );
        queries.extend(takes("ids").then(|| format!("ids={}", world.ids().join(","))));
        let paths = match route.split_once('{').zip(route.split_once('}')) {
            Some(((before, _), (_, after))) => {
                world.ids().iter().map(|id| format!("{before}{id}{after}")).collect()
            }
            None => vec![route.clone()],
        };
        for (path, query) in itertools::iproduct!(&paths, &queries) {
            let first = format!("{path}?{query}{}", if takes("limit") { "&limit=3" } else { "" });
            let mut next = Some(first.clone());
            while let Some(url) = next {
                let reply = bo.get(&url).await;
                seen.note(&url, &reply.wire());
                let page: Value = serde_json::from_slice(&reply.bytes).unwrap_or_default();
                next = page["next_cursor"]
                    .as_str()
                    .filter(|_| query != "page=2")
                    .map(|at| format!("{first}&cursor={at}"));
            }
        }
    }
}

async fn search(world: &World, seen: &mut Transcript) {
    let (bo, bases) = (world.rig.person("bo"), world.ids());
    for query in WORDS.into_iter().chain(["alpha delta"]) {
        for body in [
            json!({"query": query}),
            json!({"query": query, "mode": "meaning"}),
            json!({"query": query, "knowledge_bases": bases, "limit": 3}),
        ] {
            seen.note(&format!("search {query}"), &bo.post("/v1/search", body).await.wire());
        }
    }
}

/// Every page that can be reached by links, and those of the hidden ids.
async fn browse(world: &World, seen: &mut Transcript) {
    let bo = world.rig.app.signed_in("bo").await;
    let link = Regex::new(r##"href="(/[^"#]*)"##).unwrap();
    let mut known: Vec<String> = HIDDEN_IDS.iter().map(|id| format!("/resources/{id}")).collect();
    known.extend(["/".into(), "/knowledge?q=alpha".into()]);
    let mut unread = VecDeque::from(known.clone());
    while let Some(url) = unread.pop_front() {
        let page = bo.get(&url).await;
        seen.note(&url, &page.wire());
        let html = page.text().replace("&#38;", "&").replace("&amp;", "&");
        let links = link.captures_iter(&html).map(|found| found[1].to_owned());
        for next in links
            .chain(page.header("location").starts_with('/').then(|| page.header("location").into()))
        {
            if !next.starts_with("/assets/")
                && !next.starts_with("/learn")
                && !known.contains(&next)
                && known.len() < 250
            {
                known.push(next.clone());
                unread.push_back(next);
            }
        }
    }
    assert!(known.len() > 40, "the portal was not reached: {known:?}");
}

async fn use_mcp(world: &World, seen: &mut Transcript) {
    let made = world
        .rig
        .app
        .signed_in("bo")
        .await
        .post("/v1/tokens", json!({"name": "MCP"}))
        .await
        .expect(201);
    let client = world.rig.app.server.bearer(made["token"].as_str().unwrap());
    let client = client.with_header("accept", "application/json, text/event-stream");
    let calls = [
        ("prompts/list", json!({})),
        ("resources/list", json!({})),
        ("tools/call", json!({"name": "list_library", "arguments": {}})),
        ("tools/call", json!({"name": "search_knowledge", "arguments": {"query": "alpha delta"}})),
    ];
    for (method, params) in calls {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let reply =
            client.with_header("mcp-protocol-version", "2025-11-25").post("/mcp", call).await;
        assert!(reply.text().contains("\"result\""), "{method}: {reply:?}");
        seen.note(method, &reply.wire());
    }
}

/// Bo talks to the agent while, in one world, much goes on out of sight.
async fn converse(world: &mut World, seen: &mut Transcript) {
    let mut events = Events::open(&world.rig.person("bo")).await;
    world.hidden_activity().await;
    let asked = world.rig.ask("bo", "What is alpha?").await;
    let hits = world.rig.search(&asked.data, "alpha delta").await;
    let quoted: Vec<_> = hits.iter().map(|hit| [&hit["text"], &hit["source"]]).collect();
    world.hidden_activity().await;
    let reply = world.rig.reply(&asked.data, &json!(quoted).to_string()).await;
    loop {
        let (name, data) = events.next().await.unwrap();
        seen.note("event", &format!("{name} {data}"));
        if data["message_id"] == reply {
            break;
        }
    }
    world.own.extend([asked.conversation, asked.message, reply]);
}

/// Bo marks some news as seen. In one world he also names what is hidden, and the default agent is.
async fn settle_in(world: &mut World, with_hidden: bool, seen: &mut Transcript) {
    if with_hidden {
        let rig = &world.rig;
        let agent = rig.app.admin().create("agent", "alpha").await;
        rig.app
            .admin()
            .put("/v1/settings/default-agent", json!({"agent": agent}))
            .await
            .expect(200);
    }
    let ids: Vec<&str> = HIDDEN_IDS.into_iter().chain(["v0", "v1", "pricing"]).collect();
    let marked = world.rig.person("bo").post("/v1/news/seen", json!({"ids": ids})).await;
    seen.note("news", &marked.wire());
    world.hidden_activity().await;
}

async fn all_that_bo_gets(seed: u64, with_hidden: bool, model: Option<&StandIn>) -> Transcript {
    let mut world = World::build(seed, with_hidden, model).await;
    let mut seen = Transcript::new(&world.rig.app.server.url);
    converse(&mut world, &mut seen).await;
    settle_in(&mut world, with_hidden, &mut seen).await;
    search(&world, &mut seen).await;
    read_the_api(&world, &mut seen).await;
    browse(&world, &mut seen).await;
    use_mcp(&world, &mut seen).await;
    seen
}

#[tokio::test]
async fn what_is_hidden_changes_no_byte() {
    for seed in 0..2 {
        let (bare, crowded) =
            tokio::join!(all_that_bo_gets(seed, false, None), all_that_bo_gets(seed, true, None));
        assert_eq!(bare.first_difference(&crowded), None, "seed {seed}");
    }
}

#[tokio::test]
async fn nor_does_it_with_vectors() {
    let model = StandIn::start().await;
    let world = |with_hidden| all_that_bo_gets(2, with_hidden, Some(&model));
    let (bare, crowded) = tokio::join!(world(false), world(true));
    assert_eq!(bare.first_difference(&crowded), None);
}
