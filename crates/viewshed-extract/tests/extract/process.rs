//! Shell commands stand in for a parser that misbehaves.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use viewshed_extract::{Extractor, Ocr, Refusal};

fn child(script: &str) -> Extractor {
    Extractor::new("/bin/sh", &["-c", script])
}

fn spool() -> File {
    let name = format!("spool-{}-{:?}", std::process::id(), std::thread::current().id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let file = File::create_new(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    file
}

async fn cause(extractor: Extractor) -> String {
    match extractor.extract("a.txt", &vec![b'a'; 1 << 20], spool()).await.unwrap() {
        Err(Refusal::Unreadable(cause)) => cause,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_hang_is_refused() {
    let hanging = child("exec sleep 60").with_time_limit(Duration::from_millis(100));
    assert_eq!(cause(hanging).await, "reading it took over 0.1 seconds");
}

#[tokio::test]
async fn a_crash_is_refused() {
    assert!(cause(child("kill -KILL $$")).await.starts_with("it crashed the reader"));
}

#[tokio::test]
async fn endless_output_is_refused() {
    let flooding = child("cat >/dev/null; exec cat /dev/zero");
    assert_eq!(cause(flooding).await, "it expands to over 192 MiB of text");
}

#[tokio::test]
async fn the_child_learns_neither_the_environment_nor_the_name() {
    let echoing = child(r#"echo "{\"Err\":{\"Unreadable\":\"$0$CARGO_PKG_NAME\"}}""#);
    assert_eq!(cause(echoing).await, "file.txt");
}

#[tokio::test]
async fn a_missing_program_is_not_blamed_on_the_file() {
    assert!(Extractor::new("/no/such/program", &[]).extract("a.txt", b"a", spool()).await.is_err());
}

#[tokio::test]
async fn a_scan_is_accepted_only_where_it_can_be_recognised_later() {
    let scan = || child(r#"echo '{"Ok":[0,[1]]}'"#);
    let refused = scan().extract("a.png", b"a", spool()).await.unwrap();
    assert_eq!(refused.unwrap_err(), Refusal::NoText);
    let accepted = scan().with_ocr(Ocr::find()).extract("a.png", b"a", spool()).await.unwrap();
    assert_eq!(accepted.unwrap().unread_pages(), [1]);
}

#[tokio::test]
async fn only_the_slow_mode_tells_the_child_of_tesseract() {
    let script = r#"echo "{\"Err\":{\"Unreadable\":\"${VIEWSHED_EXTRACT_OCR:+told}\"}}""#;
    let extractor = child(script).with_ocr(Ocr::find());
    let slow = extractor.recognise("a.png", b"a", spool()).await.unwrap();
    assert_eq!(slow.unwrap_err(), Refusal::Unreadable("told".into()));
    assert_eq!(cause(extractor).await, "");
}
