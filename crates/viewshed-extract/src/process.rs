//! Extraction in a child process: the file on standard input, JSON on standard output.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

use crate::formats::ocr;
use crate::{Excerpts, Ocr, Refusal, check_name, spool};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MEMORY_LIMIT_BYTES: u64 = 2 << 30;
const MAX_OUTPUT_BYTES: u64 = 192 << 20;
const PIPE_BYTES: usize = 64 << 10;
const CHILDREN_AT_ONCE: usize = 2;
/// Leaves time to finish the last page that was started, and to read the rest of the file.
const OCR_TIME_LIMIT: Duration = ocr::TIME_BUDGET.saturating_add(Duration::from_secs(10 * 60));
/// Tells a child to recognise scans, and with what.
const OCR_VARIABLE: &str = "VIEWSHED_EXTRACT_OCR";

type Outcome = Result<Excerpts, Refusal>;

/// Runs a program that calls [`run_child`], once for each file.
pub struct Extractor {
    program: PathBuf,
    arguments: Vec<OsString>,
    time_limit: Duration,
    children: Semaphore,
    ocr: Option<Ocr>,
    /// Recognition has a turn of its own, so that no upload waits behind it.
    recognising: Semaphore,
}

impl Extractor {
    /// The child gets `arguments`, and then the name to pass to [`run_child`].
    pub fn new(program: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.iter().map(OsString::from).collect(),
            time_limit: TIME_LIMIT,
            children: Semaphore::new(CHILDREN_AT_ONCE),
            ocr: None,
            recognising: Semaphore::new(1),
        }
    }

    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub fn with_ocr(self, ocr: Option<Ocr>) -> Self {
        Self { ocr, ..self }
    }

    pub fn can_recognise(&self) -> bool {
        self.ocr.is_some()
    }

    /// The outer error is this machine's fault; the inner one is the file's. The passages are
    /// kept in `spool`, an empty file that is open for reading and writing.
    ///
    /// Scans are named as unread pages. A file of nothing else has no passages if
    /// [`Self::recognise`] can read it later, and is refused if not.
    pub async fn extract(&self, name: &str, file: &[u8], spool: File) -> io::Result<Outcome> {
        let outcome = self.run(name, file, spool, None).await?;
        let is_hopeless = |excerpts: &Excerpts| excerpts.len() == 0 && !self.can_recognise();
        Ok(outcome.and_then(|it| if is_hopeless(&it) { Err(Refusal::NoText) } else { Ok(it) }))
    }

    /// Reads the whole file again, and its scans too, at some seconds a page. Pages in which
    /// nothing is recognised stay unread.
    pub async fn recognise(&self, name: &str, file: &[u8], spool: File) -> io::Result<Outcome> {
        self.run(name, file, spool, self.ocr.as_ref()).await
    }

    async fn run(
        &self,
        name: &str,
        file: &[u8],
        spool: File,
        ocr: Option<&Ocr>,
    ) -> io::Result<Outcome> {
        let extension = match check_name(name) {
            Ok(extension) => extension,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (turns, time_limit) = match ocr {
            Some(_) => (&self.recognising, OCR_TIME_LIMIT),
            None => (&self.children, self.time_limit),
        };
        let _turn = turns.acquire().await.map_err(io::Error::other)?;
        // The child parses untrusted bytes, so it inherits no secrets. Nor does a process list
        // show the document's name.
        let child = Command::new(&self.program)
            .args(&self.arguments)
            .arg(format!("file.{extension}"))
            .env_clear()
            .envs(ocr.map(serde_json::to_string).transpose()?.map(|ocr| (OCR_VARIABLE, ocr)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        tokio::time::timeout(time_limit, converse(child, file, spool)).await.unwrap_or_else(|_| {
            let seconds = time_limit.as_secs_f32();
            Ok(Err(Refusal::unreadable(format!("reading it took over {seconds} seconds"))))
        })
    }
}

async fn converse(mut child: Child, file: &[u8], spool: File) -> io::Result<Outcome> {
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    // A child that dies early breaks the pipe, and is reported by its exit status below.
    let _ = stdin.write_all(file).await;
    drop(stdin);

    let mut spool = tokio::fs::File::from_std(spool);
    let mut output = BufReader::with_capacity(PIPE_BYTES, stdout.take(MAX_OUTPUT_BYTES));
    if tokio::io::copy_buf(&mut output, &mut spool).await? == MAX_OUTPUT_BYTES {
        let limit = MAX_OUTPUT_BYTES >> 20;
        return Ok(Err(Refusal::unreadable(format!("it expands to over {limit} MiB of text"))));
    }
    if !child.wait().await?.success() {
        let limit = MEMORY_LIMIT_BYTES >> 30;
        let cause = format!("it crashed the reader, or needed over {limit} GiB of memory");
        return Ok(Err(Refusal::unreadable(cause)));
    }
    spool::read(spool.into_std().await)
}

/// The child's whole life. It caps itself before it reads a byte, and tesseract inherits the caps.
pub fn run_child(name: &str) -> io::Result<()> {
    let ocr = std::env::var(OCR_VARIABLE).ok();
    let ocr: Option<Ocr> = ocr.as_deref().map(serde_json::from_str).transpose()?;
    #[cfg(unix)]
    for (resource, limit) in [
        (rlimit::Resource::CORE, 0),
        // Ends a child whose parent was killed before it could enforce the time limit.
        (
            rlimit::Resource::CPU,
            if ocr.is_some() { OCR_TIME_LIMIT } else { 2 * TIME_LIMIT }.as_secs(),
        ),
        #[cfg(target_os = "linux")]
        (rlimit::Resource::DATA, MEMORY_LIMIT_BYTES),
    ] {
        let limit = limit.min(resource.get_hard()?);
        resource.set(limit, limit)?;
    }
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    spool::write(&crate::read(name, file, ocr.as_ref()), io::BufWriter::new(io::stdout().lock()))
}
