use std::io::{Cursor, Write};

use crate::{read, refusal};

#[test]
fn a_message_is_read_with_its_attachments_and_without_its_blind_copies() {
    let file = "From: An <an@example.com>\nTo: bo@example.com\nBcc: boss@example.com\n\
        Subject: =?UTF-8?Q?Gi=C3=A1?=\nContent-Type: multipart/mixed; boundary=m\n\n\
        --m\nContent-Type: multipart/alternative; boundary=a\n\n\
        --a\nContent-Type: text/plain\n\nNow 120 150\n\
        --a\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n\
        Now <s>120</s> =A3150\n--a--\n\
        --m\nContent-Disposition: attachment; filename=fees.csv\n\nZone,Fee\nNorth,4\n\
        --m\nContent-Disposition: attachment; filename=plan.pdf\n\nbroken\n--m--\n";
    assert_eq!(
        read("a.eml", file),
        [
            "section Giá: Giá\n\nFrom: An <an@example.com>\nTo: bo@example.com\n\nNow £150",
            "fees.csv: Zone | Fee\nNorth | 4",
            "section Giá: Attachment not read: plan.pdf",
        ]
    );
}

#[test]
fn forwarded_messages_are_followed_only_so_deep() {
    let file =
        "Subject: Fwd\nContent-Type: message/rfc822\n\n".repeat(12) + "Subject: Core\n\nText";
    let read = read("a.eml", file).concat();
    assert!(read.contains("Attachment not read") && !read.contains("Text"), "{read}");
}

/// Each stream's path, with `P` for a property's prefix.
fn msg(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams.iter().chain(&[("__properties_version1.0", &[0; 32][..])]) {
        let path = format!("/{}", path.replace('P', "__substg1.0_"));
        file.create_storage_all(std::path::Path::new(&path).parent().unwrap()).unwrap();
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

#[test]
fn an_outlook_message_is_read_in_either_encoding() {
    let subject: Vec<_> = "Giá".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let blind = [&[0; 8][..], &[3, 0, 0x15, 0x0C, 0, 0, 0, 0], &3_u64.to_le_bytes()].concat();
    let file = msg(&[
        ("P0037001F", &subject),
        ("P1000001E", b"Le caf\xE9 est ferm\xE9 \xE0 midi.\0"),
        ("__recip_version1.0_#00000000/P3001001E", b"Bo"),
        ("__recip_version1.0_#00000001/P3001001E", b"Boss"),
        ("__recip_version1.0_#00000001/__properties_version1.0", &blind),
        ("__attach_version1.0_#00000000/P3707001E", b"note.txt"),
        ("__attach_version1.0_#00000000/P37010102", b"Bring keys."),
    ]);
    assert_eq!(
        read("a.msg", file),
        ["section Giá: Giá\n\nTo: Bo\n\nLe café est fermé à midi.", "note.txt: Bring keys."]
    );
}

#[test]
fn encrypted_damaged_and_empty_messages_are_told_apart() {
    let sealed =
        "Subject: Pay\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG";
    assert_eq!(refusal("a.eml", sealed), "password_protected");
    assert_eq!(refusal("a.msg", msg(&[("P001A001E", b"IPM.Note.SMIME")])), "password_protected");
    assert_eq!(refusal("a.eml", "just some words"), "unreadable");
    assert_eq!(refusal("a.msg", "just some words"), "unreadable");
    assert_eq!(refusal("a.eml", "MIME-Version: 1.0\n\n"), "no_text");
    assert_eq!(refusal("a.msg", msg(&[])), "no_text");
}

#[test]
fn only_a_picture_within_the_body_is_passed_over() {
    const PICTURE: &str = "GIF89a, and some more";
    let unread = |name, file: Vec<u8>| viewshed_extract::extract(name, file).unwrap().unread_pages;
    for (disposition, flags, pages) in [("inline", 4_u64, 0), ("attachment", 0, 1)] {
        let file = format!(
            "Subject: Scan\nContent-Type: multipart/mixed; boundary=m\n\n--m\n\
             Content-Type: image/gif\nContent-ID: <1>\n\
             Content-Disposition: {disposition}; filename=a.gif\n\n{PICTURE}\n--m--\n"
        );
        assert_eq!(unread("a.eml", file.into()).len(), pages);
        let flags = [&[0; 8][..], &[3, 0, 0x14, 0x37, 0, 0, 0, 0], &flags.to_le_bytes()].concat();
        let file = msg(&[
            ("P0037001E", b"Scan"),
            ("__attach_version1.0_#00000000/P3707001E", b"a.gif"),
            ("__attach_version1.0_#00000000/P3712001E", b"1"),
            ("__attach_version1.0_#00000000/P37010102", PICTURE.as_bytes()),
            ("__attach_version1.0_#00000000/__properties_version1.0", &flags),
        ]);
        assert_eq!(unread("a.msg", file).len(), pages);
    }
}

#[test]
fn an_attachment_without_a_name_goes_by_its_type() {
    let file = "Subject: Fees\nContent-Type: multipart/mixed; boundary=m\n\n--m\n\nSee it\n\
        --m\nContent-Type: text/html\nContent-Disposition: attachment\n\n<p>Four</p>\n\
        --m\nContent-Type: application/pdf\nContent-Disposition: attachment\n\nbroken\n--m--\n";
    assert_eq!(
        read("a.eml", file)[1..],
        ["attachment.html: Four", "section Fees: Attachment not read: attachment.pdf"]
    );
}
