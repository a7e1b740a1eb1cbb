//! A safetensors file. It is read a tensor at a time, so that no weight is held twice.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use serde::Deserialize;
use serde_json::Value;

use super::folder::{Folder, Hashed};
use super::unsupported;
use crate::{Error, Kind};

const FILE: &str = "model.safetensors";
const MAX_HEADER_BYTES: u64 = 1 << 24;

pub struct Tensors(BTreeMap<String, (Entry, Vec<u8>)>);

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

/// Rows of finite numbers, kept as small as they were stored.
pub struct Tensor {
    bytes: Vec<u8>,
    number_bytes: usize,
    pub columns: usize,
}

impl Tensors {
    pub fn read(folder: &mut Folder) -> Result<Self, Error> {
        folder.read(FILE, Self::parse)
    }

    fn parse(file: &mut Hashed, length: u64) -> io::Result<Self> {
        let damaged = |how| io::Error::new(ErrorKind::InvalidData, how);
        let mut header_bytes = [0; 8];
        io::Read::read_exact(file, &mut header_bytes)?;
        let header_bytes = u64::from_le_bytes(header_bytes);
        if header_bytes > MAX_HEADER_BYTES {
            return Err(damaged("it holds no weights, and may be a Git LFS pointer"));
        }
        let mut header: BTreeMap<String, Value> =
            serde_json::from_slice(&file.next_bytes(header_bytes)?)?;
        header.remove("__metadata__");
        let entries =
            header.into_iter().map(|(name, entry)| Ok((name, Entry::deserialize(entry)?)));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(|(_, entry)| entry.data_offsets);

        let (mut tensors, mut position) = (BTreeMap::new(), 0);
        for (name, entry) in entries {
            let [start, end] = entry.data_offsets;
            if start != position
                || !(start..=length.saturating_sub(8 + header_bytes)).contains(&end)
            {
                return Err(damaged("it is cut short, or its header is wrong"));
            }
            tensors.insert(name, (entry, file.next_bytes(end - start)?));
            position = end;
        }
        Ok(Self(tensors))
    }

    /// The weight of the module `name`, which the configuration says has this `shape`.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let damaged = |how| Kind::Damaged.because(format!("in {FILE}, {name} {how}"));
        let (entry, bytes) =
            self.0.remove(&format!("{name}.weight")).ok_or_else(|| damaged("is missing"))?;
        let (number_bytes, is_finite) = match entry.dtype.as_str() {
            "BF16" => (2, are_finite(bytes.as_chunks().0, from_bfloat)),
            "F32" => (4, are_finite(bytes.as_chunks().0, f32::from_le_bytes)),
            other => return Err(unsupported(format!("its weights are {other}, not BF16 or F32"))),
        };
        let size = shape.iter().fold(number_bytes, |size: usize, side| size.saturating_mul(*side));
        if entry.shape != shape || bytes.len() != size {
            return Err(damaged("has not the size that config.json gives"));
        }
        if !is_finite {
            return Err(damaged("holds what is not a number"));
        }
        Ok(Tensor { bytes, number_bytes, columns: shape[shape.len() - 1] })
    }

    /// A weight that nothing took would have had a say in the vectors.
    pub fn finish(self) -> Result<(), Error> {
        let unused = self.0.into_keys().next();
        unused.map_or(Ok(()), |name| Err(unsupported(format!("it has an unknown weight, {name}"))))
    }
}

impl Tensor {
    pub fn rows(&self) -> usize {
        self.bytes.len() / self.number_bytes / self.columns
    }

    pub fn row(&self, row: usize) -> Vec<f32> {
        let size = self.columns * self.number_bytes;
        let bytes = &self.bytes[row * size..][..size];
        match self.number_bytes {
            2 => bytes.as_chunks().0.iter().copied().map(from_bfloat).collect(),
            _ => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        }
    }
}

fn from_bfloat([low, high]: [u8; 2]) -> f32 {
    f32::from_le_bytes([0, 0, low, high])
}

fn are_finite<T: Copy>(numbers: &[T], read: impl Fn(T) -> f32) -> bool {
    numbers.iter().fold(true, |all, number| all & read(*number).is_finite())
}
