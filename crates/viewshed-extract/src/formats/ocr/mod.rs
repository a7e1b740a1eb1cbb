//! Text recognition by the `tesseract` program.

mod hocr;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::layout::Page;

/// No page is started after this long.
pub(crate) const TIME_BUDGET: Duration = Duration::from_secs(60 * 60);

const LANGUAGES_VARIABLE: &str = "VIEWSHED_OCR_LANGUAGES";
const DATA_VARIABLE: &str = "TESSDATA_PREFIX";
/// Each language costs time on every page, so with more installed only these are used.
const MAX_DEFAULT_LANGUAGES: usize = 4;
const PORTAL_LANGUAGES: [&str; 2] = ["eng", "vie"];
/// The data that tells which way up a page is.
const ORIENTATION: &str = "osd";

/// An installed tesseract.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ocr {
    program: PathBuf,
    data: Option<PathBuf>,
    languages: String,
    finds_orientation: bool,
}

impl Ocr {
    /// Looks on `PATH`. `VIEWSHED_OCR_LANGUAGES` may name the languages, as `deu+eng`, or be `none`.
    pub fn find() -> Option<Self> {
        let wanted = std::env::var(LANGUAGES_VARIABLE).unwrap_or_default();
        let folders = std::env::var_os("PATH")?;
        let name = format!("tesseract{}", std::env::consts::EXE_SUFFIX);
        let program =
            std::env::split_paths(&folders).map(|it| it.join(&name)).find(|it| it.is_file())?;
        Self::at(program, &wanted)
    }

    /// With those of the `wanted` languages that it has, or the default ones if none is named.
    pub fn at(program: PathBuf, wanted: &str) -> Option<Self> {
        let list = Command::new(&program).arg("--list-langs").stdin(Stdio::null()).output().ok()?;
        let list = String::from_utf8_lossy(&list.stdout);
        let (orientation, mut languages): (Vec<_>, Vec<_>) =
            list.lines().skip(1).partition(|&it| it == ORIENTATION);
        if wanted.trim().is_empty() {
            if languages.len() > MAX_DEFAULT_LANGUAGES {
                languages.retain(|it| PORTAL_LANGUAGES.contains(it));
            }
            // Tried first, English would read other languages' words without their accents.
            languages.sort_by_key(|&it| it == "eng");
        } else {
            languages = wanted.split(['+', ',', ' ']).filter(|it| languages.contains(it)).collect();
        }
        (!languages.is_empty()).then(|| Self {
            program,
            data: std::env::var_os(DATA_VARIABLE).map(PathBuf::from),
            languages: languages.join("+"),
            finds_orientation: !orientation.is_empty(),
        })
    }

    /// As tesseract names them: `vie+eng`.
    pub fn languages(&self) -> &str {
        &self.languages
    }
}

/// The recognition of one file.
pub(crate) struct Session<'a> {
    ocr: &'a Ocr,
    started: Instant,
}

impl<'a> Session<'a> {
    pub fn new(ocr: &'a Ocr) -> Self {
        Self { ocr, started: Instant::now() }
    }

    pub fn has_time(&self) -> bool {
        self.started.elapsed() < TIME_BUDGET
    }

    /// `image` must be known to be one: tesseract takes anything else for a list of files to open.
    pub fn recognise(&self, image: &[u8]) -> io::Result<Vec<Page>> {
        let Ocr { program, data, languages, finds_orientation } = self.ocr;
        let mut child = Command::new(program)
            .args([
                "stdin",
                "stdout",
                "-l",
                languages,
                "--psm",
                if *finds_orientation { "1" } else { "3" },
            ])
            .args(["-c", "tessedit_create_hocr=1"])
            .env_clear()
            .env("OMP_THREAD_LIMIT", "1")
            .envs(data.iter().map(|it| (DATA_VARIABLE, it)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        // It reads all its input before it writes. If it dies first, its status says so.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(image));
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Err(io::Error::other("tesseract failed"));
        }
        hocr::pages(&output.stdout)
    }
}
