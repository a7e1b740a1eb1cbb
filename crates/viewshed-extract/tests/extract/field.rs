//! The cases of `tests/field`, made after faults that people met in other products.
//!
//! The passage that holds most of a case's `query` stands for a search's first hit. `has` and
//! `lacks` are patterns for its context and text, `under` is a row, a header and the value that
//! must stand there, and `nothing` means that no passage holds the query.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;

/// These try the search's word matching, and not a reader.
const FOR_SEARCH: [&str; 2] = ["spellings.txt", "Parental leave.txt"];

#[derive(Debug, Deserialize)]
struct Case {
    file: String,
    query: String,
    has: Option<String>,
    lacks: Option<String>,
    under: Option<[String; 3]>,
    #[serde(default)]
    nothing: bool,
    #[serde(default)]
    stretch: bool,
}

/// Runs the cases whose file has one of the extensions, and those of `stretch` that are named.
pub fn check(extensions: &[&str], stretch: &[&str]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/field");
    let cases = std::fs::read_to_string(folder.join("cases.jsonl")).unwrap();
    let cases: Vec<_> = (cases.lines().map(|line| serde_json::from_str::<Case>(line).unwrap()))
        .filter(|case| extensions.contains(&case.file.rsplit('.').next().unwrap()))
        .filter(|case| !case.stretch || stretch.contains(&case.file.as_str()))
        .filter(|case| !FOR_SEARCH.contains(&case.file.as_str()))
        .collect();
    assert!(!cases.is_empty());
    for case in cases {
        let file = std::fs::read(folder.join(&case.file)).unwrap();
        let passages = viewshed_extract::extract(&case.file, file).unwrap().passages;
        let query = case.query.to_lowercase();
        let words =
            |text: &str| query.split(' ').filter(|word| text.to_lowercase().contains(word)).count();
        let texts = passages.iter().rev().map(|it| format!("{}\n{}", it.context, it.text));
        let hit = texts.filter(|text| words(text) > 0).max_by_key(|text| words(text));
        assert_eq!(hit.is_none(), case.nothing, "{case:?}\n{passages:#?}");
        let hit = hit.unwrap_or_default();
        let matches = |pattern| Regex::new(&format!("(?s){pattern}")).unwrap().is_match(&hit);
        assert!(case.has.as_ref().is_none_or(matches), "{case:?}\n{hit}");
        assert!(!case.lacks.as_ref().is_some_and(matches), "{case:?}\n{hit}");
        if let Some([row, header, value]) = &case.under {
            assert_eq!(value_under(&hit, row, header), Some(value.as_str()), "{case:?}\n{hit}");
        }
    }
}

fn value_under<'a>(text: &'a str, row: &str, header: &str) -> Option<&'a str> {
    let column = text
        .lines()
        .skip(1)
        .find_map(|line| line.split(" | ").position(|it| it.contains(header)))?;
    text.lines().skip(1).find(|line| line.contains(row))?.split(" | ").nth(column)
}
