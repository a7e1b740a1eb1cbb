use super::build::{open_document, xlsx};
use crate::read;

#[test]
fn a_cell_reads_as_excel_shows_it() {
    let money = r#"_(&quot;$&quot;* #,##0.00_);_(&quot;$&quot;* \(#,##0.00\);_(&quot;$&quot;* &quot;-&quot;??_);_(@_)"#;
    let cases = [
        ("General", "0.30000000000000004", "0.3"),
        ("General", "4006381333931", "4006381333931"),
        ("General", "1234567890.12", "1234567890.12"),
        ("General&quot; kg&quot;", "2.5", "2.5 kg"),
        ("0.0%", "0.1234", "12.3%"),
        ("0.00", "2.675", "2.68"),
        ("0", "2.5", "3"),
        ("#,##0,&quot;k&quot;", "1250000", "1,250k"),
        ("#,##0;[Red]-#,##0", "-1200", "-1,200"),
        (money, "-1234.5", "$(1,234.50)"),
        (money, "0", "$-"),
        ("#,##0\\ [$₫-42A]", "50000", "50,000 ₫"),
        ("[$€-2]\\ #,##0.00", "9.5", "€ 9.50"),
        ("0.00E+00", "12345", "1.23E+04"),
        ("dd/mm/yyyy", "46085", "04/03/2026"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "46085", "Wednesday, March 04, 2026"),
        ("[$-409]d\\-mmm\\-yy;@", "46085", "4-Mar-26"),
        ("yyyy&quot;年&quot;m&quot;月&quot;d&quot;日&quot;", "46085", "2026年3月4日"),
        ("h:mm AM/PM", "0.60416666666666663", "2:30 PM"),
        ("h:mm", "0.35416666666666663", "8:30"),
        ("[h]:mm", "1.5625", "37:30"),
        ("@", "7", "7"),
        (";;;", "7", ""),
        ("0;-0;;@", "0", ""),
        ("0;-0;;@", "-4", "-4"),
        ("0.00;[Red]0.00", "-4", "4.00"),
    ];
    let shown = cases.map(|(code, value, _)| {
        let styles = format!(
            "<numFmts><numFmt numFmtId='164' formatCode='{code}'/></numFmts>\
             <cellXfs><xf numFmtId='0'/><xf numFmtId='164'/></cellXfs>"
        );
        let row =
            format!("<row r='1'><c r='A1'><v>1</v></c><c r='B1' s='1'><v>{value}</v></c></row>");
        let passage =
            read("a.xlsx", xlsx(&format!("<sheetData>{row}</sheetData>"), &styles)).concat();
        passage.split_once(" | ").map_or("", |(_, shown)| shown).to_owned()
    });
    assert_eq!(shown, cases.map(|(.., expected)| expected));
}

#[test]
fn a_regional_date_cannot_be_misread_and_a_formula_without_a_value_is_not_lost() {
    let row = "<row r='1'><c r='A1' t='inlineStr'><is><t>Tea</t></is></c><c r='B1'><v>12</v></c>\
        <c r='C1' s='1'><v>46085</v></c><c r='D1'><f>B1*2</f></c></row>";
    let styles = "<cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs>";
    let file = xlsx(&format!("<sheetData>{row}</sheetData>"), styles);
    assert_eq!(read("a.xlsx", file), ["sheet Prices: Tea | 12 | 2026-03-04 | =B1*2"]);
}

#[test]
fn a_far_corner_and_endless_padding_cost_nothing() {
    let rows = "<sheetData><row r='1'><c r='A1'><v>1</v></c></row>\
        <row r='1048576'><c r='XFD1048576'><v>2</v></c></row></sheetData>";
    assert_eq!(read("a.xlsx", xlsx(rows, "")), ["sheet Prices: 1 | \n | 2"]);
    let sheet = "<spreadsheet><table name='S'><table-row>\
        <table-cell number-columns-repeated='2'><p>7</p></table-cell></table-row>\
        <table-row number-rows-repeated='1048575'><table-cell number-columns-repeated='16384'/></table-row>\
        </table></spreadsheet>";
    assert_eq!(read("a.ods", open_document(sheet)), ["sheet S: 7 | 7"]);
}

#[test]
fn a_struck_part_of_a_cell_is_left_out() {
    let runs = "<r><rPr><strike/></rPr><t>120</t></r><r><rPr><strike val='0'/></rPr><t>150</t></r>";
    let sheet =
        format!("<sheetData><row><c r='A1' t='inlineStr'><is>{runs}</is></c></row></sheetData>");
    assert_eq!(read("a.xlsx", xlsx(&sheet, "")), ["sheet Prices: 150"]);
}
