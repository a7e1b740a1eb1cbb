//! Where the font changes within the shared strings of an XLS workbook.

use std::collections::HashMap;

use crate::formats::office::bytes::{long, word};

/// The UTF-16 unit from which a font holds, and that font's number.
pub(super) type Runs = Vec<(usize, usize)>;

/// The string table, which runs on through several records.
struct Table<'a, I> {
    record: &'a [u8],
    later: I,
}

/// By the number of each string that has any.
pub(super) fn runs<'a>(records: impl Iterator<Item = &'a [u8]>) -> HashMap<usize, Runs> {
    let (mut table, mut all) = (Table { record: &[], later: records }, HashMap::new());
    let count = table.take(8).map_or(0, |head| long(&head, 4));
    for (index, runs) in (0..count).map_while(|index| Some((index, table.string()?))) {
        all.extend((!runs.is_empty()).then_some((index, runs)));
    }
    all
}

impl<'a, I: Iterator<Item = &'a [u8]>> Table<'a, I> {
    fn string(&mut self) -> Option<Runs> {
        let head = self.take(3)?;
        let (mut units, mut flags) = (word(&head, 0), head[2]);
        let runs = if flags & 8 == 0 { 0 } else { word(&self.take(2)?, 0) };
        let phonetics = if flags & 4 == 0 { 0 } else { long(&self.take(4)?, 0) };
        loop {
            let unit_bytes = 1 + usize::from(flags & 1);
            let here = units.min(self.record.len() / unit_bytes);
            self.record = &self.record[here * unit_bytes..];
            units -= here;
            if units == 0 {
                break;
            }
            // Text that goes on in the next record says its width again.
            (flags, self.record) = self.later.next()?.split_first().map(|(&a, rest)| (a, rest))?;
        }
        let runs = self.take(4 * runs)?;
        self.take(phonetics)?;
        Some(runs.chunks(4).map(|run| (word(run, 0), word(run, 2))).collect())
    }

    fn take(&mut self, length: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            if self.record.is_empty() {
                self.record = self.later.next()?;
            }
            bytes.extend(self.record.split_off(..self.record.len().min(length - bytes.len()))?);
        }
        Some(bytes)
    }
}
