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
        ("a@example.com,b@example.com;Lan", "give just one"),
        ("Lan|lan@example.com;Lan", "not one plain email address"),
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
        (zip(&[("xl/workbook.xml", "<workbook/>")]), "not an .xlsx workbook"),
    ] {
        let detail = upload(&app.admin(), file).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(export(&app).await, before);
}

#[tokio::test]
async fn headings_are_read_as_directories_and_people_write_them() {
    let app = App::start().await;
    let (ada, lan) = (("Ada Quill", "Sales"), ("Trần Thị Lan", "Kinh doanh"));
    for (file, (name, department)) in [
        ("First Name,Last Name,Email,Department\nAda Quill,,@,Sales", ada),
        ("Last Name,First Name,Email,Department\nQuill,Ada,@,Sales", ada),
        ("Display name,User principal name,Department\nAda Quill,@,Sales", ada),
        (
            "userPrincipalName,displayName,surname,mail,givenName,department\na@x.test,Ada Quill,Q,@,A,Sales",
            ada,
        ),
        (
            "First Name [Required],Last Name [Required],Email Address [Required],Dept\nAda,Quill,@,Sales",
            ada,
        ),
        ("Họ và tên,Email,Phòng ban\nTrần Thị Lan,@,Kinh doanh", lan),
        ("STT;Tên;Họ đệm;Địa chỉ email;Bộ phận\n1;Lan;Trần Thị;@;Kinh doanh", lan),
        ("HO TEN,Email,Pho\u{300}ng ban\nTrần Thị Lan,@,Kinh doanh", lan),
    ] {
        let file = file.replace('@', "new@example.com");
        let report =
            app.admin().send("POST", "/v1/people.csv?dry_run=true", &file).await.expect(200);
        let person = &report["people"][0];
        assert_eq!(person["email"], "new@example.com", "{file}");
        assert_eq!(person["name"], name, "{file}");
        assert_eq!(person["joins"][0], department, "{file}");
    }
    let half = upload(&app.admin(), "email,first name\nana@example.com,Anita").await.expect(200);
    assert_eq!(half["people"], serde_json::json!([]));
    assert_eq!(half["ignored_columns"][0], "first name");
}

#[tokio::test]
async fn rows_are_numbered_alike_under_any_line_ending() {
    let app = App::start().await;
    for ending in ["\n", "\r\n", "\r"] {
        let file = "\nemail,name\n\n\nlan@example.com,Lan\n\nnobody,X\n".replace('\n', ending);
        let detail = upload(&app.admin(), file).await.refused(422, "invalid_request");
        assert!(detail.starts_with("row 7: "), "{ending:?}: {detail}");
    }
}
