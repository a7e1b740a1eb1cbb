mod build;
mod delimited;
mod refusals;
mod sheets;
mod suites;
mod tables;
mod word;

use crate::read;

#[test]
fn the_field_cases_hold() {
    crate::field::check(&["docx", "xlsx", "xlsm"], &["textbox.xlsx"]);
}

#[test]
fn passages_keep_their_slide_and_not_its_hidden_shapes() {
    let shape = |hidden: u8, text: &str| {
        format!(
            "<p:sp><p:nvSpPr><p:cNvPr id='2' name='' hidden='{hidden}'/></p:nvSpPr>\
             <p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        )
    };
    let file = build::pptx(&[&shape(0, ""), &(shape(0, "Targets") + &shape(1, "Layoffs"))]);
    assert_eq!(read("a.pptx", file), ["slide 2: Targets"]);
}

#[test]
fn the_content_decides_the_format() {
    assert_eq!(read("a.doc", build::saved("hire.docx")), read("a.docx", build::saved("hire.doc")));
    assert_eq!(read("a.doc", r"{\rtf1 Tea\par}"), [": Tea"]);
    let page = "<table><tr><th>Item<th>Price<tr><td>Tea<td>12</table>";
    for export in [page, "Item\tPrice\nTea\t12"] {
        assert_eq!(read("a.xls", export), [": Item | Price\nTea | 12"]);
    }
}

#[test]
fn rtf_follows_each_font_and_spells_out_formulas() {
    let file = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial Cyr;}
        {\f2\fcharset128 MS Gothic;}{\f3\fcharset2 Symbol;}}{\*\generator Unseen}caf\'e9 {\f1 \'e4\'e0}
        {\f2 \'93\'fa\'96\'7b} 5 {\f3 m}g \u-10179?\u-8704? \{x\}{\pict\bin2 }}}
        {\mmath{\*\moMath{\mf{\mnum{\mr a+b}}{\mden{\msSup{\me{\i{\mr\msty2 c}}}{\msup{\mr 2}}}}}}}}";
    assert_eq!(read("a.rtf", file), [": café да 日本 5 μg 😀 {x} (a+b)/(c^2)"]);
}

#[test]
fn a_chart_is_the_table_that_it_plots() {
    let points = |values: &[(u8, &str)]| -> String {
        values.iter().map(|(at, value)| format!("<pt idx='{at}'><v>{value}</v></pt>")).collect()
    };
    let series = |name: &str, values: &[(u8, &str)]| {
        let (towns, values) = (points(&[(0, "Hue"), (1, "Oslo")]), points(values));
        format!(
            "<ser><tx><v>{name}</v></tx><cat><strLit>{towns}</strLit></cat>\
             <val><numLit><formatCode>0%</formatCode>{values}</numLit></val></ser>"
        )
    };
    let plot = series("2025", &[(1, "0.3")]) + &series("2026", &[(0, "0.4"), (1, "0.5")]);
    let chart = format!(
        "<chartSpace NS><chart><title><a:t>Share</a:t></title>\
         <plotArea><barChart>{plot}</barChart></plotArea></chart></chartSpace>"
    );
    let graphic =
        "<a:graphic><a:graphicData><c:chart xmlns:c='c' r:id='r1'/></a:graphicData></a:graphic>";
    let expected = "Share\n\nCategory | 2025 | 2026\nHue |  | 40%\nOslo | 30% | 50%";

    let body = format!(
        "<w:document NS><w:body><w:p><w:r><w:drawing><inline>{graphic}</inline></w:drawing></w:r></w:p></w:body></w:document>"
    );
    let parts =
        [("word/document.xml", "officeDocument", &*body), ("word/chart.xml", "chart", &chart)];
    assert_eq!(read("a.docx", build::package(&parts)), [format!(": {expected}")]);
}

