//! One text, one workbook and one deck, each saved in every format by LibreOffice from the flat
//! file beside them: `soffice --headless --convert-to doc hire.fodt`.

use super::build::saved;
use crate::read;

fn assert_reads(names: &[&str], expected: &[&str]) {
    for name in names {
        assert_eq!(read(name, saved(name)), expected, "{name}");
    }
}

#[test]
fn a_text_reads_the_same_in_every_format() {
    assert_reads(
        &["hire.docx", "hire.doc", "hire.odt", "hire.rtf"],
        &[
            ": Form HV-12",
            "section Part I Terms: Part I Terms\n\n7. Ending the hire\n  \
             7.1 Give thirty days of notice.\n  7.2 The deposit is 250[1].\n\n[1] In euros.\n\n    \
             (a) Tiền cọc được hoàn lại. 保証金\n\nA van holds 12 m^3; see the list.\n\n\
             Keys are with the porter.\n\n8. Damage",
            "section Part II Rates: Part II Rates\n\n• Fuel is extra.\n\n\
             Depot | Price Day | Price Week\nCoast | 40 | 200\nCoast |  | 180\n\nPrices may change.",
        ],
    );
}

#[test]
fn a_workbook_reads_the_same_in_every_format() {
    assert_reads(
        &["stock.xlsx", "stock.xls", "stock.ods"],
        &["sheet Stock: Spring count\n\nAisle | Code | Price | Due\n\
           North | 00742 | 1,250.50 € | 4 Mar 2026\nNorth | 00009 |  | June\n\n\
           Room | Area\nLoft | 10^2\nShed | 0.3"],
    );
}

#[test]
fn a_deck_reads_the_same_in_every_format() {
    assert_reads(
        &["plan.pptx", "plan.odp"],
        &[
            "slide 1: Moving day\n\na) Pack 10^2 boxes\nb) Leave on Monday\n\nNotes: Thank the porter.",
            "slide 3: Vans\n\nRegion | Depot | Vans\nCoast | Harbour | 4\nCoast | Dunes | 9",
            "slide 4: Box | Mass\nBooks | 20",
        ],
    );
}

/// The older format has no struck text, and its list labels and merged cells are not read.
#[test]
fn an_older_deck_keeps_its_slides_tables_and_notes() {
    let [first, merged, last] = &read("plan.ppt", saved("plan.ppt"))[..] else {
        panic!("not three slides")
    };
    assert!(first.starts_with("slide 1: Moving day\n\nPack 10^2 boxes"), "{first}");
    assert!(first.ends_with("Notes: Thank the porter."), "{first}");
    assert!(merged.starts_with("slide 3: Vans") && merged.contains("Dunes"), "{merged}");
    assert_eq!(last, "slide 4: Box | Mass\nBooks | 20");
}
