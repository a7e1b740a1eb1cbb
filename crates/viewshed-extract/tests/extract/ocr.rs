//! These run the real tesseract, with its English, Vietnamese and orientation data.

use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use viewshed_extract::{Ocr, extract, recognise};

use crate::pdf::{PICTURE, pdf, text};
use crate::refusal;

fn ocr() -> Ocr {
    Ocr::find().expect("install tesseract-ocr and tesseract-ocr-vie")
}

/// A page that holds only a picture of the top left corner of `content`.
fn scan(content: &str) -> String {
    let original = Pdf::new(pdf(&[content], "").into_bytes()).unwrap();
    let settings = hayro::PixmapSettings { x_scale: 3.0, y_scale: 3.0, bg_color: WHITE };
    let page = hayro::render(
        &original.pages()[0],
        &Default::default(),
        &Default::default(),
        &Default::default(),
        &settings,
    );
    let rows = page.data().chunks(page.width().into()).take(300);
    let pixels: String =
        rows.flat_map(|row| &row[..900]).map(|it| format!("{:02x}", it.g)).collect();
    format!("300 0 0 100 50 400 cm BI /W 900/H 300/BPC 8/CS/G/F/AHx ID {pixels}> EI")
}

#[test]
fn a_scanned_page_is_read_in_its_place_and_a_picture_stays_named() {
    let rows =
        [("Product", "Price"), ("Kettle", "125"), ("Toaster", "340")].into_iter().zip([30, 46, 62]);
    let table: String =
        rows.map(|((name, price), top)| text(20, top, name) + &text(120, top, price)).collect();
    let file = pdf(&[&text(72, 300, "Typed"), &scan(&table), PICTURE], "").into_bytes();
    assert_eq!(extract("a.pdf", file.clone()).unwrap().unread_pages, [2, 3]);

    let reading = recognise("a.pdf", file, &ocr()).unwrap();
    let passages = reading.passages.iter().map(|it| (it.location.as_deref().unwrap(), &*it.text));
    assert_eq!(
        passages.collect::<Vec<_>>(),
        [("page 1", "Typed"), ("page 2", "Product | Price\nKettle | 125\nToaster | 340")]
    );
    assert_eq!(reading.unread_pages, [3]);
}

#[test]
fn an_image_is_read_with_its_vietnamese_accents() {
    let image = include_bytes!("notice.png");
    assert_eq!(refusal("a.png", image), "no_text");
    let reading = recognise("a.png", image.into(), &ocr()).unwrap();
    assert_eq!(reading.passages[0].text, "Nhân viên được nghỉ phép mười hai ngày mỗi năm.");
}

#[test]
fn what_is_not_an_image_never_reaches_tesseract() {
    // tesseract would open the file that this one names.
    let list = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/extract/notice.png\n");
    assert_eq!(recognise("a.png", list.into(), &ocr()).unwrap_err().code(), "unreadable");
    let cut_off = &include_bytes!("notice.png")[..60];
    assert_eq!(recognise("a.png", cut_off.into(), &ocr()).unwrap_err().code(), "unreadable");
}

#[test]
fn only_installed_languages_are_asked_for() {
    let languages =
        |wanted| Ocr::at("tesseract".into(), wanted).map(|it| it.languages().to_owned());
    assert_eq!(languages("xyz+vie").as_deref(), Some("vie"));
    assert_eq!(languages("none"), None);
}

#[test]
fn a_stamp_does_not_pass_for_its_scan_and_a_cover_keeps_its_title() {
    let lines = text(20, 30, "Rent is due on the first day") + &text(20, 46, "of every month.");
    let stamp = text(300, 500, "COPY");
    let stamped = format!("{PICTURE}{stamp}{}", scan(&lines));
    let file = pdf(&[&format!("{PICTURE}{}", text(72, 300, "Lease")), &stamped], "").into_bytes();
    assert_eq!(extract("a.pdf", file.clone()).unwrap().unread_pages, [1, 2]);

    let reading = recognise("a.pdf", file, &ocr()).unwrap();
    assert_eq!((&*reading.passages[0].text, &*reading.unread_pages), ("Lease", &[][..]));
    assert!(reading.passages[1].text.contains("Rent is due"), "{reading:?}");
}
