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
