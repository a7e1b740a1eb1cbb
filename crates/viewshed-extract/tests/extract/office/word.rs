use viewshed_extract::extract;

use super::build::{docx, paragraph};
use crate::read;

fn text(body: &str, more: &[(&str, &str)]) -> String {
    let passages = extract("a.docx", docx(body, more)).unwrap().passages;
    passages.into_iter().map(|passage| passage.text).collect::<Vec<_>>().join("\n\n")
}

fn item(list: u8, depth: u8, text: &str) -> String {
    paragraph(
        &format!("<w:numPr><w:ilvl w:val='{depth}'/><w:numId w:val='{list}'/></w:numPr>"),
        text,
    )
}

fn cell(properties: &str, text: &str) -> String {
    format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", paragraph("", text))
}

const NUMBERING: (&str, &str) = (
    "numbering",
    "<w:abstractNum w:abstractNumId='0'>\
     <w:lvl w:ilvl='0'><w:start w:val='1'/><w:numFmt w:val='upperRoman'/><w:lvlText w:val='Article %1'/></w:lvl>\
     <w:lvl w:ilvl='1'><w:start w:val='1'/><w:numFmt w:val='decimal'/><w:isLgl/><w:lvlText w:val='%1.%2'/></w:lvl>\
     <w:lvl w:ilvl='2'><w:start w:val='26'/><w:numFmt w:val='lowerLetter'/><w:lvlRestart w:val='0'/>\
     <w:lvlText w:val='(%3)'/></w:lvl></w:abstractNum>\
     <w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>\
     <w:num w:numId='2'><w:abstractNumId w:val='0'/>\
     <w:lvlOverride w:ilvl='0'><w:startOverride w:val='9'/></w:lvlOverride></w:num>",
);

#[test]
fn word_leaves_out_comments_and_deleted_text() {
    let body = paragraph("<w:pStyle w:val='Heading1'/><w:outlineLvl w:val='0'/>", "Leave")
        + "<w:p><w:del><w:r><w:delText>Ten</w:delText></w:r></w:del>\
           <w:ins><w:r><w:t>Twenty</w:t></w:r></w:ins><w:r><w:t xml:space='preserve'> days</w:t></w:r>\
           <w:r><w:commentReference w:id='1'/></w:r><w:r><w:endnoteReference w:id='2'/></w:r></w:p>";
    let comments = format!("<w:comment w:id='1'>{}</w:comment>", paragraph("", "Too generous"));
    let note = |id, text| format!("<w:endnote w:id='{id}'>{}</w:endnote>", paragraph("", text));
    let endnotes = note(2, "Working days") + &note(3, "Its mark was deleted");
    let file = docx(&body, &[("comments", &comments), ("endnotes", &endnotes)]);
    assert_eq!(
        read("a.docx", file),
        ["section Leave: Leave\n\nTwenty days[i]\n\n[i] Working days"]
    );
}

#[test]
fn clauses_are_numbered_as_word_numbers_them() {
    let deleted = "<w:p><w:pPr><w:numPr><w:ilvl w:val='1'/><w:numId w:val='1'/></w:numPr>\
        <w:rPr><w:del w:id='1'/></w:rPr></w:pPr><w:del w:id='2'><w:r><w:delText>Gone</w:delText></w:r></w:del></w:p>";
    let items = [(1, 1, "B"), (1, 2, "C"), (2, 0, "D"), (2, 1, "E"), (2, 2, "F"), (1, 0, "G")];
    let body = item(1, 0, "A")
        + deleted
        + &items.map(|(list, depth, text)| item(list, depth, text)).concat();
    let expected =
        "Article I A\n  1.1 B\n    (z) C\nArticle IX D\n  9.1 E\n    (aa) F\nArticle X G";
    assert_eq!(text(&body, &[NUMBERING]), expected);
}

