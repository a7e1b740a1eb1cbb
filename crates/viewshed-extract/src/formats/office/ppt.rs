//! A PPT table is a group of shapes. office_oxide finds it only if its borders are not among them.

use std::io::{self, Cursor, Read, Write};

use super::bytes::{from, long, word};

const STREAM: &str = "PowerPoint Document";
const SHAPE: usize = 0xF004;
const PLACE_IN_GROUP: usize = 0xF00F;
const TEXT: usize = 0xF00D;
/// The head of a record that means nothing.
const UNKNOWN: [u8; 4] = [0, 0, 0xFF, 0xEF];

pub(super) fn without_lines(file: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(file))?;
    let (mut stream, mut at) = (Vec::new(), 0);
    file.open_stream(STREAM)?.read_to_end(&mut stream)?;
    while let Some((kind, data)) = record(from(&stream, at)) {
        let (length, is_container) = (data.len(), word(&stream, at) & 0xF == 0xF);
        if kind == SHAPE && is_line(data) {
            stream[at..at + UNKNOWN.len()].copy_from_slice(&UNKNOWN);
        }
        at += 8 + if is_container && kind != SHAPE { 0 } else { length };
    }
    file.open_stream(STREAM)?.write_all(&stream)?;
    Ok(file.into_inner().into_inner())
}

fn is_line(mut shape: &[u8]) -> bool {
    let mut is_flat = false;
    while let Some((kind, data)) = record(shape) {
        match kind {
            TEXT => return false,
            PLACE_IN_GROUP => {
                is_flat = long(data, 0) == long(data, 8) || long(data, 4) == long(data, 12)
            }
            _ => {}
        }
        shape = from(shape, 8 + data.len());
    }
    is_flat
}

fn record(bytes: &[u8]) -> Option<(usize, &[u8])> {
    Some((word(bytes, 2), bytes.get(8..)?.get(..long(bytes, 4))?))
}
