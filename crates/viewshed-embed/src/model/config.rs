//! A model's settings, as transformers 4 and 5 write them. One that would change its vectors,
//! and that the encoder does not follow, rules the model out.

use serde::Deserialize;
use serde_json::Value;

use super::folder::Folder;
use super::linear::{MAX_INPUTS, PANEL};
use super::{MAX_TOKENS, require, unsupported};
use crate::{Error, MAX_DIMENSIONS};

#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub norm_eps: f32,
    local_attention: usize,
    max_position_embeddings: usize,
    global_attn_every_n_layers: Option<usize>,
    layer_types: Option<Vec<String>>,
    global_rope_theta: Option<f64>,
    local_rope_theta: Option<f64>,
    #[serde(default)]
    rope_parameters: Value,
}

/// Which tokens a layer's token looks at, and how it tells their places apart.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    /// To either side.
    pub tokens: usize,
    pub theta: f64,
}

impl Config {
    pub fn read(folder: &mut Folder) -> Result<Self, Error> {
        let json = folder.json("config.json")?;
        for (key, supported) in [("model_type", "modernbert"), ("hidden_activation", "silu")] {
            let found = &json[key];
            require(found == supported, format!("its {key} is {found}, not \"{supported}\""))?;
        }
        for key in ["attention_bias", "mlp_bias", "norm_bias", "rope_scaling"] {
            require(
                matches!(json[key], Value::Null | Value::Bool(false)),
                format!("it has {key}"),
            )?;
        }
        let config = Self::deserialize(&json)
            .map_err(|error| unsupported(format!("its config.json has another form ({error})")))?;
        require(config.has_usable_sizes(), "its config.json gives unusual sizes")?;
        check_pipeline(folder)?;
        Ok(config)
    }

    fn has_usable_sizes(&self) -> bool {
        let fits = |size: usize, most| (1..=most).contains(&size) && size.is_multiple_of(PANEL);
        fits(self.hidden_size, MAX_DIMENSIONS)
            && fits(self.intermediate_size, MAX_INPUTS)
            && self.hidden_size.is_multiple_of(self.num_attention_heads.saturating_mul(PANEL))
            && self.max_position_embeddings >= MAX_TOKENS
    }

    pub fn reach(&self, layer: usize) -> Result<Reach, Error> {
        let period = self.global_attn_every_n_layers.unwrap_or(3);
        let kind = match &self.layer_types {
            Some(kinds) => kinds.get(layer).map_or("", String::as_str),
            None if layer.is_multiple_of(period) => "full_attention",
            None => "sliding_attention",
        };
        let (tokens, theta) = match kind {
            "full_attention" => (MAX_TOKENS, self.global_rope_theta),
            "sliding_attention" => {
                (MAX_TOKENS.min(self.local_attention / 2), self.local_rope_theta)
            }
            _ => return Err(unsupported(format!("its layer {layer} is of an unknown type"))),
        };
        let rope = &self.rope_parameters[kind];
        let is_plain = rope["rope_type"].as_str().is_none_or(|kind| kind == "default");
        let theta = rope["rope_theta"].as_f64().or(theta).filter(|_| is_plain);
        let theta = theta.ok_or_else(|| unsupported("it marks positions in another way"))?;
        Ok(Reach { tokens, theta })
    }
}

/// What sentence-transformers would do before and after the encoder.
fn check_pipeline(folder: &mut Folder) -> Result<(), Error> {
    let pooling = folder.json("1_Pooling/config.json")?;
    let settings = pooling.as_object().into_iter().flatten();
    let chosen =
        settings.filter(|(key, value)| key.starts_with("pooling_mode_") && **value == true);
    let is_first_token = pooling["pooling_mode"] == "cls"
        || chosen.map(|(key, _)| key).eq(["pooling_mode_cls_token"]);
    require(is_first_token, "it does not pool by its first token (CLS)")?;

    for module in folder.note("modules.json")?.as_array().into_iter().flatten() {
        let name = module["type"].as_str().and_then(|path| path.rsplit('.').next()).unwrap_or("?");
        let is_known = ["Transformer", "Pooling", "Normalize"].contains(&name);
        require(is_known, format!("it has a {name} module"))?;
    }
    let settings = folder.note("config_sentence_transformers.json")?;
    let mut prompts = settings["prompts"].as_object().into_iter().flatten();
    require(prompts.all(|(_, prompt)| prompt.is_null() || prompt == ""), "it needs prompts")?;
    let lowers = folder.note("sentence_bert_config.json")?["do_lower_case"] == true;
    require(!lowers, "it reads only lower case")
}
