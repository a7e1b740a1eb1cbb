//! Outlook's MSG: a compound file with a stream for each property, as in [MS-OXMSG].

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use mail_parser::DateTime;

use super::{Mail, list, write_head};
use crate::Refusal;
use crate::formats::{self, html, text};
use crate::model::Document;

const CLASS: u16 = 0x001A;
const SUBJECT: u16 = 0x0037;
const SENT_AT: u16 = 0x0039;
const RECIPIENT_KIND: u16 = 0x0C15;
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const ATTACHED_DATA: u16 = 0x3701;
const ATTACHMENT_FLAGS: u16 = 0x3714;
const IS_HIDDEN: u16 = 0x7FFE;
/// The flag of a picture that the body shows.
const IN_BODY: i64 = 4;
/// Each of these may be in any of several properties, the best first.
const SENDER_NAME: &[u16] = &[0x0C1A, 0x0042];
const SENDER_ADDRESS: &[u16] = &[0x5D01, 0x0C1F, 0x0065];
const RECIPIENT_NAME: &[u16] = &[0x3001];
const RECIPIENT_ADDRESS: &[u16] = &[0x39FE, 0x3003];
const ATTACHMENT_NAME: &[u16] = &[0x3707, 0x3704, 0x3001];

/// Seconds from 1601, where Windows counts from, to 1970.
const UNIX_EPOCH: i64 = 11_644_473_600;

struct Store<'a>(CompoundFile<Cursor<&'a [u8]>>);

impl Store<'_> {
    fn stream(&mut self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        let Ok(mut stream) = self.0.open_stream(path) else { return Ok(None) };
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(Refusal::damaged)?;
        Ok(Some(bytes))
    }

    fn bytes(&mut self, at: &str, id: u16) -> Result<Option<Vec<u8>>, Refusal> {
        self.stream(&format!("{at}/__substg1.0_{id:04X}0102"))
    }

    /// The first of the properties that holds any.
    fn text(&mut self, at: &str, ids: &[u16]) -> Result<String, Refusal> {
        for id in ids {
            let text = if let Some(wide) = self.stream(&format!("{at}/__substg1.0_{id:04X}001F"))? {
                encoding_rs::UTF_16LE.decode(&wide).0.replace('\0', "")
            } else {
                let narrow = self.stream(&format!("{at}/__substg1.0_{id:04X}001E"))?;
                let mut narrow = narrow.or(self.bytes(at, *id)?).unwrap_or_default();
                narrow.retain(|&it| it != 0);
                text::decode(&narrow)?
            };
            if !text.is_empty() {
                return Ok(text);
            }
        }
        Ok(String::new())
    }

    /// Numbers share one stream, sixteen bytes each, after a header whose length varies.
    fn number(&mut self, at: &str, id: u16) -> Result<Option<i64>, Refusal> {
        let table = self.stream(&format!("{at}/__properties_version1.0"))?.unwrap_or_default();
        let mut entries = table.as_rchunks::<16>().1.iter().rev();
        let entry = entries.find(|it| it[2..4] == id.to_le_bytes());
        Ok(entry.and_then(|it| it.last_chunk()).map(|&value| i64::from_le_bytes(value)))
    }

    fn folders(&self, at: &str, prefix: &str) -> Vec<String> {
        let entries = self.0.read_storage(format!("{at}/")).into_iter().flatten();
        entries
            .filter(|it| it.name().starts_with(prefix))
            .map(|it| format!("{at}/{}", it.name()))
            .collect()
    }
}

impl Mail<'_> {
    pub fn read_msg(&self, file: &[u8], out: &mut Document) -> Result<(), Refusal> {
        let store = CompoundFile::open(Cursor::new(file)).ok();
        let store = store.filter(|it| it.exists("/__properties_version1.0"));
        let store = store
            .ok_or_else(|| Refusal::unreadable("it is damaged, or is not an Outlook message"))?;
        self.read_stored(&mut Store(store), "", out)
    }

    fn read_stored(&self, store: &mut Store, at: &str, out: &mut Document) -> Result<(), Refusal> {
        let class = store.text(at, &[CLASS])?.to_ascii_lowercase();
        if class.ends_with(".smime") || class.contains(".rpmsg") {
            return Err(Refusal::PasswordProtected);
        }
        write_head(&store.text(at, &[SUBJECT])?, fields(store, at)?, out);
        let attachments = store.folders(at, "__attach_version1.0_");
        // A signed message holds its body and attachments as one MIME attachment.
        if let (true, [signed]) = (class.ends_with(".multipartsigned"), &attachments[..]) {
            return self.read_eml(&store.bytes(signed, ATTACHED_DATA)?.unwrap_or_default(), out);
        }
        read_body(store, at, out)?;
        for attachment in attachments {
            let name = store.text(&attachment, ATTACHMENT_NAME)?;
            let inner = format!("{attachment}/__substg1.0_{ATTACHED_DATA:04X}000D");
            if store.0.exists(format!("{inner}/__properties_version1.0")) {
                self.attach(&name, out, |mail, out| mail.read_stored(store, &inner, out));
            } else {
                let is_inline = store.number(&attachment, ATTACHMENT_FLAGS)?.unwrap_or(0) & IN_BODY
                    != 0
                    || store.number(&attachment, IS_HIDDEN)?.unwrap_or(0) & 1 != 0;
                self.attach_file(
                    &name,
                    &store.bytes(&attachment, ATTACHED_DATA)?.unwrap_or_default(),
                    is_inline,
                    out,
                );
            }
        }
        Ok(())
    }
}

fn fields(store: &mut Store, at: &str) -> Result<[String; 4], Refusal> {
    let mut recipients = Vec::new();
    for it in store.folders(at, "__recip_version1.0_") {
        let kind = store.number(&it, RECIPIENT_KIND)?.unwrap_or(1) & 3;
        recipients.push((
            kind,
            store.text(&it, RECIPIENT_NAME)?,
            store.text(&it, RECIPIENT_ADDRESS)?,
        ));
    }
    let of_kind =
        |kind| list(recipients.iter().filter(|it| it.0 == kind).map(|it| (&*it.1, &*it.2)));
    let sender = list([(&*store.text(at, SENDER_NAME)?, &*store.text(at, SENDER_ADDRESS)?)]);
    let seconds =
        store.number(at, SENT_AT)?.map(|it| it / 10_000_000 - UNIX_EPOCH).filter(|&it| it > 0);
    let date = seconds.map(|it| DateTime::from_timestamp(it).to_rfc822());
    Ok([sender, of_kind(1), of_kind(2), date.unwrap_or_default()])
}

fn unpack(stream: &[u8]) -> Option<Vec<u8>> {
    let (header, rest) = stream.split_at_checked(16)?;
    // Not compressed. Writers give a wrong length here, on which the library panics.
    if &header[8..12] == b"MELA" {
        return Some(rest.to_vec());
    }
    Some(compressed_rtf::decompress_rtf(stream).ok()?.chars().map(|byte| byte as u8).collect())
}

/// The plain body comes last, since it has lost its tables and shows struck text.
fn read_body(store: &mut Store, at: &str, out: &mut Document) -> Result<(), Refusal> {
    let page = store.text(at, &[HTML_BODY])?;
    if !page.is_empty() {
        return html::read(&page, out);
    }
    let rtf = store.bytes(at, RTF_BODY)?.and_then(|it| unpack(&it));
    if rtf.is_none_or(|rtf| formats::read("body.rtf", rtf, out).is_err()) {
        text::read(&store.text(at, &[PLAIN_BODY])?, out);
    }
    Ok(())
}
