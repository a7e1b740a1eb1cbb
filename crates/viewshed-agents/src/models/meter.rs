//! Counting the tokens of one request, however it ends.

use parking_lot::Mutex;
use serde_json::Value;

const BYTES_PER_TOKEN: usize = 4;
/// Servers charge for an image by its size on the screen, not by its bytes.
const TOKENS_PER_IMAGE: usize = 1_000;
/// No model holds more, so a greater count is a fault of its server's.
const MOST_TOKENS: i64 = 10_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Tokens {
    pub input: i64,
    pub output: i64,
    pub are_estimated: bool,
}

pub(crate) struct Meter {
    prompt_bytes: usize,
    heard: Mutex<Heard>,
}

#[derive(Default)]
struct Heard {
    is_running: bool,
    bytes: usize,
    /// The server's last count of input and output, and how many bytes had come by then.
    count: Option<(i64, i64, usize)>,
}

impl Meter {
    /// For a request with these messages and tools, and so many images besides.
    pub fn new<'a>(prompt: impl IntoIterator<Item = &'a Value>, images: usize) -> Self {
        let text: usize = prompt.into_iter().map(bytes_of).sum();
        let prompt_bytes = text + images * TOKENS_PER_IMAGE * BYTES_PER_TOKEN;
        Self { prompt_bytes, heard: Mutex::default() }
    }

    /// A request costs from when it leaves, unless its server turns it down.
    pub(super) fn set_running(&self, is_running: bool) {
        *self.heard.lock() = Heard { is_running, ..Heard::default() };
    }

    /// More text, reasoning or calls.
    pub(super) fn add(&self, bytes: usize) {
        self.heard.lock().bytes += bytes;
    }

    /// Takes an event's `usage`, and returns whether it held a count.
    pub(super) fn report(&self, usage: &Value) -> bool {
        let count = |name| usage[name].as_i64().filter(|count| (0..=MOST_TOKENS).contains(count));
        let input = count("prompt_tokens").filter(|count| *count > 0);
        let Some((input, output)) = input.zip(count("completion_tokens")) else { return false };
        // Some servers count reasoning only in the total.
        let output = output.max(count("total_tokens").unwrap_or(0) - input);
        let mut heard = self.heard.lock();
        heard.count = Some((input, output, heard.bytes));
        true
    }

    pub fn estimate_of_input(&self) -> i64 {
        tokens_in(self.prompt_bytes)
    }

    /// None if the server did no work.
    pub fn read(&self) -> Option<Tokens> {
        let heard = self.heard.lock();
        let (input, output, counted) = heard.count.unwrap_or((self.estimate_of_input(), 0, 0));
        heard.is_running.then(|| Tokens {
            input,
            output: output + tokens_in(heard.bytes - counted),
            are_estimated: heard.count.is_none() || heard.bytes > counted,
        })
    }
}

pub(crate) fn tokens_in(bytes: usize) -> i64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as i64
}

/// Of the text within it.
pub(super) fn bytes_of(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(bytes_of).sum(),

        Value::Object(fields) => fields.values().map(bytes_of).sum(),
        _ => 0,
    }
}
