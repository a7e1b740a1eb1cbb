//! What servers put in a stream.

use std::time::Duration;

use serde_json::{Value, json};

use super::{ask, chunk, events, hello, open_stream, played, refusal, streamed, test};
use crate::agents::rig::{Events, Rig, text};
use crate::support::eventually;

fn call(index: Option<u8>, id: &str, arguments: Value) -> Value {
    let mut call = json!({"id": id, "type": "function",
        "function": {"name": "open_ticket", "arguments": arguments}});
    if let Some(index) = index {
        call["index"] = json!(index);
    }
    call
}

fn title(title: &str) -> Value {
    json!({"title": title}).to_string().into()
}

#[tokio::test]
async fn two_calls_are_two_however_they_are_numbered() {
    let (rig, _) = played(json!({})).await;
    let _app = rig.connect_app().await;
    rig.grant("bo", &["actions:request"]).await;
    let one = |call: Value| json!({"tool_calls": [call]});
    let more = |index, text| one(json!({"index": index, "function": {"arguments": text}}));
    let (a, b) = (title("A"), title("B"));
    let ways = [
        // OpenAI: in fragments, by index.
        json!([
            one(call(Some(0), "a", json!(""))),
            one(call(Some(1), "b", json!("{\"title\""))),
            more(0, "{\"title\":\"A\"}"),
            more(1, ":\"B\"}")
        ]),
        // Gemini: each whole, with no index or both at 0, and at times with no id.
        json!([one(call(None, "a", a.clone())), one(call(None, "b", b.clone()))]),
        json!([one(call(Some(0), "a", a.clone())), one(call(Some(0), "b", b.clone()))]),
        json!([one(call(None, "", a.clone())), one(call(None, "", b.clone()))]),
        // Mistral: in one event, with arguments that may be an object.
        json!([{"tool_calls": [call(Some(0), "a", json!({"title": "A"})), call(Some(0), "b", b.clone())]}]),
        // The id and the name again with each fragment.
        json!([
            one(call(Some(0), "a", json!("{\"title\":"))),
            one(call(Some(0), "a", json!("\"A\"}"))),
            one(call(Some(1), "a", b.clone()))
        ]),
    ];
    let finished_each =
        [call(None, "a", a), call(None, "b", b)].map(|it| chunk(one(it), Some("stop")));
    let answers = ways.map(|deltas| streamed(deltas, "tool_calls")).into_iter();
    for (way, answer) in answers.chain([events(finished_each)]).enumerate() {
        ask(&rig, "Open both tickets").await;
        rig.hook.next().await.answer(answer);
        let asked = eventually("both calls are asked about", async || {
            Some(rig.person("bo").all("/v1/approvals").await).filter(|all| all.len() == 2 * way + 2)
        });
        let titles: Vec<_> = asked.await.iter().map(|it| text(&it["arguments"]["title"])).collect();
        assert_eq!(titles.iter().filter(|title| *title == "A").count(), way + 1, "{titles:?}");
        assert_eq!(titles.iter().filter(|title| *title == "B").count(), way + 1, "{titles:?}");
    }
}

#[tokio::test]
async fn more_calls_than_the_limit_fail_the_answer_and_none_is_made() {
    let (rig, _) = played(json!({})).await;
    let question = ask(&rig, "Open many").await;
    let calls: Vec<_> = (0..65).map(|n| call(Some(n), &format!("c{n}"), title("A"))).collect();
    rig.hook.next().await.answer(streamed(json!([{"tool_calls": calls}]), "tool_calls"));
    assert!(question.last_error().await.contains("over 64 calls"));
}

