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

use crate::{Excerpts, Refusal, check_name, extract, spool};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MEMORY_LIMIT_BYTES: u64 = 2 << 30;
const MAX_OUTPUT_BYTES: u64 = 192 << 20;
const PIPE_BYTES: usize = 64 << 10;
const CHILDREN_AT_ONCE: usize = 2;

type Outcome = Result<Excerpts, Refusal>;

/// Runs a program that calls [`run_child`], once for each file.
pub struct Extractor {
    program: PathBuf,
    arguments: Vec<OsString>,
    time_limit: Duration,
    children: Semaphore,
}

impl Extractor {
    /// The child gets `arguments`, and then the name to pass to [`run_child`].
    pub fn new(program: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.iter().map(OsString::from).collect(),
            time_limit: TIME_LIMIT,
            children: Semaphore::new(CHILDREN_AT_ONCE),
        }
    }

    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// The outer error is this machine's fault; the inner one is the file's. The passages are
    /// kept in `spool`, an empty file that is open for reading and writing.
    pub async fn extract(&self, name: &str, file: &[u8], spool: File) -> io::Result<Outcome> {
        let extension = match check_name(name) {
            Ok(extension) => extension,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let _turn = self.children.acquire().await.map_err(io::Error::other)?;
        // The child parses untrusted bytes, so it inherits no secrets. Nor does a process list
        // show the document's name.
        let child = Command::new(&self.program)
            .args(&self.arguments)
            .arg(format!("file.{extension}"))
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        tokio::time::timeout(self.time_limit, converse(child, file, spool)).await.unwrap_or_else(
            |_| {
                let seconds = self.time_limit.as_secs_f32();
                Ok(Err(Refusal::unreadable(format!("reading it took over {seconds} seconds"))))
            },
        )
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

/// The child's whole life. It caps itself before it reads a byte.
pub fn run_child(name: &str) -> io::Result<()> {
    #[cfg(unix)]
    for (resource, limit) in [
        (rlimit::Resource::CORE, 0),
        // Ends a child whose parent was killed before it could enforce the time limit.
        (rlimit::Resource::CPU, 2 * TIME_LIMIT.as_secs()),
        #[cfg(target_os = "linux")]
        (rlimit::Resource::DATA, MEMORY_LIMIT_BYTES),
    ] {
        let limit = limit.min(resource.get_hard()?);
        resource.set(limit, limit)?;
    }
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    spool::write(&extract(name, file), io::BufWriter::new(io::stdout().lock()))
}
