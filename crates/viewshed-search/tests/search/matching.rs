use viewshed_search::PassageIndex;

use crate::{fill, keys};

#[test]
fn words_match_across_case_accents_forms_and_scripts() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(
        &index,
        &[
            "Hợp đồng lao động",
            "Employees are travelling with the ﬁnance team",
            "员工每年可以申请休假十五天",
            "経費はシステムで精算してください",
            "Order ＡＢ１２ shipped",
            "휴가를 신청하세요",
        ],
    );
    for (query, key) in [
        ("HOP dong", 0),
        ("ho\u{31B}\u{323}p", 0),
        ("employee travels", 1),
        ("finance nonsense", 1),
        ("休假", 2),
        ("假", 2),
        ("精算", 3),
        ("ｼｽﾃﾑ", 3),
        ("ab12", 4),
        ("휴가", 5),
    ] {
        assert_eq!(keys(&index, query), [key], "{query}");
    }
    assert!(keys(&index, "假休").is_empty());
}

#[test]
fn a_query_is_never_syntax() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &["alpha", "beta", "", "?!"]);
    assert_eq!(keys(&index, "+alpha -beta"), [0, 1]);
    assert_eq!(keys(&index, "\"alpha AND (terms:"), [0]);
    for nothing in ["", "*", "base:kb", "\0"] {
        assert!(keys(&index, nothing).is_empty(), "{nothing}");
    }
}

#[test]
fn matches_are_located_in_the_original_text() {
    let text = "Hợp đồng: travelling, 申请休假政策 and travel.";
    let ranges = viewshed_search::matches(text, "dong travels 休假政策");
    let pieces: Vec<_> = ranges.into_iter().map(|range| &text[range]).collect();
    assert_eq!(pieces, ["đồng", "travelling", "休假政策", "travel"]);
}
