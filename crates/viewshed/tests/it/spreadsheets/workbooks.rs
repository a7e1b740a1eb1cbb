//! Excel's own format.

use serde_json::json;

use super::{export, upload};
use crate::support::{App, zip};

const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Of sheets with their name, state and XML, and of the XML of shared texts.
pub fn workbook(sheets: &[(&str, &str, &str)], texts: &str) -> Vec<u8> {
    workbook_with("", sheets, texts)
}

pub fn workbook_with(properties: &str, sheets: &[(&str, &str, &str)], texts: &str) -> Vec<u8> {
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATION}/{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links) = (String::new(), link("t", "sharedStrings", "/xl/texts.xml"));
    let mut parts = vec![("xl/texts.xml".to_owned(), format!("<sst>{texts}</sst>"))];
    for (id, (name, state, xml)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" state="{state}" sheetId="9" r:id="{id}"/>"#);
        links += &link(&id.to_string(), "worksheet", &format!("worksheets/{id}.xml"));
        parts.push((format!("xl/worksheets/{id}.xml"), format!("<worksheet>{xml}</worksheet>")));
    }
    let root = link("w", "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!("<workbook>{properties}<sheets>{listed}</sheets></workbook>"),
        ),
    ]);
    zip(&parts.iter().map(|(path, xml)| (path.as_str(), xml.as_str())).collect::<Vec<_>>())
}

pub fn row(cells: &[&str]) -> String {
    let cell = |text: &&str| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    format!("<row>{}</row>", cells.iter().map(cell).collect::<String>())
}

fn table(rows: &[&[&str]]) -> String {
    format!("<sheetData>{}</sheetData>", rows.iter().map(|cells| row(cells)).collect::<String>())
}

#[tokio::test]
async fn a_workbook_imports_as_its_sheet_shows() {
    let app = App::start().await;
    let texts = "<si><r><t>山田</t></r><r><t xml:space=\"preserve\"> 花子</t></r><rPh><t>ヤマダ</t></rPh></si>\
                 <si><t>R&amp;D</t></si><si><t>Contractors_x000D_&#10;Night shift</t></si>";
    let people = format!(
        r#"<sheetData>{}{}
        <row r="5"><c r="A5" t="str"><f>LOWER(F5)</f><v>hana@example.com</v></c><c r="B5" t="s"><v>0</v></c>
          <c r="C5" t="s"><v>1</v></c><c r="D5" t="s"><v>2</v></c></row>
        <row r="6"><c r="A6" t="str"><v>lan@example.com</v></c><c r="B6" t="str"><v>Lan</v></c>
          <c r="C6" s="1"/><c r="D6"><v>2.2000000000000002</v></c></row>
        </sheetData><mergeCells><mergeCell ref="A1:D1"/><mergeCell ref="C5:C6"/></mergeCells>"#,
        row(&["Staff"]),
        row(&["Email", "Name", "Department", "Groups"]),
    );
    let (notes, old) =
        (table(&[&["Read me"]]), table(&[&["email", "name"], &["old@example.com", "Old"]]));
    let sheets =
        [("Notes", "visible", &*notes), ("Old", "hidden", &old), ("People", "visible", &people)];
    let path = app.store.path("people.xlsx");
    std::fs::write(&path, workbook(&sheets, texts)).unwrap();
    let report = app.store.run(&["import", "--org", "acme", &path]).await;
    assert_eq!((&report["records"], &report["ignored_sheets"]), (&json!(2), &json!(["Notes"])));
    assert_eq!(report["people"][0]["row"], 5);
    let after = export(&app).await;
    assert!(after.contains(r#""hana@example.com","山田 花子","R&D","Contractors; Night shift""#));
    assert!(after.contains(r#""lan@example.com","Lan","R&D","2.2""#), "{after}");
    assert_eq!(
        upload(&app.admin(), workbook(&sheets, texts)).await.expect(200)["changes"],
        json!({})
    );
}

#[tokio::test]
async fn a_workbook_that_could_be_misread_is_refused() {
    let app = App::start().await;
    let people = table(&[&["email", "groups"], &["bo@example.com", "?"]]);
    let one = |xml: &str| workbook(&[("People", "visible", xml)], "");
    let with_cell = |cell| one(&people.replace(r#"<c t="inlineStr"><is><t>?</t></is></c>"#, cell));
    for (file, cause) in [
        (with_cell("<c><f>Z9</f><v/></c>"), "row 2: groups holds a formula with no result"),
        (
            with_cell(r#"<c t="e"><f>Z9</f><v>#N/A</v></c>"#),
            "row 2: groups holds the formula error",
        ),
        (with_cell(r#"<c t="s"><v>7</v></c>"#), "damaged"),
        (with_cell(&"<c>".repeat(1_000)), "damaged"),
        (one(&people)[..300].to_vec(), "damaged or incomplete"),
        (workbook(&[("A", "visible", &people), ("B", "visible", &people)], ""), "both list people"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0".to_vec(), "save it as .xlsx without a password"),
    ] {
        let detail = upload(&app.admin(), file).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{detail}");
    }
}
