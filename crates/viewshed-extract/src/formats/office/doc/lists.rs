//! A DOC file's lists.

use std::collections::HashMap;

use super::file::{File, Table};
use crate::formats::office::bytes::{byte, from, long, utf16, word};
use crate::formats::office::numbering::{CIRCLED, CYRILLIC, CYRILLIC_CAPITALS, List, Numbering};
use crate::model::{Level, Numeral};

pub(super) fn numbering(file: &File) -> Numbering {
    let (length, table) = file.open_ended(Table::Lists);
    let count = if length == 0 { 0 } else { word(table, 0) };
    // The levels of all lists follow the table.
    let mut rest = from(table, 2 + 28 * count);
    let definitions: HashMap<_, Vec<_>> = (from(table, 2).chunks_exact(28).take(count))
        .map(|list| {
            let depths = if byte(list, 26) & 1 == 0 { 9 } else { 1 };
            (long(list, 0), (0..depths).map(|_| level(&mut rest)).collect())
        })
        .collect();

    let table = file.table(Table::ListUses);
    let count = long(table, 0).min(1 << 15);
    let (mut rest, mut lists) = (from(table, 4 + 16 * count), HashMap::new());
    for (id, entry) in (1..).zip(from(table, 4).chunks_exact(16).take(count)) {
        let definition = long(entry, 0);
        let levels = definitions.get(&definition).cloned().unwrap_or_default();
        let mut list = List { definition, levels, ..List::default() };
        rest = from(rest, 4);
        for _ in 0..byte(entry, 12) {
            let (start, flags) = (long(rest, 0), byte(rest, 4));
            rest = from(rest, 8);
            let own = (flags & 0x20 != 0).then(|| level(&mut rest));
            let Some(level) = list.levels.get_mut(flags & 0xF) else { continue };
            match own {
                Some(own) => *level = own,
                None if flags & 0x10 != 0 => level.start = start,
                None => {}
            }
            list.restarts.extend((flags & 0x10 != 0).then_some((flags & 0xF, level.start)));
        }
        lists.insert(id, list);
    }
    Numbering(lists)
}

fn level(rest: &mut &[u8]) -> Level {
    let head = *rest;
    let text = from(head, 28 + byte(head, 24) + byte(head, 25));
    *rest = from(text, 2 + 2 * word(text, 0));
    let piece = |c: char| if c < '\t' { format!("%{}", u32::from(c) + 1) } else { c.to_string() };
    Level {
        numeral: match byte(head, 4) {
            1 => Numeral::UpperRoman,
            2 => Numeral::LowerRoman,
            3 => Numeral::UPPER,
            4 => Numeral::LOWER,
            5 | 7 => Numeral::Ordinal,
            11 | 33 | 35 | 37 | 39 => Numeral::Han,
            18 | 28 => CIRCLED,
            22 => Numeral::Padded,
            23 => Numeral::Bullet,
            58 => CYRILLIC,
            59 => CYRILLIC_CAPITALS,
            255 => Numeral::None,
            _ => Numeral::Decimal,
        },
        start: long(head, 0),
        pattern: utf16(from(text, 2), word(text, 0)).chars().map(piece).collect(),
        is_legal: byte(head, 5) & 4 != 0,
        restart_depths: (byte(head, 5) & 8 != 0).then(|| byte(head, 26)),
    }
}
