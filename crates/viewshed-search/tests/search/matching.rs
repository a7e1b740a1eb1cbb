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

#[test]
fn codes_numbers_and_marks_match_however_they_are_written() {
    let kinds: [&[&str]; 9] = [
        &["wifi", "Wi-Fi", "WI‑FI"],
        &["XR200", "XR-200", "xr 200", "XR_200"],
        &["12500", "12,500", "12.500", "12 500", "12'500", "١٢٥٠٠"],
        &["7654321", "7,654,321"],
        &["AB12C9", "AB-12-C9", "ab/12/c9"],
        &["emails", "e-mail"],
        &["Strasse", "Straße"],
        &["اجازة", "إجازة", "إِجَازَة", "اجـــازه"],
        &["שלום", "שָׁלוֹם"],
    ];
    let (texts, directory) = (kinds.concat(), tempfile::tempdir().unwrap());
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &texts);
    for kind in kinds {
        for query in kind {
            let found: Vec<_> =
                keys(&index, query).iter().map(|&key| texts[key as usize]).collect();
            assert!(kind.iter().all(|text| found.contains(text)), "{query}: {found:?}");
        }
    }
}

#[test]
fn no_number_is_taken_for_another() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &["12.5", "10⁵", "10^5", "3-4", "0.750", "6 | 789", "costs 98,000.00 in all"]);
    for nothing in ["125", "105", "34", "0750", "6789", "9800000"] {
        assert!(keys(&index, nothing).is_empty(), "{nothing}");
    }
    assert_eq!(keys(&index, "98000"), [6]);
    assert_eq!(keys(&index, "12,5")[0], 0);
}

#[test]
fn words_that_stand_together_as_in_the_query_rank_higher() {
    let directory = tempfile::tempdir().unwrap();
    let index = PassageIndex::open(directory.path()).unwrap();
    fill(&index, &["leave the sick here", "here the sick leave", "sick here leave the"]);
    assert_eq!(keys(&index, "sick leaves"), [1, 0, 2]);
}

#[test]
fn a_compound_is_located_whole() {
    let text = "The Wi-Fi costs 12,500, and the wifi 12.";
    let ranges = viewshed_search::matches(text, "wifi 12500");
    let pieces: Vec<_> = ranges.into_iter().map(|range| &text[range]).collect();
    assert_eq!(pieces, ["Wi-Fi", "12,500", "wifi"]);
}