#[test]
fn a_tick_that_is_typed_in_a_symbol_font_is_a_tick() {
    let run = |font, text| {
        format!("<w:r><w:rPr><w:rFonts w:ascii='{font}'/></w:rPr><w:t>{text}</w:t></w:r>")
    };
    let body = format!(
        "<w:p>{}{}{}</w:p>",
        run("Arial", "Pü"),
        run("Wingdings", "ü"),
        run("Wingdings 2", "O")
    );
    let rtf = r"{\rtf1{\fonttbl{\f1 Wingdings;}{\f2 Wingdings 2;}}P\'fc{\f1 \'fc}{\f2 O}}";
    let slide = "<p:sp><p:txBody><a:p><a:r><a:t>Pü</a:t></a:r>\
        <a:r><a:rPr><a:latin typeface='Wingdings'/></a:rPr><a:t>üû</a:t></a:r></a:p></p:txBody></p:sp>";
    let odt = build::zipped(&[(
        "content.xml",
        "<document-content><automatic-styles><style name='w' family='text'>\
         <text-properties font-name='Wingdings'/></style></automatic-styles>\
         <body><text><p>Pü<span style-name='w'>üû</span></p></text></body></document-content>",
    )]);
    for file in [build::docx(&body, &[]), rtf.into(), build::pptx(&[slide]), odt] {
        let text = read("a.doc", file).concat();
        assert!(text.ends_with(": Pü✓✗"), "{text}");
    }
    let row = "<sheetData><row r='1'><c r='A1' t='inlineStr'><is><t>Dental</t></is></c>\
        <c r='B1' s='1' t='inlineStr'><is><t>ü</t></is></c></row></sheetData>";
    let styles = "<fonts><font><name val='Arial'/></font><font><name val='Wingdings'/></font></fonts>\
        <cellXfs><xf fontId='0'/><xf fontId='1'/></cellXfs>";
    assert_eq!(read("a.xlsx", build::xlsx(row, styles)), ["sheet Prices: Dental | ✓"]);
}

#[test]
fn a_file_that_a_document_includes_is_read_in_its_place() {
    let body = format!(
        "<w:document NS><w:body>{}<w:altChunk r:id='r1'/><w:altChunk r:id='r2'/>{}</w:body></w:document>",
        build::paragraph("", "Before"),
        build::paragraph("", "After"),
    );
    let file = build::package(&[
        ("word/document.xml", "officeDocument", &body),
        ("word/a.htm", "aFChunk", "<table><tr><th>Tea<th>Cups<tr><td>1<td>2</table>"),
        ("word/b.mht", "aFChunk", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>R&amp;D</p>"),
    ]);
    assert_eq!(read("a.docx", file), [": Before\n\nTea | Cups\n1 | 2\n\nR&D\n\nAfter"]);
}

#[test]
fn an_xml_workbook_is_read_as_its_sheets_show() {
    let cell = |more: &str, kind: &str, text: &str| {
        format!("<Cell {more}><Data ss:Type='{kind}'>{text}</Data></Cell>")
    };
    let names = ["Item", "Cost", "Tax", "From"].map(|name| cell("", "String", name)).concat();
    let tea = cell("ss:MergeDown='1'", "String", "Tea<S>m</S> 10<Sup>2</Sup>")
        + &cell("", "Number", "7")
        + &cell("ss:StyleID='p'", "Number", "0.125")
        + &cell("", "DateTime", "2026-03-04T00:00:00.000");
    let cake = cell("", "String", "Cake") + &cell("ss:Index='3'", "Number", "3");
    let more = cell("", "Number", "8") + &cell("", "Number", "2");
    let secret = cell("", "String", "Secret");
    let file = format!(
        "<?xml version='1.0'?><Workbook xmlns:ss='urn:schemas-microsoft-com:office:spreadsheet'>\
         <Styles><Style ss:ID='p'><NumberFormat ss:Format='Percent'/></Style></Styles>\
         <Worksheet ss:Name='Prices'><Table><Column ss:Index='2' ss:Hidden='1'/>\
         <Row>{names}</Row><Row>{tea}</Row><Row>{more}</Row>\
         <Row ss:Hidden='1'>{secret}</Row><Row>{cake}</Row>\
         </Table></Worksheet><Worksheet ss:Name='Pay'><Table><Row>{secret}</Row></Table>\
         <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>"
    );
    assert_eq!(
        read("a.xls", file),
        ["sheet Prices: Item | Tax | From\nTea 10^2 | 12.50% | 2026-03-04\n\
          Tea 10^2 | 2 | \nCake | 3 | "]
    );
}
