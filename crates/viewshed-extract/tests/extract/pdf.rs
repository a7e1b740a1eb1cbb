use viewshed_extract::extract;

use crate::{read, refusal};

/// A PDF with one content stream for each page.
pub fn pdf(pages: &[&str], trailer: &str) -> String {
    with_entries(pages, "", trailer)
}

/// `entries` go into each page's dictionary.
fn with_entries(pages: &[&str], entries: &str, trailer: &str) -> String {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for content in pages {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {} 0 R\
             /Resources<</Font<</F 3 0 R/B<</Subtype/Type1/BaseFont/Helvetica-Bold>>>>>>{entries}>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let start = file.len();
    format!("{file}{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF")
}

/// Ten-point text, `top` points down the page.
pub fn text(left: u32, top: u32, words: &str) -> String {
    format!("BT /F 10 Tf {left} {} Td ({words}) Tj ET\n", 792 - top)
}

/// Lines 14 points apart, in which `;` moves on to the next of the `columns`.
fn rows(columns: &[u32], top: u32, rows: &[&str]) -> String {
    let row = |(at, row): (u32, &&str)| -> String {
        columns
            .iter()
            .zip(row.split(';'))
            .map(|(&left, cell)| text(left, top + 14 * at, cell))
            .collect()
    };
    (0..).zip(rows).map(row).collect()
}

fn rule(from: (u32, u32), to: (u32, u32)) -> String {
    format!("{} {} m {} {} l S\n", from.0, 792 - from.1, to.0, 792 - to.1)
}

fn page(parts: &[String]) -> String {
    read("a.pdf", pdf(&[&parts.concat()], "")).join("\n").replace("page 1: ", "")
}

pub const PICTURE: &str = "q 500 0 0 700 50 50 cm BI /W 4/H 2/BPC 8/CS/G ID abcdefgh EI Q\n";
const WORDS: &str = "BT /F 12 Tf 72 700 Td (Travel policy) Tj ET";
const DRAWING: &str = "72 72 100 100 re f";

#[test]
fn passages_keep_their_page() {
    let file = pdf(&[WORDS, DRAWING, WORDS], "");
    assert_eq!(read("a.pdf", file), ["page 1: Travel policy", "page 3: Travel policy"]);
}

#[test]
fn a_file_that_yields_nothing_says_why() {
    let key = "ab".repeat(32);
    let locked =
        format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert_eq!(refusal("a.pdf", pdf(&[WORDS], &locked)), "password_protected");
    assert_eq!(refusal("a.pdf", pdf(&[DRAWING], "")), "no_text");
    assert_eq!(refusal("a.pdf", "not a PDF"), "unreadable");
}

#[test]
fn a_wrapped_sentence_is_one_line() {
    let lines =
        "BT /F 12 Tf 14 TL 72 700 Td (Book your) Tj (flight early.) ' (Keep receipts.) ' ET";
    assert_eq!(
        read("a.pdf", pdf(&[lines], "")),
        ["page 1: Book your flight early.\nKeep receipts."]
    );
}

#[test]
fn columns_are_read_in_turn_between_what_spans_them() {
    let column = |left, name: &str| {
        let lines: Vec<_> =
            (1..=5).map(|at| format!("{name} column, with its line number {at}")).collect();
        rows(&[left], 140, &lines.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let read = page(&[
        text(200, 100, "Across the top of both"),
        column(72, "left"),
        column(320, "right"),
        text(72, 260, "Below."),
    ]);
    let order = [
        "Across",
        "left column, with its line number 5 right column, with its line number 1",
        "number 5\n\nBelow.",
    ];
    assert!(order.map(|it| read.find(it).expect(&read)).is_sorted(), "{read}");
}

#[test]
fn labels_keep_amounts_that_were_drawn_apart_from_them() {
    let read = page(&[
        rows(&[72], 100, &["Parts", "Labour", "Tax"]),
        rows(&[300], 100, &["2,100", "300", "15"]),
    ]);
    assert_eq!(read, "Parts | 2,100\nLabour | 300\nTax | 15");
}

#[test]
fn a_table_without_rules_keeps_gaps_wrapped_cells_and_a_header_of_two_lines() {
    let lines = [
        ";Paid;Paid",
        "Item;in;out",
        "Rent of the;;900",
        "north hall",
        "Sales;1,250;",
        "Fees;40;7",
    ];
    assert_eq!(
        page(&[rows(&[72, 200, 300], 100, &lines)]),
        "Item | Paid in | Paid out\nRent of the north hall |  | 900\nSales | 1,250 | \nFees | 40 | 7"
    );
}

#[test]
fn a_ruled_cell_stands_in_each_row_that_it_spans() {
    let level =
        [(70, 89), (70, 103), (150, 117), (70, 131)].map(|(left, y)| rule((left, y), (310, y)));
    let upright = [70, 150, 230, 310].map(|x| rule((x, 89), (x, 131)));
    let cells = rows(&[74, 154, 234], 100, &["Region;Depot;Vans", "Coast;Harbour;4", ";Dunes;9"]);
    assert_eq!(
        page(&[level.concat(), upright.concat(), cells]),
        "Region | Depot | Vans\nCoast | Harbour | 4\nCoast | Dunes | 9"
    );
}

#[test]
fn a_statement_that_rules_only_its_columns_keeps_its_rows() {
    let level = [89, 103, 150].map(|y| rule((70, y), (310, y)));
    let upright = [70, 150, 230, 310].map(|x| rule((x, 89), (x, 150)));
    let cells = rows(
        &[74, 154, 234],
        100,
        &["Payee;Debit;Credit", "Grocer;12.50;", "Salary;;900.00", "Baker;3.10;"],
    );
    assert_eq!(
        page(&[level.concat(), upright.concat(), cells]),
        "Payee | Debit | Credit\nGrocer | 12.50 | \nSalary |  | 900.00\nBaker | 3.10 | "
    );
}

#[test]
fn headings_are_told_by_size_and_weight_and_stay_in_force() {
    let first = "BT /F 18 Tf 72 700 Td (Leave) Tj /B 10 Tf 0 -30 Td (Norway) Tj ET ".to_owned()
        + &text(72, 140, "Everyone has twenty-five days of it in a year.");
    let file = pdf(&[&first, &text(72, 300, "Five more are given after the age of sixty.")], "");
    let passages = extract("a.pdf", file.into()).unwrap().passages;
    assert_eq!(
        passages.iter().map(|it| it.context.as_str()).collect::<Vec<_>>(),
        ["Leave > Norway"; 2]
    );
}

#[test]
fn a_raised_figure_does_not_join_its_number() {
    let line = "BT /F 10 Tf 72 700 Td (The cap is 250) Tj /F 6 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts ( euros.) Tj ET";
    assert_eq!(page(&[line.into()]), "The cap is 250^1 euros.");
}

#[test]
fn text_that_cannot_be_seen_or_is_struck_is_left_out() {
    let within = |setting: &str, top, words| format!("q {setting} {} Q\n", text(72, top, words));
    let read = page(&[
        within("1 g", 100, "white"),
        within("3 Tr", 120, "invisible"),
        within("0 0 10 10 re W n", 140, "clipped"),
        text(900, 160, "outside"),
        text(72, 180, "redacted") + "70 608 60 14 re f\n",
        text(72, 200, "struck") + &rule((72, 197), (99, 197)),
        "70 568 90 14 re f ".to_owned() + &within("1 g", 220, "White on black."),
        text(72, 300, "Underlined.") + &rule((72, 302), (122, 302)),
    ]);
    assert_eq!(read, "White on black.\n\nUnderlined.");
}

#[test]
fn a_scan_is_read_by_the_text_that_lies_unseen_on_it() {
    let file = pdf(&[&format!("{PICTURE} 3 Tr {}", text(72, 300, "Recognised before"))], "");
    let reading = extract("a.pdf", file.into()).unwrap();
    assert_eq!(
        (reading.passages[0].text.as_str(), reading.unread_pages.len()),
        ("Recognised before", 0)
    );
}

#[test]
fn scanned_and_damaged_pages_are_named_and_blank_ones_are_not() {
    let stamped = format!("{PICTURE}{}", text(72, 20, "Scanned by the front desk"));
    let file = pdf(&[WORDS, PICTURE, "", &stamped, WORDS], "")
        .replace("/Contents 13 0 R", "/Contents 99 0 R");
    assert_eq!(extract("a.pdf", file.into()).unwrap().unread_pages, [2, 4, 5]);
}

#[test]
fn a_running_header_is_kept_once_and_page_numbers_never() {
    let pages = ["One", "Two", "Three"].into_iter().zip(1..).map(|(body, number)| {
        let invoice = text(72, 64, &format!("Invoice {}", 7000 + number));
        [
            text(72, 50, "Staff handbook"),
            invoice,
            text(72, 300, body),
            text(300, 760, &number.to_string()),
        ]
        .concat()
    });
    let pages: Vec<_> = pages.collect();
    assert_eq!(
        read("a.pdf", pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>(), "")),
        [
            "page 1: Staff handbook\nInvoice 7001\n\nOne",
            "page 2: Invoice 7002\n\nTwo",
            "page 3: Invoice 7003\n\nThree"
        ]
    );
}

#[test]
fn a_turned_page_reads_as_an_upright_one() {
    let content = rows(&[72, 200], 100, &["Item;Price", "Tea;4", "Rice;9"]);
    for degrees in [90, 180, 270] {
        let file = with_entries(&[&content], &format!("/Rotate {degrees}"), "");
        assert_eq!(read("a.pdf", file), ["page 1: Item | Price\nTea | 4\nRice | 9"]);
    }
}

#[test]
fn fields_read_as_shown_and_comments_and_passwords_do_not() {
    let annotations = "/Annots[<</Subtype/Widget/FT/Ch/V(n)/Opt[[(n)(North)][(s)(South)]]/Rect[120 688 200 702]>>\
        <</Subtype/Widget/FT/Tx/Ff 8192/V(secret)/Rect[120 600 200 614]>>\
        <</Subtype/Widget/FT/Tx/F 2/V(hidden)/Rect[120 500 200 514]>>\
        <</Subtype/FreeText/Contents(comment)/Rect[120 400 200 414]>>]";
    assert_eq!(
        read("a.pdf", with_entries(&[&text(72, 100, "Site:")], annotations, "")),
        ["page 1: Site: North"]
    );
}

#[test]
fn a_file_cut_off_anywhere_is_refused_or_accounts_for_every_page() {
    let file = pdf(&[WORDS, WORDS], "");
    for end in (1..file.len()).step_by(7) {
        if let Ok(reading) = extract("a.pdf", file[..end].into()) {
            assert_eq!(reading.passages.len() + reading.unread_pages.len(), 2, "{}", &file[..end]);
        }
    }
}

#[test]
fn cells_of_several_lines_stay_in_their_row_without_rules() {
    let duties = ["Plans the day and checks the doors.", "Signs each list.", "Keeps the keys."];
    let read = page(&[
        rows(&[72, 150, 350], 100, &["Role;Duties;Grade"]),
        text(72, 134, "Leader"),
        rows(&[150], 120, &duties),
        text(350, 134, "Senior"),
        rows(&[72, 150, 350], 168, &["Driver;Delivers parcels.;Junior"]),
    ]);
    let leader = format!("Leader | {} | Senior", duties.join(" "));
    assert_eq!(
        read,
        format!("Role | Duties | Grade\n{leader}\nDriver | Delivers parcels. | Junior")
    );
}

#[test]
fn field_cases_hold() {
    crate::field::check(&["pdf"], &["form.pdf", "gaps.pdf", "hyphen.pdf"]);
}

#[test]
fn an_empty_row_parts_a_grid_only_above_another_header() {
    let lines = ["Town;Vans", "Hull;4", ";", "York;9", ";", "Part;Price", "Tyre;80"];
    let level: String = (0..8).map(|at| rule((70, 89 + 14 * at), (230, 89 + 14 * at))).collect();
    let upright = [70, 150, 230].map(|x| rule((x, 89), (x, 187)));
    assert_eq!(
        page(&[level, upright.concat(), rows(&[74, 154], 100, &lines)]),
        "Town | Vans\nHull | 4\nYork | 9\n\nPart | Price\nTyre | 80"
    );
}
