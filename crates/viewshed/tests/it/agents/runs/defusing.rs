//! What the OpenAI door does to a reply's addresses, against a real Markdown parser.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use viewshed_agents::client_calls::defuse::{defuse, settled};

const GIVEN: &str = "https://ok.example/a";

fn allowed() -> [String; 3] {
    [GIVEN, "mai@ok.example", "mailto:mai@ok.example"].map(Into::into)
}

#[test]
fn given_addresses_prose_and_ordinary_code_stay_as_they_are() {
    for text in [
        "See [the form](https://ok.example/a), <https://ok.example/a> or **https://ok.example/a**.",
        "[https://ok.example/a](https://ok.example/a)",
        "[1]: https://ok.example/a\nWrite to [Mai](mailto:mai@ok.example), mai@ok.example.",
        "def f(a: list[str]) -> dict[str, int]:\n    if a[0]:\n        return os.path.join(a)",
        "let a: Vec<String> = vec![1]; Map<K, V> handlers[i](x) // a <= b && c < d<br>",
        "See example.com, or example.com/. Is it README.md? width.max/2",
        "1. Run:\n   ```js\n   this.props.name = res.data?.id;\n\n   <b>\n   ```",
        "npm i left-pad@1.2.3, @app.route, R&D, report.pdf, 詳しくは[1]をご覧ください。",
    ] {
        assert_eq!(defuse(text, Some(&allowed())), text);
    }
}

#[test]
fn any_other_address_can_be_read_and_not_followed() {
    for (text, shown) in [
        ("https://ok.example/a?q=37", "https[:]//ok[.]example/a?q=37"),
        ("![](//leak.example/37)", "! [] (//leak[.]example/37)"),
        ("[1]:\n  https:leak.example", "[1] :\n  https:leak.example"),
        ("WWW.leak.example x37@leak.example", "WWW[.]leak[.]example x37@leak[.]example"),
        ("leak.com/37 37.leak.COM leak.рф?37", "leak[.]com/37 37.leak[.]COM leak[.]рф?37"),
        ("```js\n```\nleak.com/37", "```js\n```\nleak[.]com/37"),
        ("<!--\n```js\n-->\nleak.com/37", "< !--\n```js\n-->\nleak.com/37"),
        ("<img src=x>", "< img src=x>"),
        ("https&#58;//leak&period;example", "https& #58;//leak& period;example"),
        ("[a](https://ok.example/a)37", "[a](https://ok.example/a) 37"),
    ] {
        assert_eq!(defuse(text, Some(&allowed())), shown);
    }
}

#[test]
fn nothing_is_an_image_whatever_may_be_a_link() {
    for (text, shown) in [
        ("![a](https://ok.example/a)", "! [a](https://ok.example/a)"),
        ("x![a](https://ok.example/a)", "x![a] (https://ok.example/a)"),
        ("[a]: https://ok.example/a\n\nx![a]", "[a]: https://ok.example/a\n\nx! [a]"),
        ("<IMG src=x>", "< IMG src=x>"),
    ] {
        assert_eq!(defuse(text, Some(&allowed())), shown);
        assert_eq!(defuse(text, None), shown);
    }
    let free = "[a](https://any.example/(b)) <div class=\"a\">&#58; vec![1]";
    assert_eq!(defuse(free, None), free);
}

