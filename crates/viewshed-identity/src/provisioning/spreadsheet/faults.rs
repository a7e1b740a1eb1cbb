//! Every bad row of a file, in one refusal.

use std::collections::BTreeMap;

use itertools::Itertools;
use viewshed_core::Refusal;

const ROWS_NAMED: usize = 50;

#[derive(Default)]
pub(super) struct Faults {
    first: BTreeMap<u64, Refusal>,
    count: usize,
}

impl Faults {
    pub fn add(&mut self, row: u64, why: Refusal) {
        self.count += 1;
        self.first.insert(row, at(row, why));
        if self.first.len() > ROWS_NAMED {
            self.first.pop_last();
        }
    }

    /// The refusal has a line for each row, and the first one's code.
    pub fn check(self) -> Result<(), Refusal> {
        let unnamed = self.count - self.first.len();
        let rest = (unnamed > 0).then(|| format!("and {unnamed} more"));
        let detail = self.first.values().map(|why| &why.detail).chain(&rest).join("\n");
        self.first.into_values().next().map_or(Ok(()), |first| Err(Refusal { detail, ..first }))
    }
}

pub(super) fn at(row: u64, refusal: Refusal) -> Refusal {
    let detail = refusal.detail.chars().take(500).collect();
    Refusal { detail, ..refusal }.at(format!("row {row}"))
}
