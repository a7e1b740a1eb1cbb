//! A message, as EML or Outlook's MSG, and the documents attached to it.

mod outlook;

use mail_parser::{Address, HeaderName, Message, MessageParser, MimeHeaders, PartType};

use super::{IMAGES, check_name, html, text};
use crate::Refusal;
use crate::formats::ocr::Session;
use crate::model::Document;

/// Messages attached to messages.
const MAX_DEPTH: usize = 8;

pub(super) struct Mail<'a> {
    ocr: Option<&'a Session<'a>>,
    depth: usize,
}

impl<'a> Mail<'a> {
    pub fn new(ocr: Option<&'a Session<'a>>) -> Self {
        Self { ocr, depth: 0 }
    }

    pub fn read_eml(&self, file: &[u8], out: &mut Document) -> Result<(), Refusal> {
        let is_known = |message: &Message| {
            message.headers().iter().any(|it| !matches!(it.name, HeaderName::Other(_)))
        };
        let file = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file).trim_ascii_start();
        let mut file = file.to_vec();
        if !file.contains(&b'\n') {
            file.iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
        let message = MessageParser::default().parse(&file).filter(is_known);
        self.read_message(
            &message.ok_or_else(|| Refusal::unreadable("it has no mail headers"))?,
            out,
        )
    }

    fn read_message(&self, message: &Message, out: &mut Document) -> Result<(), Refusal> {
        if let Some(kind) = message.content_type() {
            let subtype = kind.subtype().unwrap_or_default();
            if kind.attribute("smime-type") == Some("signed-data") {
                return Err(Refusal::unreadable("its text is sealed inside its signature"));
            } else if subtype == "encrypted" || subtype.ends_with("pkcs7-mime") {
                return Err(Refusal::PasswordProtected);
            }
        }
        let people = |address: Option<&Address>| {
            let people = address.into_iter().flat_map(Address::iter);
            list(people.map(|it| (it.name().unwrap_or_default(), it.address().unwrap_or_default())))
        };
        let date = message.date().map(|it| it.to_rfc822()).unwrap_or_default();
        let fields = [people(message.from()), people(message.to()), people(message.cc()), date];
        write_head(message.subject().unwrap_or_default(), fields, out);
        // Where there is no HTML, these are the plain parts.
        for part in message.html_bodies() {
            match &part.body {
                PartType::Html(body) => html::read(body, out)?,
                PartType::Text(body) => text::read(body, out),
                _ => {}
            }
        }
        for part in message.attachments() {
            // Gmail gives an id to what is attached, too.
            let is_attached = part.content_disposition().is_some_and(|it| it.is_attachment());
            let is_inline = part.content_id().is_some() && !is_attached;
            match (&part.body, part.attachment_name()) {
                (PartType::Message(inner), name) => {
                    let name = name.or(inner.subject()).unwrap_or("message");
                    self.attach(name, out, |mail, out| mail.read_message(inner, out));
                }
                (_, Some(name)) => self.attach_file(name, part.contents(), is_inline, out),
                (PartType::Text(body), None) => text::read(body, out),
                (_, None) if is_attached => {
                    let kind = part.content_type().and_then(|it| it.subtype()).unwrap_or("bin");
                    self.attach_file(&format!("attachment.{kind}"), part.contents(), false, out);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn attach_file(&self, name: &str, file: &[u8], is_inline: bool, out: &mut Document) {
        match check_name(name) {
            // Mostly logos in signatures.
            Ok(extension) if IMAGES.contains(&extension) && is_inline => {}
            Ok("eml") => self.attach(name, out, |mail, out| mail.read_eml(file, out)),
            Ok("msg") => self.attach(name, out, |mail, out| mail.read_msg(file, out)),
            _ => self.attach(name, out, |mail, out| {
                super::read_with(name, file.to_vec(), mail.ocr, out)
            }),
        }
    }

    /// An attachment that cannot be read does not cost the message, which says so.
    fn attach(
        &self,
        name: &str,
        out: &mut Document,
        read: impl FnOnce(&Self, &mut Document) -> Result<(), Refusal>,
    ) {
        let inner = Self { ocr: self.ocr, depth: self.depth + 1 };
        if inner.depth > MAX_DEPTH || out.enclosed(name, |out| read(&inner, out)).is_err() {
            out.paragraph(&format!("Attachment not read: {name}"));
        }
    }
}

/// Blind copies are left out: their point is that readers do not see them.
fn write_head(subject: &str, fields: [String; 4], out: &mut Document) {
    out.heading(0, subject);
    let fields = ["From", "To", "Cc", "Date"].into_iter().zip(fields).filter(|it| !it.1.is_empty());
    out.paragraph(&fields.map(|(name, value)| format!("{name}: {value}\n")).collect::<String>());
}

fn list<'a>(people: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let person = |(name, address): (&str, &str)| match (name, address) {
        // Exchange's own addresses mean nothing outside it.
        _ if name == address || !address.contains('@') => name.to_owned(),
        ("", _) => address.to_owned(),
        _ => format!("{name} <{address}>"),
    };
    people.into_iter().map(person).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
}
