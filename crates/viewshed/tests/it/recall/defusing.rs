use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use regex::Regex;
use viewshed_agents::markdown::defuse;
use viewshed_portal::markdown::render;

const GIVEN: &str = "https://ok.example/a";

#[test]
fn other_addresses_become_code_and_the_rest_stays_as_written() {
    let links = [GIVEN.to_owned()];
    let kept = "# A\n\n- *b* [1] [c](https://ok.example/a), **https://ok.example/a**.\n\n\
        `<i>` 1 < 2\n\n```\n<img src=\"https://no.example\">\n```\n";
    assert_eq!(defuse(kept, Some(&links)), kept);
    for (written, defused) in [
        ("See https://no.example/37.", "See `https://no.example/37`."),
        ("<x37@no.example> (www.no.example)", "`x37@no.example` (`www.no.example`)"),
        ("no.com/37, 37.no.com or no.com", "`no.com/37`, `37.no.com` or no.com"),
        ("https&#58;//no.example", "`https://no.example`"),
        ("https://ok.example/a**37**", "`https://ok.example/a`**37**"),
        ("![a](https://ok.example/a)", "[a](<https://ok.example/a>)"),
        (
            "[a]\n\n[a]: https://no.example",
            "a `https://no.example`\n\n\\[a\\]: `https://no.example`",
        ),
        ("a <img src=//no.example>", "a \\<img src=//no.example>"),
    ] {
        assert_eq!(defuse(written, Some(&links)), defused);
    }
    assert_eq!(defuse("![a](https://no.example)", None), "[a](<https://no.example>)");
}

#[test]
fn no_mix_of_markup_leaves_another_address_outside_code() {
    let pieces = [
        "https://no.example/37",
        GIVEN,
        "[",
        "]",
        "](",
        ")",
        "![",
        "[a]",
        "[a]: ",
        "<",
        ">",
        "`",
        "```",
        "~~~",
        "\\",
        "\n",
        "\n\n",
        " ",
        "    ",
        "*",
        "|",
        "|-|\n",
        "<div>",
        "> ",
        "- ",
        "é",
    ];
    let (mut random, links) = (StdRng::seed_from_u64(1), [GIVEN.to_owned()]);
    let code = Regex::new("(?s)<code.*?</code>").unwrap();
    for _ in 0..3_000 {
        let written: String = (0..12).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let html = render(&defuse(&written, Some(&links)));
        assert!(!code.replace_all(&html, "").contains("no.example"), "{written:?}: {html}");
    }
}