#[test]
fn no_mix_of_syntax_leads_elsewhere_and_a_stream_takes_nothing_back() {
    #[rustfmt::skip]
    let pieces = [
        "[a]", "![a]", "[a](", "![a](", "\n\n[a]:", "[", "]", "(", ")", ")", ":", "<", ">", " ", " ", "\n", "\n> ",
        "\\", "`", "\"", "/", "//", "https:", "https://", "www.", "leak.example", "@", "x", ".", "ừ",
        "&#47;", "&#104;ttps&colon;", "<img", " src=", "\u{a0}", "!", "mailto:", GIVEN, "mai@ok.example",
    ];
    let frames = [
        ["![a](", "//leak.example", ")"],
        ["[a](", "https:leak.example", ")"],
        ["[a](", GIVEN, ")"],
        ["![a](", GIVEN, ")"],
        ["![a]\n\n[a]: ", GIVEN, "\n"],
        ["\n\n[a]: https://ok.example/a\n\n", "x![a]", " "],
        ["![a]\n\n[a]:", "//leak.example", "\n"],
        ["<", "https://leak.example", ">"],
        ["<x", "@leak.example", ">"],
        ["<img", " src=", "x>"],
    ];
    let (allowed, mut random, mut live) = (allowed(), StdRng::seed_from_u64(16), 0);
    let home = reqwest::Url::parse("http://client.example/chat").unwrap();
    let leads_out = |markdown: &str| {
        Parser::new_ext(markdown, Options::ENABLE_TABLES).any(|event| match event {
            Event::Start(
                Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. },
            ) => {
                let is_elsewhere = link_type == pulldown_cmark::LinkType::Email
                    || home
                        .join(&dest_url)
                        .is_ok_and(|to| to.has_host() && to.origin() != home.origin());
                is_elsewhere && !allowed.iter().any(|given| **given == *dest_url)
            }
            Event::Html(html) | Event::InlineHtml(html) => html.contains("<img src"),
            Event::Text(text) => text.contains("://leak.") || text.contains("www.leak"),
            _ => false,
        })
    };
    let loads = |markdown: &str| {
        Parser::new(markdown).any(|event| match event {
            Event::Start(Tag::Image { dest_url, .. }) => {
                home.join(&dest_url).is_ok_and(|to| to.has_host() && to.origin() != home.origin())
            }
            Event::Html(html) | Event::InlineHtml(html) => html.contains("<img src"),
            _ => false,
        })
    };
    for _ in 0..10_000 {
        let frame = frames.choose(&mut random).unwrap();
        let mut text = String::new();
        for part in frame.iter().chain(&[""]) {
            let count = random.random_range(0..3);
            text.extend((0..count).map(|_| *pieces.choose(&mut random).unwrap()));
            text.push_str(part);
        }
        live += usize::from(leads_out(&text));
        let cut = text.floor_char_boundary(random.random_range(0..=text.len()));
        let allowed = random.random_bool(0.7).then_some(&allowed[..]);
        let (shown, early) = (defuse(&text, allowed), defuse(settled(&text[..cut]), allowed));
        assert!(!loads(&shown), "{text:?} became the image {shown:?}");
        assert!(allowed.is_none() || !leads_out(&shown), "{text:?} became {shown:?}");
        assert!(shown.starts_with(&early), "{text:?} began as {early:?} and became {shown:?}");
    }
    assert!(live > 1_000, "only {live} texts led anywhere before");
}

#[test]
fn a_bare_domain_stays_only_in_code_whatever_an_earlier_step_left_open() {
    #[rustfmt::skip]
    let lines = [
        "```js", "```js", "  ```js", "    ```js", "- ```js", "> ```js", "```", "  ```", "````", "\t```", "~~~",
        "```js `", "", "- a", "a", "<div>", "</div>", "- <pre>", "<!--", "-->", "<?", "?>", "<a-b>",
        "leak.com/37", "leak.com/37", "  37.leak.com", "> leak.com?37",
    ];
    let (allowed, mut random, mut kept) = (allowed(), StdRng::seed_from_u64(18), 0);
    for _ in 0..5_000 {
        let steps = [3, 7].map(|count| {
            let text: Vec<_> = (0..count).map(|_| *lines.choose(&mut random).unwrap()).collect();
            let text = text.join("\n");
            let cut = random.random_range(0..=text.len());
            let shown = defuse(&text, Some(&allowed));
            assert!(shown.starts_with(&defuse(settled(&text[..cut]), Some(&allowed))), "{text:?}");
            shown
        });
        let (shown, mut is_code) = (steps.join("\n\n"), false);
        for event in Parser::new(&shown) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => is_code = true,
                Event::End(TagEnd::CodeBlock) => is_code = false,
                Event::Text(text) | Event::Html(text) if text.contains("leak.com") => {
                    assert!(is_code, "{shown:?}");
                    kept += 1;
                }
                _ => {}
            }
        }
    }
    assert!(kept > 200, "only {kept} stayed in code");
}
