//! An OpenAI-compatible `/embeddings` server.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;
use url::{Position, Url};
use viewshed_egress::Egress;

use crate::vector::{identity, unit};
use crate::{Error, Kind, MAX_DIMENSIONS};

/// The most that Text Embeddings Inference takes, unless it is told otherwise.
pub(crate) const BATCH_SIZE: usize = 32;
/// A request has this long, and a little more for each text.
const TIMEOUT: Duration = Duration::from_secs(30);
const TIMEOUT_A_TEXT: Duration = Duration::from_secs(3);
/// Room for each number on an indented line of its own.
const MAX_ANSWER_BYTES: usize = BATCH_SIZE * MAX_DIMENSIONS * 48;

/// The operator's own server, which is sent every passage and query. It has no `Debug`, because
/// of the key.
#[derive(Clone)]
pub struct Server {
    /// With or without the final `/embeddings`.
    pub url: String,
    pub model: String,
    pub key: Option<String>,
}

pub(crate) struct Client {
    egress: Egress,
    url: Url,
    model: String,
    key: Option<String>,
    dimensions: usize,
    identity: String,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    index: Option<usize>,
    /// Some servers write NaN as `null`.
    embedding: Vec<Option<f32>>,
}

impl Client {
    /// Asks for one vector, which shows that the server works and how long its vectors are.
    pub async fn open(server: &Server, egress: &Egress) -> Result<Self, Error> {
        let (egress, mut url) = egress.trusting(&server.url).map_err(unreached)?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/embeddings");
        url.set_path(&format!("{base}/embeddings"));
        let key = server.key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let (model, key) = (server.model.clone(), key.map(String::from));
        let client = Self { egress, url, model, key, dimensions: 0, identity: String::new() };
        // No server finds fault with this text, so a refusal is about the model's name.
        let trial = client.ask(&["Viewshed".into()]).await;
        let dimensions = trial.map_err(|error| Kind::Server.because(error.to_string()))?[0].len();
        // A query may hold a key, which can change while the vectors do not.
        let facts = [&client.url[..Position::AfterPath], &client.model, &dimensions.to_string()];
        Ok(Self { identity: identity("server", &facts), dimensions, ..client })
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Error> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH_SIZE) {
            vectors.extend(self.ask(batch).await?);
        }
        match vectors.iter().map(Vec::len).find(|length| *length != self.dimensions) {
            None => Ok(vectors),
            Some(length) => Err(failed(format!(
                "sent a vector of {length} dimensions, after vectors of {}",
                self.dimensions
            ))),
        }
    }

    async fn ask(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Error> {
        // An empty text is refused by most.
        let input = texts.iter().map(|text| if text.is_empty() { " " } else { text });
        let input: Vec<String> = input.map(|text| text.nfc().collect()).collect();
        let body = json!({ "model": self.model, "input": input });
        let mut request = self.egress.post(self.url.as_str()).map_err(unreached)?;
        if let Some(key) = &self.key {
            request = request.bearer(key);
        }
        let request = request.timeout(TIMEOUT + TIMEOUT_A_TEXT * texts.len() as u32);
        let request = request.limit(MAX_ANSWER_BYTES).json(body.to_string());
        let answer = request.send().await.map_err(unreached)?;
        // A refusal's body is never shown: servers quote the text in it, and the key.
        let status = answer.status();
        let said = |hint: &str| format!("the embedding server answered {status}{hint}");
        match status.as_u16() {
            200 => vectors(&answer.bytes().await.map_err(unreached)?, texts.len()),
            400 | 413 | 422 => Err(Kind::Rejected
                .because(said("; it may not know the model's name, or a text may be too long"))),
            401 | 403 => Err(Kind::Server.because(said("; check its key"))),
            300..400 | 404 | 405 => {
                Err(Kind::Server.because(said("; check its address and the model's name")))
            }
            _ => Err(Kind::Server.because(said(""))),
        }
    }
}

/// The answer's vectors, in the order of the `count` texts.
fn vectors(answer: &[u8], count: usize) -> Result<Vec<Vec<f32>>, Error> {
    let Answer { mut data } = serde_json::from_slice(answer)
        .map_err(|_| failed("did not answer with vectors of numbers in OpenAI's form"))?;
    if data.len() != count {
        return Err(failed(format!("sent {} vectors for {count} texts", data.len())));
    }
    data.sort_by_key(|item| item.index);
    let is_unnumbered = data.iter().all(|item| item.index.is_none());
    if !is_unnumbered && !data.iter().map(|item| item.index).eq((0..count).map(Some)) {
        return Err(failed("numbered its vectors wrongly"));
    }
    let checked = data.into_iter().map(|Embedding { embedding, .. }| {
        let length = embedding.len();
        if length > MAX_DIMENSIONS {
            return Err(failed(format!("sent {length} dimensions; the limit is {MAX_DIMENSIONS}")));
        }
        let numbers: Option<Vec<f32>> = embedding.into_iter().collect();
        let vector = numbers.as_deref().and_then(unit);
        vector.ok_or_else(|| failed("sent a vector that is empty, all zeros or not a number"))
    });
    checked.collect()
}

fn failed(how: impl AsRef<str>) -> Error {
    Kind::Server.because(format!("the embedding server {}", how.as_ref()))
}

fn unreached(error: viewshed_egress::Error) -> Error {
    failed(format!("gave no answer: {error}"))
}
