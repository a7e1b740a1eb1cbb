//! Opening, changing and tidying the index's files.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard, RwLock};
use tantivy::directory::MmapDirectory;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy, MergePolicy};
use tantivy::{Index, IndexReader, IndexWriter, ReloadPolicy, TantivyError, Term};

use crate::schema::{self, FORMAT, Fields};
use crate::segment::{BaseNumbers, Segment};
use crate::{Error, Passage, Scope};

/// One large document fills it, so it counts toward what an upload adds to a node.
const WRITER_MEMORY_BYTES: usize = 48 << 20;

/// One index in one directory, which one process at a time may have open.
pub struct PassageIndex {
    fields: Fields,
    files: Index,
    reader: IndexReader,
    /// It keeps threads, so it is open only around changes.
    writer: Mutex<Option<IndexWriter>>,
    has_written: AtomicBool,
    erasing: Mutex<()>,
    bases: Arc<BaseNumbers>,
    segments: RwLock<Arc<[Arc<Segment>]>>,
    checkpoint: RwLock<Option<String>>,
    _lock: File,
}

impl PassageIndex {
    /// Opens the index in `directory` and verifies its checksums, or starts an empty one there.
    pub fn open(directory: &Path) -> Result<Self, Error> {
        Self::start(directory, lock(directory)?)
    }

    /// Discards the index in `directory`, whatever its state, and starts an empty one.
    pub fn recreate(directory: &Path) -> Result<Self, Error> {
        Self::start(directory, lock_emptied(directory)?)
    }

    /// Deletes the index in `directory`, unless it is in use.
    pub fn discard(directory: &Path) -> Result<(), Error> {
        lock_emptied(directory).map(drop)
    }

    fn start(directory: &Path, lock: File) -> Result<Self, Error> {
        let files = directory.join("segments");
        fs::create_dir_all(&files)?;
        let (fields, schema) = Fields::with_schema();
        let index = Index::builder()
            .schema(schema)
            .settings(schema::settings())
            .open_or_create(MmapDirectory::open(files).map_err(TantivyError::from)?)
            .map_err(|error| match error {
                TantivyError::SchemaError(_) => Error::OtherFormat,
                other => other.into(),
            })?;
        let checkpoint = verify(&index)?;
        let opened = Self {
            fields,
            reader: index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?,
            files: index,
            writer: Mutex::default(),
            has_written: AtomicBool::default(),
            erasing: Mutex::default(),
            bases: Arc::default(),
            segments: RwLock::default(),
            checkpoint: RwLock::new(checkpoint),
            _lock: lock,
        };
        opened.refresh(&opened.writer.lock())?;
        Ok(opened)
    }

    /// What the last commit was given, or `None` for an index that has had none.
    pub fn checkpoint(&self) -> Option<String> {
        self.checkpoint.read().clone()
    }

    /// Starts a set of changes, once any other has ended.
    pub fn batch(&self) -> Batch<'_> {
        Batch { index: self, writer: self.writer.lock(), failure: None, committed: false }
    }

    /// The given bases as of the last commit. An unknown one adds nothing.
    pub fn scope(&self, bases: impl IntoIterator<Item = impl AsRef<str>>) -> Scope {
        self.view().scope(bases)
    }

    pub fn view(&self) -> View {
        View { segments: Arc::clone(&self.segments.read()), bases: Arc::clone(&self.bases) }
    }

    /// Rewrites the files that still hold the words of removed passages, and lets go of those
    /// that background merges replaced. Searches and batches go on meanwhile.
    pub fn erase_removed(&self) -> Result<(), Error> {
        let _erasing = self.erasing.lock();
        for segment in self.files.searchable_segment_metas()? {
            if segment.has_deletes() {
                let merge = self.opened(&mut self.writer.lock())?.merge(&[segment.id()]);
                // A background merge may have taken the segment first. The next call sees to it.
                if let Err(error) = merge.wait() {
                    tracing::debug!(%error, "a segment was not rewritten");
                }
            }
        }
        self.let_go_of_old_files(&self.writer.lock())
    }

    /// Ends the writer's threads, unless it has been used since the last call or has merges to
    /// finish. Returns whether it did. The next change starts them again.
    pub fn rest(&self) -> Result<bool, Error> {
        let (Some(_erasing), Some(mut writer)) = (self.erasing.try_lock(), self.writer.try_lock())
        else {
            return Ok(false);
        };
        if writer.is_none() || self.has_written.swap(false, Ordering::Relaxed) {
            return Ok(false);
        }
        let segments = self.files.searchable_segment_metas()?;
        if !LogMergePolicy::default().compute_merge_candidates(&segments).is_empty() {
            return Ok(false);
        }
        self.let_go_of_old_files(&writer)?;
        writer.take().map(IndexWriter::wait_merging_threads).transpose()?;
        Ok(true)
    }

    /// Waits for background merges, which dropping the index would abandon.
    pub fn close(self) -> Result<(), Error> {
        self.writer.into_inner().map(IndexWriter::wait_merging_threads).transpose()?;
        Ok(())
    }

    fn opened<'w>(
        &self,
        writer: &'w mut Option<IndexWriter>,
    ) -> Result<&'w mut IndexWriter, Error> {
        self.has_written.store(true, Ordering::Relaxed);
        let options = IndexWriterOptions::builder()
            .memory_budget_per_thread(WRITER_MEMORY_BYTES)
            .num_merge_threads(1);
        Ok(match writer {
            Some(open) => open,
            None => writer.insert(self.files.writer_with_options(options.build())?),
        })
    }

    fn let_go_of_old_files(&self, writer: &Writing<'_>) -> Result<(), Error> {
        self.refresh(writer)?;
        writer.as_ref().map(|open| open.garbage_collect_files().wait()).transpose()?;
        Ok(())
    }

    /// Takes the writer so that an older view can never replace a newer one.
    fn refresh(&self, _writer: &Writing<'_>) -> Result<(), Error> {
        self.reader.reload()?;
        let known = Arc::clone(&self.segments.read());
        let segments = (self.reader.searcher().segment_readers().iter())
            .map(|reader| match known.iter().find(|segment| segment.is_view_of(reader)) {
                Some(segment) => Ok(Arc::clone(segment)),
                None => Segment::load(reader, self.fields.terms, &self.bases).map(Arc::new),
            })
            .collect::<Result<_, _>>()?;
        *self.segments.write() = segments;
        Ok(())
    }
}

