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
