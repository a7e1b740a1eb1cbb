use crate::{read, refusal};

/// A PDF with one content stream for each page.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for content in pages {
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {} 0 R\
             /Resources<</Font<</F 3 0 R>>>>>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let start = file.len();
    format!("{file}{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF")
}

const WORDS: &str = "BT /F 12 Tf 72 700 Td (Travel policy) Tj ET";
const DRAWING: &str = "72 72 100 100 re f";

#[test]
fn passages_keep_their_page() {
    let file = pdf(&[WORDS, DRAWING, WORDS], "");
    assert_eq!(read("a.pdf", file), ["page 1: Travel policy", "page 3: Travel policy"]);
}

#[test]
fn a_file_that_yields_nothing_says_why() {
    let key = "ab".repeat(32);
    let locked =
        format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert_eq!(refusal("a.pdf", pdf(&[WORDS], &locked)), "password_protected");
    assert_eq!(refusal("a.pdf", pdf(&[DRAWING], "")), "no_text");
    assert_eq!(refusal("a.pdf", "not a PDF"), "unreadable");
}

#[test]
fn a_wrapped_sentence_is_one_line() {
    let lines =
        "BT /F 12 Tf 14 TL 72 700 Td (Book your) Tj (flight early.) ' (Keep receipts.) ' ET";
    assert_eq!(
        read("a.pdf", pdf(&[lines], "")),
        ["page 1: Book your flight early.\nKeep receipts."]
    );
}
