//! Walks one XML part of a workbook in bounded memory, however far it unpacks.

use std::io::{BufReader, Read, Take};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use viewshed_core::Refusal;
use viewshed_kernel::zipped;

use super::sheet::MAX_ROW_BYTES;

pub(super) const NOUN: &str = "workbook";
const MAX_DEPTH: usize = 32;

pub(super) struct Part<R> {
    reader: quick_xml::Reader<Take<BufReader<R>>>,
    buffer: Vec<u8>,
    depth: usize,
}

pub(super) struct Element {
    start: BytesStart<'static>,
    depth: usize,
}

enum Step {
    Open(Element),
    Text(String),
    Other,
    End,
}

impl Element {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// By its name without a prefix.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut all = self.start.attributes();
        let found = all
            .with_checks(false)
            .map_while(Result::ok)
            .find(|one| one.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}

impl<R: Read> Part<R> {
    pub fn new(bytes: R) -> Self {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(bytes).take(0));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    /// The next element with this name, at any depth.
    pub fn find(&mut self, name: &str) -> Result<Option<Element>, Refusal> {
        loop {
            match self.step()? {
                Step::Open(element) if element.name() == name => return Ok(Some(element)),
                Step::End => return Ok(None),
                _ => {}
            }
        }
    }

    /// The next element at any depth within `parent`.
    pub fn next_in(&mut self, parent: &Element) -> Result<Option<Element>, Refusal> {
        while self.depth >= parent.depth {
            if let Step::Open(element) = self.step()? {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Adds the text within `element` to `text`.
    pub fn read_text(&mut self, element: &Element, text: &mut String) -> Result<(), Refusal> {
        while self.depth >= element.depth {
            if let Step::Text(more) = self.step()? {
                text.push_str(&more);
            }
            if text.len() > MAX_ROW_BYTES {
                return Err(too_large());
            }
        }
        Ok(())
    }

    fn step(&mut self) -> Result<Step, Refusal> {
        self.buffer.clear();
        self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
        let event = self.reader.read_event_into(&mut self.buffer);
        if self.reader.get_ref().limit() == 0 {
            return Err(too_large());
        }
        Ok(match event.map_err(|_| damaged())? {
            Event::Start(start) if self.depth < MAX_DEPTH => {
                self.depth += 1;
                Step::Open(Element { start: start.into_owned(), depth: self.depth })
            }
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                Step::Other
            }
            Event::Text(text) => Step::Text(text.into_inner().into_owned()),
            Event::CData(text) => Step::Text(text.into_inner().into_owned()),
            Event::GeneralRef(name) => {
                let letter = name.resolve_char_ref().map_err(|_| damaged())?.map(String::from);
                let named = || resolve_predefined_entity(&name).map(String::from);
                Step::Text(letter.or_else(named).ok_or_else(damaged)?)
            }
            Event::Eof if self.depth == 0 => Step::End,
            Event::Start(_) | Event::Eof => return Err(damaged()),
            _ => Step::Other,
        })
    }
}

pub(super) fn damaged() -> Refusal {
    Refusal::invalid(zipped::damaged(NOUN))
}

fn too_large() -> Refusal {
    Refusal::too_large(format!("a cell of the workbook is over {} MiB", MAX_ROW_BYTES >> 20))
}
