//! Files of JSON lines that carry receipts over a crash. They are never flushed to the disk, so a
//! search does not wait for it, and they outlast the process but perhaps not a power cut.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use viewshed_core::Id;

pub(super) struct Journal {
    folder: PathBuf,
    open: Option<Page>,
    /// They go once all that they hold is in the database.
    set_aside: Vec<Page>,
}

/// Its file is locked, which tells other nodes in the same data folder to leave it.
struct Page {
    file: File,
    path: PathBuf,
}

impl Page {
    fn lock(file: File, path: PathBuf) -> io::Result<Self> {
        file.try_lock()?;
        Ok(Self { file, path })
    }
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, open: None, set_aside: Vec::new() }
    }

    /// The lines of the files that no running node holds. One that was cut short is passed over.
    pub fn recover<T: DeserializeOwned>(&mut self) -> Vec<T> {
        let mut found = Vec::new();
        for path in self.folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
            let Ok(page) = File::open(&path).and_then(|file| Page::lock(file, path)) else {
                continue;
            };
            let lines = BufReader::new(&page.file).lines().map_while(Result::ok);
            found.extend(lines.filter_map(|line| serde_json::from_str::<T>(&line).ok()));
            self.set_aside.push(page);
        }
        found
    }

    /// A failure leaves them to memory alone, and fails no search.
    pub fn append(&mut self, lines: &[impl Serialize]) {
        if !lines.is_empty()
            && let Err(error) = self.try_append(lines)
        {
            tracing::warn!(%error, "the latest receipts would not outlast a crash");
        }
    }

    fn try_append(&mut self, lines: &[impl Serialize]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for line in lines {
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, line)?;
        }
        let page = match self.open.take() {
            Some(page) => page,
            None => {
                std::fs::create_dir_all(&self.folder)?;
                let path = self.folder.join(Id::random("page").as_str());
                Page::lock(File::create_new(&path)?, path)?
            }
        };
        self.open.insert(page).file.write_all(&bytes)
    }

    /// Later lines go to a new file, unless earlier files are still waiting.
    pub fn set_aside(&mut self) {
        if self.set_aside.is_empty() {
            self.set_aside.extend(self.open.take());
        }
    }

    pub fn delete_set_aside(&mut self) {
        // One that stays is read again after a restart, which does no harm.
        self.set_aside.drain(..).for_each(|page| drop(std::fs::remove_file(page.path)));
    }
}
