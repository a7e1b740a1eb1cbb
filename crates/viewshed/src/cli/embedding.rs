//! Which model gives search its meaning.

use anyhow::{Result, bail};
use viewshed_knowledge::meaning::{Hub, MODEL_NAME, Server, Source};

const NONE: &str = "none";

#[derive(clap::Args)]
#[group(id = "embedding")]
#[command(next_help_heading = "Search by meaning")]
pub struct Args {
    /// A folder with the model, or none to search by words alone. By default it is fetched once,
    /// 220 MB. With --embedding-url, the name of that server's model
    ///
    /// A fetched model is kept in Hugging Face's cache, so HF_HOME, HF_HUB_CACHE, HF_ENDPOINT,
    /// HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT apply. A folder holds config.json,
    /// 1_Pooling/config.json, tokenizer.json and model.safetensors. Until there is a model, search
    /// goes by words.
    #[arg(long, env = "VIEWSHED_EMBEDDING_MODEL", value_name = "DIR|none|NAME")]
    embedding_model: Option<String>,
    /// Send passages and queries to this OpenAI-compatible server instead. Its key, if it needs one,
    /// goes in VIEWSHED_EMBEDDING_KEY
    ///
    /// Such as http://gpu.internal:8080/v1. It is sent every passage, memory and query of every
    /// organisation, and needs no --allow-egress. Another model or address embeds everything again.
    #[arg(long, env = "VIEWSHED_EMBEDDING_URL", value_name = "URL", hide_env_values = true)]
    embedding_url: Option<String>,
}

impl Args {
    pub fn source(self) -> Result<Option<Source>> {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let model = given(self.embedding_model);
        let is_none = model.as_ref().is_some_and(|model| model.eq_ignore_ascii_case(NONE));
        Ok(match given(self.embedding_url) {
            Some(_) if is_none => {
                bail!("--embedding-url was given, but --embedding-model is none; leave one out")
            }
            Some(url) => Some(Source::Server(Server {
                url,
                model: model.unwrap_or_else(|| MODEL_NAME.into()),
                // Not a flag, because other users can read a process's arguments.
                key: given(std::env::var("VIEWSHED_EMBEDDING_KEY").ok()),
            })),
            None if is_none => None,
            None => Some(match model {
                Some(folder) => Source::Folder(folder.into()),
                None => Source::Hub(Hub::from_env()),
            }),
        })
    }
}
