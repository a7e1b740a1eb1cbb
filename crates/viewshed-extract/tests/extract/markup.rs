use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::{read, refusal};

fn html(file: &str) -> String {
    read("a.html", file).concat().trim_start_matches(": ").to_owned()
}

#[test]
fn what_styles_hide_or_strike_is_left_out() {
    let file = "<style>.old{text-decoration:line-through} div .off,#gone{display:none} .off.on{display:inline}\
        .wide{display:none} @media (min-width:700px){.wide{display:inline}} @media print{p{display:none}}</style>\
        <div><p>Cap <span class=old>120</span>150<i class=off> no</i><i id=gone> no</i><i hidden> no</i>\
        <i style='visibility:hidden'> no</i><i style='font-size:0px'> no</i> <i class='off on'>a</i> <i class=wide>night</i>";
    assert_eq!(html(file), "Cap 150 a night");
}

#[test]
fn a_struck_cell_or_item_keeps_its_place() {
    let table = "<table><tr><th>Item<th>Was<th>Now<tr><td>Tea<td style='text-decoration:line-through'>5<td>4</table>";
    assert_eq!(html(table), "Item | Was | Now\nTea |  | 4");
    assert_eq!(
        html("<ol type=a start=2><li><s>old</s><li><p>new<li value=9>last</ol>"),
        "c. new\ni. last"
    );
}

#[test]
fn raised_figures_and_controls_read_as_shown() {
    let file = "<p>10<sup>5</sup> of 250<sup><a href=#n>1</a></sup> <input type=checkbox checked>Paid \
        <select><option>No<option selected>Yes</select><input type=hidden value=token>";
    assert_eq!(html(file), "10^5 of 250[1] [x] Paid Yes");
}

#[test]
fn a_table_that_lays_out_a_page_is_not_data_and_one_inside_it_is() {
    let file = "<table><tr><td>Menu<td><p>Rates:<table><tfoot><tr><td>All<td>9</tfoot>\
        <tr><th>Zone<th>Fee<tr><td rowspan=9>North<td>4<tr><td>5</table></table>";
    assert_eq!(html(file), "Menu\n\nRates:\n\nZone | Fee\nNorth | 4\nNorth | 5\nAll | 9");
}

#[test]
fn unclosed_tags_may_nest_deep_but_not_without_end() {
    assert_eq!(html(&("<span>".repeat(1_500) + "deep")), "deep");
    assert_eq!(refusal("a.html", "<span>".repeat(2_500) + "deep"), "unreadable");
}

#[test]
fn markdown_keeps_notes_tasks_and_code_and_drops_struck_text() {
    let file =
        "Pay ~~90~~ 80[^a] <b>now</b>.\n\n- [x] sent\n\n```\nif a:\n    b\n```\n\n[^a]: Net.\n";
    assert_eq!(read("a.md", file), [": Pay 80[a] now.\n\n• [x] sent\n\nif a:\n    b\n\n[a] Net."]);
}

fn epub(more: &[(&str, &str)]) -> Vec<u8> {
    let book = r#"<package><manifest><item id="a" href="text/a.xhtml"/><item id="b" href="text/b%201.xhtml"/></manifest>
        <spine><itemref idref="b"/><itemref idref="a"/></spine></package>"#;
    let first = r#"<html><head><title/><link rel="stylesheet" href="../s.css"/></head>
        <body><h1>One</h1><p>First<br/>line <i class="x">draft</i></p></body></html>"#;
    let parts = [
        ("META-INF/container.xml", r#"<container><rootfile full-path="o/book.opf"/></container>"#),
        ("o/book.opf", book),
        ("o/s.css", ".x { display: none }"),
        ("o/text/b 1.xhtml", first),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, part) in parts.iter().chain(more) {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(part.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_book_is_read_in_the_order_of_its_spine() {
    let file = epub(&[("o/text/a.xhtml", "<h1>Two</h1><p>Second</p>")]);
    assert_eq!(
        read("a.epub", file),
        ["section One: One\n\nFirst\nline", "section Two: Two\n\nSecond"]
    );
}

#[test]
fn a_locked_incomplete_or_swollen_book_is_refused() {
    let lock = r#"<encryption><CipherReference URI="o/text/a.xhtml"/></encryption>"#;
    assert_eq!(refusal("a.epub", epub(&[("META-INF/encryption.xml", lock)])), "password_protected");
    assert_eq!(refusal("a.epub", epub(&[])), "unreadable");
    assert_eq!(refusal("a.epub", "not a book"), "unreadable");

    let mut file = epub(&[("o/text/a.xhtml", "<p>Second</p>")]);
    let last_entry = file.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    file[last_entry + 24..][..4].copy_from_slice(&(2_u32 << 30).to_le_bytes());
    assert!(
        viewshed_extract::extract("a.epub", file).unwrap_err().to_string().contains("unpacked")
    );
}

#[test]
fn field_cases_hold() {
    crate::field::check(&["html", "md"], &[]);
}

#[test]
fn a_lone_tilde_strikes_nothing_out() {
    let file = "Copy ~/a to ~/b (~$5 or ~$9), ~~not~~ once.";
    assert_eq!(read("a.md", file), [": Copy ~/a to ~/b (~$5 or ~$9), once."]);
}

#[test]
fn text_that_sets_its_font_shows_within_a_box_of_size_zero() {
    let file = "<div style='font-size:0'>gap<p style='font:bold 14px/1.5 Arial'>Hello</div>";
    assert_eq!(read("a.html", file), [": Hello"]);
}