#[tokio::test]
async fn a_refused_user_field_is_left_out_from_then_on_and_content_may_be_a_list() {
    let (mut rig, model) = played(json!({})).await;
    let question = ask(&rig, "Bonjour").await;
    let forbidden = json!({"type": "extra_forbidden", "loc": ["body", "user"],
        "msg": "Extra inputs are not permitted", "input": "usr_1"});
    let error = json!({"object": "error", "message": {"detail": [forbidden]},
        "type": "invalid_request_error", "param": null, "code": null});
    let mut first = rig.hook.next().await.answer(refusal(422, error));
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "hmm"}]});
    let parts =
        json!([{"content": [thinking, {"type": "text", "text": "Bon"}]}, {"content": "jour"}]);
    let second = rig.hook.next().await.answer(streamed(parts, "stop"));
    assert!(first.as_object_mut().unwrap().remove("user").is_some());
    assert_eq!(first, second);
    assert_eq!(question.reply().await["text"], "Bonjour");

    rig.app.restart(crate::agents::rig::LOOPBACK).await;
    for (edit, sends_user) in
        [(json!({"name": "Renamed"}), false), (json!({"model": "other"}), true)]
    {
        rig.app.admin().patch(&model, edit).await.expect(200);
        let question = ask(&rig, "Encore").await;
        assert_eq!(rig.hook.next().await.answer(hello()).get("user").is_some(), sends_user);
        question.reply().await;
    }
}

#[tokio::test]
async fn a_finish_reason_on_every_piece_cuts_nothing_off() {
    let (rig, _) = played(json!({})).await;
    let question = ask(&rig, "Hello").await;
    let pieces = ["One, ", "two"].map(|text| chunk(json!({"content": text}), Some("stop")));
    rig.hook.next().await.answer(events(pieces));
    assert_eq!(question.reply().await["text"], "One, two");
}

#[tokio::test]
async fn an_answer_that_is_cut_filtered_or_refused_is_marked_and_not_asked_for_again() {
    let (rig, _) = played(json!({})).await;
    let refusing = json!([{"content": null, "refusal": "I cannot "}, {"refusal": "help"}]);
    for (deltas, reason, words, ending) in [
        (json!([{"content": "It is"}]), "stop", "It is", Value::Null),
        (json!([{"content": "It is"}]), "length", "It is", json!("length")),
        (json!([{"content": "It is"}]), "content_filter", "It is", json!("filtered")),
        (refusing, "stop", "I cannot help", json!("filtered")),
        (json!([{"content": "<think>hmm"}]), "length", "", json!("length")),
    ] {
        let question = ask(&rig, "Hello").await;
        rig.hook.next().await.answer(streamed(deltas, reason));
        let reply = question.reply().await;
        assert_eq!((&reply["text"], &reply["ending"]), (&json!(words), &ending));
    }
}

#[tokio::test]
async fn calls_go_back_with_their_signatures_under_ids_of_their_own() {
    let (rig, _) = played(json!({})).await;
    let rig = rig.with_document().await;
    rig.grant("bo", &["knowledge:read"]).await;
    let question = ask(&rig, "What discount?").await;
    let search = |arguments| {
        let function = json!({"name": "search_knowledge", "arguments": arguments});
        json!({"tool_calls": [{"id": "", "type": "function", "function": function}]})
    };
    let signature = json!({"google": {"thought_signature": "c2lnbg=="}});
    let signed = json!({"tool_calls": [{"index": 0, "extra_content": signature}]});
    let deltas = json!([search("{\"query\":\"ceiling\"}"), signed, search("{\"query\":")]);
    rig.hook.next().await.answer(streamed(deltas, "stop"));

    let sent = rig.hook.next().await.answer(hello());
    let [.., made, found, garbled] = &sent["messages"].as_array().unwrap()[..] else {
        unreachable!()
    };
    let [first, second] = [&made["tool_calls"][0], &made["tool_calls"][1]];
    assert_eq!((&first["extra_content"], second.get("extra_content")), (&signature, None));
    assert_eq!(second["function"]["arguments"], "{}");
    assert!(text(&first["id"]).len() == 9 && first["id"] != second["id"], "{made}");
    assert_eq!([&found["tool_call_id"], &garbled["tool_call_id"]], [&first["id"], &second["id"]]);
    question.reply().await;
}