type Writing<'a> = MutexGuard<'a, Option<IndexWriter>>;

/// The index as of one commit.
#[derive(Clone)]
pub struct View {
    segments: Arc<[Arc<Segment>]>,
    bases: Arc<BaseNumbers>,
}

impl View {
    /// An unknown base adds nothing.
    pub fn scope(&self, bases: impl IntoIterator<Item = impl AsRef<str>>) -> Scope {
        Scope::new(&self.segments, &self.bases.set_of(bases))
    }
}

/// Changes that take effect in order and together, or not at all if it is dropped.
pub struct Batch<'a> {
    index: &'a PassageIndex,
    writer: Writing<'a>,
    /// Of a removal, for the commit to report.
    failure: Option<Error>,
    committed: bool,
}

impl Batch<'_> {
    pub fn add(&mut self, passage: &Passage<'_>) -> Result<(), Error> {
        self.index.opened(&mut self.writer)?.add_document(self.index.fields.document(passage)?)?;
        Ok(())
    }

    /// Removes the passages of one document or statement.
    pub fn remove_item(&mut self, item: &str) {
        self.remove(Term::from_field_text(self.index.fields.item, item));
    }

    pub fn remove_base(&mut self, base: &str) {
        self.remove(Term::from_field_text(self.index.fields.base, base));
    }

    fn remove(&mut self, term: Term) {
        if let Err(error) = self.index.opened(&mut self.writer).map(|it| it.delete_term(term)) {
            self.failure = Some(error);
        }
    }

    /// Makes the changes durable and searchable. `checkpoint` says how far the index has come.
    pub fn commit(mut self, checkpoint: &str) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        let mut commit = self.index.opened(&mut self.writer)?.prepare_commit()?;
        commit.set_payload(&format!("{FORMAT}{checkpoint}"));
        commit.commit()?;
        self.committed = true;
        self.index.refresh(&self.writer)?;
        *self.index.checkpoint.write() = Some(checkpoint.to_owned());
        Ok(())
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        if !self.committed
            && let Some(Err(error)) = self.writer.as_mut().map(IndexWriter::rollback)
        {
            tracing::warn!(%error, "the search index could not undo a batch");
        }
    }
}

fn lock(directory: &Path) -> Result<File, Error> {
    fs::create_dir_all(directory)?;
    let file = File::create(directory.join("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn lock_emptied(directory: &Path) -> Result<File, Error> {
    let (lock, files) = (lock(directory)?, directory.join("segments"));
    if files.exists() {
        fs::remove_dir_all(files)?;
    }
    Ok(lock)
}

/// Returns the checkpoint of an index whose files are whole.
fn verify(index: &Index) -> Result<Option<String>, Error> {
    let meta = index.load_metas()?;
    // Only listed files have their checksums read.
    if !meta.segments.is_empty() && index.directory().list_managed_files().is_empty() {
        return Err(Error::Damaged("its list of files is missing".to_owned()));
    }
    if let Some(file) = index.validate_checksum()?.iter().next() {
        return Err(Error::Damaged(format!("{} fails its checksum", file.display())));
    }
    let checkpoint = |payload: &str| payload.strip_prefix(FORMAT).map(str::to_owned);
    meta.payload.map(|payload| checkpoint(&payload).ok_or(Error::OtherFormat)).transpose()
}