#[test]
fn values_stay_in_their_columns_however_a_row_is_built() {
    let row = |properties: &str, cells: &[String]| {
        format!("<w:tr><w:trPr>{properties}</w:trPr>{}</w:tr>", cells.concat())
    };
    let nested =
        format!("<w:tc><w:tbl>{}</w:tbl><w:p/></w:tc>", row("", &[cell("", "x"), cell("", "y|z")]));
    let rows = [
        row("", &[cell("", "A"), cell("", "B"), cell("", "C")]),
        row("<w:gridBefore w:val='1'/>", &[cell("", "1"), cell("", "2")]),
        row("<w:del w:id='1'/>", &[cell("", "3"), cell("", "4"), cell("", "5")]),
        row("", &[cell("<w:hMerge w:val='restart'/>", "6"), cell("<w:hMerge/>", ""), nested]),
    ];
    let table = format!("<w:tbl>{}</w:tbl>", rows.concat());
    assert_eq!(text(&table, &[]), "A | B | C\n | 1 | 2\n6 | 6 | x, y\\|z");
}

#[test]
fn a_formula_keeps_its_powers_and_fractions() {
    let run = |text: &str| format!("<m:r><m:t>{text}</m:t></m:r>");
    let (e, c, two, sum) = (run("E=m"), run("c"), run("2"), run("a+b"));
    let body = format!(
        "<w:p><m:oMath>{e}<m:sSup><m:e>{c}</m:e><m:sup>{two}</m:sup></m:sSup></m:oMath></w:p>\
         <w:p><m:oMathPara><m:oMath>{two}<m:f><m:num>{two}</m:num><m:den>{sum}</m:den></m:f></m:oMath></m:oMathPara></w:p>"
    );
    assert_eq!(text(&body, &[]), "E=mc^2\n\n2 2/(a+b)");
}

#[test]
fn bold_lines_head_a_text_without_headings() {
    let bold = |text| format!("<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{text}</w:t></w:r></w:p>");
    let body =
        [bold("Norway"), paragraph("", "25 days"), bold("Ask first."), paragraph("", "Always")];
    let expected = "section Norway: Norway\n\n25 days\n\nAsk first.\n\nAlways";
    assert_eq!(read("a.docx", docx(&body.concat(), &[])), [expected]);
}

#[test]
fn a_passage_knows_the_headings_above_it() {
    let heading = |level, text| paragraph(&format!("<w:outlineLvl w:val='{level}'/>"), text);
    let clause = "A whole clause in a heading's style. ".repeat(8);
    let body =
        [heading(0, "Leave"), heading(1, "Chile"), paragraph("", "15"), heading(1, "Norway")];
    let body = body.concat() + &paragraph("", "25") + &heading(1, &clause);
    let passages = extract("a.docx", docx(&body, &[])).unwrap().passages;
    let contexts: Vec<_> = passages.iter().map(|passage| passage.context.as_str()).collect();
    assert_eq!(contexts, ["Leave > Chile", "Leave > Norway", "Leave"]);
}

#[test]
fn fields_and_controls_read_as_they_are_filled_in() {
    let mark = |kind: &str, data: &str| {
        format!("<w:r><w:fldChar w:fldCharType='{kind}'>{data}</w:fldChar></w:r>")
    };
    let field = |data: &str, code: &str, result: &str| {
        let code = format!("<w:r><w:instrText>{code}</w:instrText></w:r>");
        let parts = [
            mark("begin", data),
            code,
            mark("separate", ""),
            format!("<w:r><w:t>{result}</w:t></w:r>"),
        ];
        format!("<w:p>{}{}</w:p>", parts.concat(), mark("end", ""))
    };
    let body = [
        field("", "REF _Ref1 \\r", "Clause 7"),
        field(
            "<w:ffData><w:textInput><w:default w:val='Name'/></w:textInput></w:ffData>",
            "FORMTEXT",
            "Ana",
        ),
        format!(
            "<w:p>{}{}<w:r><w:t>Agreed</w:t></w:r></w:p>",
            mark("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"),
            mark("end", "")
        ),
        format!("<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>", paragraph("", "Oslo")),
    ];
    assert_eq!(text(&body.concat(), &[]), "Clause 7\n\nAna\n\n☒Agreed\n\nOslo");
}
