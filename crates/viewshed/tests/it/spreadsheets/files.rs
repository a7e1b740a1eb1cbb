//! Files as people and programs save them.

use super::{export, upload};
use crate::support::{App, zip};

const CLEAN: &str = "email,name,department,groups\n\
    rene@example.com,René Müller,Qualité,Équipe de nuit|Contractors\n\
    zoe@example.com,Zoé Lefèvre,Sales,\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[tokio::test]
async fn a_file_imports_alike_however_it_was_saved() {
    let app = App::start().await;
    upload(&app.admin(), CLEAN).await.expect(200);
    let (semicolons, tabs) = (CLEAN.replace(',', ";"), CLEAN.replace(',', "\t"));
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!(
            "sep=;\n{}",
            semicolons.replace("Équipe de nuit|Contractors", "\"Équipe de nuit; Contractors\"")
        ),
        format!("Staff, by email\n,,,\n\n{}\n,,,\n", CLEAN.replace('\n', "\n\n")),
        CLEAN.replace("email,name,department,groups", " E-Mail ,Full Name,DEPARTMENT,Groups"),
        CLEAN.replace(',', " ,\u{a0}").replace("Zoé Lefèvre", "\"Zoé  Lefèvre\""),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace("Sales,", "Sales").trim_end().into(),
        CLEAN.replace('é', "e\u{301}"),
        CLEAN.replace("Sales", "Ｓａｌｅｓ"),
        CLEAN.repeat(2),
    ];
    // These letters have the same numbers in Windows-1252 as in Unicode.
    let windows_1252 = semicolons.chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    let encoded = [windows_1252, utf16(&tabs, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes)];
    for file in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let (report, shown) = (upload(&app.admin(), &file).await, String::from_utf8_lossy(&file));
        let report = report.expect(200);
        assert_eq!(report["records"], 2, "{shown}");
        assert_eq!(report["changes"], serde_json::json!({}), "{shown}");
        assert_eq!(report["ignored_columns"], serde_json::json!([]), "{shown}");
    }
}

#[tokio::test]
async fn a_fault_names_its_row_and_cause_and_nothing_is_saved() {
    let app = App::start().await;
    let before = export(&app).await;
    for (row, cause) in [
        ("lan;Lan", "\"lan\" is not an email address"),
        (";Lan", "email is empty"),
        ("a@example.com,b@example.com;Lan", "not one plain email address"),
        ("lan@example.com", "is new here, and needs a name"),
        ("lan@example.com;Lan;Ops;Legal;;", "more cells than the header"),
        ("lan@example.com;Lan;Ops, Contractors", "separate the groups"),
        ("lan@example.com;Lan;Contractors.", "is nearly \"Contractors\""),
        ("lan@example.com;Lan;N/A", "leave the cell empty"),
        ("lan@example.com;#REF!", "formula error"),
        ("lan@example.com;Lan;;Hanoi", "is not a time zone"),
        ("lan@example.com;Lan;;;\"desk\nmai@example.com;Mai", "never closes"),
        ("MAI@example.com;Other", "also in row 4"),
    ] {
        let file = format!(
            "Staff\n\nemail;name;groups;timezone;note\nmai@example.com;Mai;New;;\"a\nb\"\n\n{row}\n"
        );
        let detail = upload(&app.admin(), file).await.refused(422, "invalid_request");
        assert!(detail.starts_with("row 6: ") && detail.contains(cause), "{detail}");
    }
    for (file, cause) in [
        (Vec::new(), "\"email\" column"),
        ("name,department\nLan,Sales".into(), "\"email\" column"),
        ("email,name\n".into(), "no people"),
        ("email,name,E-mail\na@example.com,A,b@example.com".into(), "two columns mean email"),
        (zip(&[("xl/workbook.xml", "<workbook/>")]), "save it as CSV"),
    ] {
        let detail = upload(&app.admin(), file).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(export(&app).await, before);
}