/// Streams `pieces`, and waits until the draft is `shown`. No draft on the way holds "hmm".
async fn drafts(rig: &Rig, pieces: &[Value], shown: &str) {
    let mut events = Events::open(&rig.person("bo")).await;
    let question = ask(rig, "Think first").await;
    let (sender, response) = open_stream();
    rig.hook.next().await.answer(response);
    for piece in pieces {
        sender.send(chunk(piece.clone(), None)).unwrap();
        // Longer than drafts are apart, so that each piece could be shown.
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
    let draft = format!("/v1/drafts/{}", text(&events.until("draft.updated").await["draft_id"]));
    eventually("the draft is the answer alone", async || {
        (rig.person("bo").get(&draft).await.expect(200)["text"] == shown).then_some(())
    })
    .await;
    sender.send(chunk(json!({}), Some("stop"))).unwrap();
    assert_eq!(question.reply().await["text"], shown);

    let message = rig.send("bo", &question.conversation, "And then?").await;
    let later = rig.hook.next().await.answer(hello()).to_string();
    assert!(later.contains(shown) && !later.contains("hmm"), "{later}");
    rig.await_status("bo", &message, "answered").await;
}

#[tokio::test]
async fn reasoning_is_in_neither_the_answer_nor_its_draft_nor_later_history() {
    let (rig, _) = played(json!({})).await;
    let said = |pieces: &[&str]| pieces.iter().map(|it| json!({"content": it})).collect::<Vec<_>>();
    drafts(&rig, &said(&["<th", "ink>hmm</thi", "nk>\n\nIt is ", "five"]), "It is five").await;
    drafts(&rig, &said(&["hmm", "</think>\nIt is six"]), "It is six").await;
    let apart =
        [json!({"reasoning_content": "hmm"}), json!({"reasoning": "hmm", "content": "It is ten"})];
    drafts(&rig, &apart, "It is ten").await;
}

#[tokio::test]
async fn a_model_that_sends_only_the_closing_tag_shows_nothing_until_it_comes() {
    let (rig, model) = played(json!({"tools": false})).await;
    let reasoned = streamed(json!([{"content": "hmm</think>Hello"}]), "stop");
    assert_eq!(test(&rig, &model, vec![reasoned]).await.0["ok"], true);

    let mut events = Events::open(&rig.person("bo")).await;
    let question = ask(&rig, "Think first").await;
    let streaming = rig.hook.next().await.stream().say("hmm, ").say("hmm");
    let first_draft = async {
        let id = text(&events.until("draft.updated").await["draft_id"]);
        rig.person("bo").get(&format!("/v1/drafts/{id}")).await.expect(200)
    };
    let closing = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        streaming.say("</think>Yes")
    };
    let (draft, streaming) = tokio::join!(first_draft, closing);
    assert_eq!(draft["text"], "Yes");
    streaming.end();
    assert_eq!(question.reply().await["text"], "Yes");
}

#[tokio::test]
async fn keep_alive_comments_are_life_and_silence_is_a_stall() {
    let (rig, model) = played(json!({"tools": false})).await;
    let settle = || tokio::time::sleep(Duration::from_millis(700));
    let pass = async |seconds| {
        settle().await;
        rig.app.store.move_clock(Duration::from_secs(seconds));
        settle().await;
    };
    let (sender, response) = open_stream();
    let thinking = async {
        for _ in 0..3 {
            pass(100).await;
            sender.send(": keep-alive\n\n".into()).unwrap();
        }
        sender.send(chunk(json!({"content": "Hello"}), Some("stop"))).unwrap();
    };
    let ((result, _), ()) = tokio::join!(test(&rig, &model, vec![response]), thinking);
    assert_eq!(result["ok"], true, "{result}");

    for (first, seconds) in [(json!({"role": "assistant"}), 181), (json!({"content": "Hel"}), 61)] {
        let (sender, response) = open_stream();
        sender.send(chunk(first, None)).unwrap();
        let silence = async {
            // Again and again, in case the server had not begun to wait.
            loop {
                pass(seconds).await;
            }
        };
        let (result, _) = tokio::select! {
            tested = test(&rig, &model, vec![response]) => tested,
            never = silence => never,
        };
        assert_eq!(result["answer"]["trouble"], "stalled", "{result}");
    }
}
