use std::ops::{Index, IndexMut};

const BLOCK: usize = 4_096;

/// A list that grows a block at a time. A `Vec` that doubles needs room for its contents twice,
/// and copies them all while readers wait.
pub(super) struct Blocks<T>(Vec<Vec<T>>);

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Blocks<T> {
    /// Returns the item's position.
    pub fn push(&mut self, item: T) -> usize {
        if self.0.last().is_none_or(|last| last.len() == BLOCK) {
            self.0.push(Vec::new());
        }
        let last = self.0.len() - 1;
        self.0[last].push(item);
        last * BLOCK + self.0[last].len() - 1
    }
}

impl<T> Index<usize> for Blocks<T> {
    type Output = T;

    #[inline]
    fn index(&self, position: usize) -> &T {
        &self.0[position / BLOCK][position % BLOCK]
    }
}

impl<T> IndexMut<usize> for Blocks<T> {
    fn index_mut(&mut self, position: usize) -> &mut T {
        &mut self.0[position / BLOCK][position % BLOCK]
    }
}

#[cfg(test)]
mod tests {
    use super::{BLOCK, Blocks};

    #[test]
    fn positions_run_on_across_blocks() {
        let (mut blocks, mut positions) = (Blocks::default(), 0..BLOCK * 2 + 1);
        assert!(positions.clone().all(|position| blocks.push(position) == position));
        assert!(positions.all(|position| blocks[position] == position));
    }
}
