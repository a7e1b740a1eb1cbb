use viewshed_extract::{MAX_PASSAGE_CHARS, MAX_PASSAGES, extract};

use crate::{read, refusal};

#[test]
fn markdown_is_cut_at_headings_and_loses_its_markup() {
    let file = "# Handbook\n## Leave\nTake **twenty** [days](https://example.com).\n\n- one\n- two\n\n\
                <!-- draft -->\n\n## Pay\n| Grade | Pay |\n|---|---|\n| A | 10 |\n";
    assert_eq!(
        read("Handbook.MD", file),
        [
            "section Leave: Handbook\n\nLeave\n\nTake twenty days.\n\n• one\n• two",
            "section Pay: Pay\n\nGrade | Pay\nA | 10",
        ]
    );
}

#[test]
fn html_keeps_what_a_reader_sees() {
    let file = "<title>t</title><nav>Home</nav><script>x()</script><h1>Q&amp;A</h1>\
                <p>2 * 3_000 &lt;b&gt; <del>old</del><a href=/x>new</a></p>\
                <table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr></table>\
                <table><tr><th>e</th><th>f</th></tr><tr><td>g</td><td>h</td></tr></table>";
    let expected = "section Q&A: Q&A\n\n2 * 3_000 <b> new\n\na | b\nc | d\n\ne | f\ng | h";
    assert_eq!(read("a.html", file), [expected]);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16 = "\u{FEFF}Item\tPrice\r\nCafé\t1,50\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for file in [
        "Item,Price\nCafé,\"1,50\"\n".into(),
        "\u{FEFF}Item;Price;\r\n;;\r\n\r\nCafe\u{301};1,50;".into(),
        "sep=;\rItem ; Price\rCafé ; 1,50".into(),
        utf16.collect::<Vec<u8>>(),
    ] {
        assert_eq!(read("a.csv", file), [": Item | Price\nCafé | 1,50"]);
    }
}

#[test]
fn a_legacy_encoding_is_decoded() {
    let (file, ..) = encoding_rs::SHIFT_JIS.encode("経費は月末までに申請してください。");
    assert_eq!(read("a.txt", file), [": 経費は月末までに申請してください。"]);
}

#[test]
fn a_long_table_repeats_its_header_and_not_its_title() {
    let rows: String = (0..500).map(|row| format!("item {row},{row}\n")).collect();
    let passages = read("a.csv", format!("Price list,\nItem,Price\n{rows}"));
    assert!(passages.len() > 2);
    assert!(passages[1..].iter().all(|passage| passage.starts_with(": Item | Price\nitem ")));
    assert_eq!(passages.concat().matches("item ").count(), 500);
}

#[test]
fn a_long_paragraph_is_split_at_sentences_and_nothing_is_lost() {
    let body: Vec<_> = (0..400).map(|number| format!("Câu số {number} ở đây.")).collect();
    let body = body.join(" ");
    let passages = extract("a.md", format!("# Title\n{body}").into()).unwrap().passages;
    let texts: Vec<_> = passages.iter().map(|passage| passage.text.as_str()).collect();
    assert!(texts.iter().all(|it| it.chars().count() <= MAX_PASSAGE_CHARS && it.ends_with('.')));
    assert_eq!(texts.join(" "), format!("Title\n\n{body}"));
}

#[test]
fn refusals_name_their_cause() {
    assert_eq!(refusal("a.pdf", ""), "no_text");
    assert_eq!(refusal("a.txt", " \n---\n"), "no_text");
    assert_eq!(refusal("a.html", "<script>x()</script>"), "no_text");
    assert_eq!(refusal("a.txt", "MZ\0\0"), "unsupported_format");
    assert_eq!(refusal("a.exe", "words"), "unsupported_format");
    assert_eq!(refusal("README", "words"), "unsupported_format");
    assert_eq!(refusal("a.md", "# a\nb\n".repeat(MAX_PASSAGES + 1)), "unreadable");
}

#[test]
fn plain_text_keeps_underlined_headings_and_columns() {
    let file = "Prices\n======\n\nItem\tNet\tTax\nTea\t\t2\n\nRice     9\nOil          4\n";
    assert_eq!(
        read("a.txt", file),
        ["section Prices: Prices\n\nItem | Net | Tax\nTea |  | 2\n\nRice     9\nOil          4"]
    );
}

#[test]
fn colour_codes_and_old_line_ends_change_nothing() {
    assert_eq!(read("a.txt", "\u{1B}[1;32m22 days\u{1B}[0m"), [": 22 days"]);
    assert_eq!(read("a.eml", "Subject: Leave\r\r22 days\r"), ["section Leave: Leave\n\n22 days"]);
}

#[test]
fn json_keeps_paths_order_and_numbers_as_written() {
    let file = r#"{"z": 1.10, "a": {"id": 12345678901234567890123, "tags": ["x", "y, z"]},
        "staff": [{"name": "An", "desk": {"floor": 2}}, {"desk": {"floor": 3}}]}"#;
    assert_eq!(
        read("a.json", file),
        [
            ": z: 1.10\na.id: 12345678901234567890123\na.tags: x, \"y, z\"",
            "staff: name | desk.floor\nAn | 2\n | 3"
        ]
    );
    assert_eq!(
        read("a.jsonl", "{\"a\":1,\"b\":2}\n{\"b\":4,\"a\":3}\n"),
        [": a | b\n1 | 2\n3 | 4"]
    );
    assert_eq!(refusal("a.json", "{\"a\": "), "unreadable");
    assert_eq!(refusal("a.json", "[".repeat(101) + "[]" + &"]".repeat(101)), "unreadable");
    assert_eq!(refusal("a.json", "{}"), "no_text");
}
