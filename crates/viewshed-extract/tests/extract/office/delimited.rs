//! CSV, and through it the layouts that any sheet can have.

use viewshed_extract::{MAX_PASSAGE_CHARS, extract};

fn text(csv: &str) -> String {
    let passages = extract("a.csv", csv.into()).unwrap().passages;
    passages.into_iter().map(|passage| passage.text).collect::<Vec<_>>().join("\n\n")
}

/// The first line of the last passage, once `row` has been added many times.
fn repeated_header(top: &str, row: &str) -> String {
    let rows: String = (300..800).map(|n| row.replace('#', &n.to_string()) + "\n").collect();
    let passages = extract("a.csv", format!("{top}\n{rows}").into()).unwrap().passages;
    passages.last().unwrap().text.lines().next().unwrap().to_owned()
}

#[test]
fn the_header_is_found_below_titles_notes_and_other_tables() {
    for top in [
        "Part,Bin,Count",
        "Part,Bin,Count\n\n",
        "Stock list\nSpring\n\nPart,Bin,Count",
        ",,Stock list\n\nPart,Bin,Count",
        "Printed on,3 March\nBy,Ana\nPart,Bin,Count",
        "Stock list,,3 March\nPart,Bin,Count",
        "Part,Bin,Count\nNut,A,1\n\nWasher,B,on order",
        "Printed on,2026-03-03\n\nPart,Bin,Count",
        "Grade,Town,Pay\nJunior,Hue,30\n\nPart,Bin,Count",
        "Grade,Town,Pay,Since\nJunior,Hue,30,2020\nTotal,,30\n\nParts\nPart,Bin,Count",
        "Part,Bin,Count\nNut,A,1\n\nWasher,B,n/a\n,,\nSpare parts\nPin,,2",
    ] {
        assert_eq!(repeated_header(top, "Bolt #,Left,#"), "Part | Bin | Count", "{top}");
    }
}

#[test]
fn a_second_table_is_known_without_figures_to_tell_it_by() {
    let months = "Team,2026-01,2026-02\nRed,1,2\n\nTeam,2027-01,2027-02";
    assert_eq!(repeated_header(months, "Blue,#,3"), "Team | 2027-01 | 2027-02");
    let words = "Staff\nName,Role\nAna,Cook\n\nRooms\nRoom,Floor";
    assert_eq!(repeated_header(words, "Blue,First"), "Room | Floor");
    let sections = "Staff\nName,Role\nKitchen\nAna,Cook\n\nHall\nBo,Host";
    assert_eq!(repeated_header(sections, "Cy,Waiter"), "Name | Role");
}

#[test]
fn stacked_headers_are_joined() {
    for (top, expected) in [
        ("Shop,2025,,2026,\n,In,Out,In,Out", "Shop | 2025 In | 2025 Out | 2026 In | 2026 Out"),
        (
            ",Hue,,Oslo,\nShop,2025,2026,2025,2026",
            "Shop | Hue 2025 | Hue 2026 | Oslo 2025 | Oslo 2026",
        ),
        (",Sales,,,\nShop,Q1,Q2,Q3,Q4", "Shop | Sales Q1 | Sales Q2 | Sales Q3 | Sales Q4"),
        ("Shop,Mass,Size,Cost,Age\n,kg,m,€,days", "Shop | Mass kg | Size m | Cost € | Age days"),
        ("Shop,Cost,Tax,Fee,Age\n,$,%,$,", "Shop | Cost $ | Tax % | Fee $ | Age"),
        ("Shop,10,20,30,40", "Shop | 10 | 20 | 30 | 40"),
        ("Shop,2025,2026,2027,2028", "Shop | 2025 | 2026 | 2027 | 2028"),
    ] {
        assert_eq!(repeated_header(top, "Shop #,#,4,#,1"), expected);
    }
}

#[test]
fn a_row_of_data_is_not_taken_for_a_header() {
    assert!(!repeated_header("Nut,7,3", "Bolt #,#,1").contains("Nut"));
    assert_eq!(repeated_header("Name,Team\nAna,Red\n\nBo,Blue", "Cy,Green"), "Name | Team");
    assert_eq!(repeated_header(",Mon,Tue\nAna,early,late", "Bo,late,early"), " | Mon | Tue");
}

#[test]
fn tables_side_by_side_are_parted_but_a_spacer_column_parts_nothing() {
    let beside = "Item,Price,,,\nTea,1,,,\nJam,2,,Town,Vans\nEgg,3,,Hue,4\nOil,5,,,";
    assert_eq!(
        text(beside),
        "Item | Price\nTea | 1\nJam | 2\nEgg | 3\nOil | 5\n\nTown | Vans\nHue | 4"
    );
    assert_eq!(
        text("Item,A,,B,C\nTea,1,,2,3\nJam,4,,5,6"),
        "Item | A | B | C\nTea | 1 | 2 | 3\nJam | 4 | 5 | 6"
    );
}

#[test]
fn a_title_is_the_context_of_all_its_table() {
    let file = format!("Hotel caps\nTown,Cap\n{}\nSource: Finance", "Hue,100\n".repeat(600));
    let passages = extract("a.csv", file.into()).unwrap().passages;
    assert!(passages[1..].iter().all(|passage| passage.context == "Hotel caps"));
    assert!(passages.last().unwrap().text.ends_with("Hue | 100\n\nSource: Finance"));
}

#[test]
fn a_cell_longer_than_a_passage_stays_under_its_header() {
    let story: String = (0..900).map(|n| format!("Word{n}. ")).collect();
    let passages =
        extract("a.csv", format!("Case,Story,Cost\nFlood,{story},12").into()).unwrap().passages;
    assert!(passages.iter().all(|passage| passage.text.chars().count() <= MAX_PASSAGE_CHARS));
    let blocks: Vec<_> = passages.iter().flat_map(|passage| passage.text.split("\n\n")).collect();
    let pieces: Vec<_> =
        blocks.iter().filter_map(|it| it.strip_prefix("Case | Story\nFlood | ")).collect();
    assert_eq!(pieces.join(" "), story.trim());
    assert_eq!(blocks.last(), Some(&"Case | Cost\nFlood | 12"));
}

#[test]
fn quoting_moves_no_value() {
    let file = "Item, Note, Code\nTea, \"hot, \"\"sweet\"\"\", =\"007\"\n5\" nail,\"a | b\nc\",8";
    assert_eq!(
        text(file),
        "Item | Note | Code\nTea | hot, \"sweet\" | 007\n5\" nail | a \\| b c | 8"
    );
    assert_eq!(text("Item\tSize\n\"Big\t1\nJam\t2"), "Item | Size\n\"Big | 1\nJam | 2");
    let cause = extract("a.csv", "Item,Size\n\n\"Big,1\nJam,2".into()).unwrap_err().to_string();
    assert!(cause.contains("a quotation mark on line 3 is never closed"), "{cause}");
}
