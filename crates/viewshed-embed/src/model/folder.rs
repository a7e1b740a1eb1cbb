//! A model's files, and the checksums of the very bytes that were read from them.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;
use sha2::{Digest, Sha256};

use super::unsupported;
use crate::{Error, Kind};

pub struct Folder<'a> {
    path: &'a Path,
    checksums: Vec<String>,
}

impl<'a> Folder<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let unreadable = |error| format!("cannot read the folder {}: {error}", path.display());
        fs::read_dir(path).map_err(|error| Kind::Folder.because(unreadable(error)))?;
        Ok(Self { path, checksums: Vec::new() })
    }

    /// `read` is also told the file's length.
    pub fn read<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Hashed, u64) -> io::Result<T>,
    ) -> Result<T, Error> {
        let outcome = File::open(self.path.join(name)).and_then(|file| {
            let length = file.metadata()?.len();
            let mut file = Hashed::new(file);
            let content = read(&mut file, length)?;
            self.checksums.push(file.checksum()?);
            Ok(content)
        });
        outcome.map_err(|error| self.failure(name, &error))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>, Error> {
        self.read(name, |file, length| file.next_bytes(length))
    }

    pub fn parse<'de, T: Deserialize<'de>>(&self, name: &str, json: &'de [u8]) -> Result<T, Error> {
        serde_json::from_slice(json).map_err(|error| match error.classify() {
            Category::Data => unsupported(format!("its {name} has another form ({error})")),
            _ => self.failure(name, &error.into()),
        })
    }

    pub fn json(&mut self, name: &str) -> Result<Value, Error> {
        let json = self.bytes(name)?;
        self.parse(name, &json)
    }

    /// A file that may rule the model out, but has no say in its vectors. Null if there is none.
    pub fn note(&self, name: &str) -> Result<Value, Error> {
        match fs::read(self.path.join(name)) {
            Ok(json) => self.parse(name, &json),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Value::Null),
            Err(error) => Err(self.failure(name, &error)),
        }
    }

    pub fn checksums(&self) -> &[String] {
        &self.checksums
    }

    fn failure(&self, name: &str, error: &io::Error) -> Error {
        let (folder, file) = (self.path.display(), self.path.join(name));
        match error.kind() {
            ErrorKind::NotFound => Kind::Folder
                .because(format!("{folder} is not a model's folder, as it has no {name}")),
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                Kind::Damaged.because(format!("{} is damaged: {error}", file.display()))
            }
            _ => Kind::Folder.because(format!("cannot read {}: {error}", file.display())),
        }
    }
}

/// A file that sums up what is read from it.
pub struct Hashed(File, Sha256);

impl Hashed {
    pub fn new(file: File) -> Self {
        Self(file, Sha256::new())
    }

    pub fn next_bytes(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(count as usize)?;
        let is_whole = self.take(count).read_to_end(&mut bytes)? as u64 == count;
        is_whole.then_some(bytes).ok_or_else(|| ErrorKind::UnexpectedEof.into())
    }

    /// Reads to the end, and gives the SHA-256 of the whole.
    pub fn checksum(mut self) -> io::Result<String> {
        io::copy(&mut BufReader::with_capacity(1 << 18, &mut self), &mut io::sink())?;
        Ok(hex::encode(self.1.finalize()))
    }
}

impl Read for Hashed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(&buffer[..count]);
        Ok(count)
    }
}
