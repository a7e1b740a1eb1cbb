//! ModernBERT's layers.

use std::sync::Arc;

use fearless_simd::Simd;

use super::attention::{Attention, rotate};
use super::config::Config;
use super::lanes::{LANES, Lanes, Norm, add, gate, normalize, zeros};
use super::linear::{GROUP, Linear};
use super::tensors::{Tensor, Tensors};
use crate::Error;

pub struct Encoder {
    embeddings: Tensor,
    first_norm: Norm,
    layers: Vec<Layer>,
    last_norm: Norm,
}

struct Layer {
    /// The first layer has none.
    attention_norm: Option<Norm>,
    attention: Arc<Attention>,
    project: Linear,
    mix: Linear,
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl Encoder {
    pub fn new(config: &Config, mut tensors: Tensors) -> Result<Self, Error> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let norm = |tensors: &mut Tensors, name: &str| {
            let weights = tensors.take(name, &[width])?.row(0);
            Ok::<_, Error>(Norm { weights, epsilon: config.norm_eps })
        };
        let mut layers: Vec<Layer> = Vec::new();
        for index in 0..config.num_hidden_layers {
            let (name, reach) = (|part| format!("layers.{index}.{part}"), config.reach(index)?);
            let alike = layers.iter().map(|layer| &layer.attention).find(|it| it.reach == reach);
            let fresh = || Attention::new(reach, width, config.num_attention_heads).into();
            let mut linear = |part, shape: [usize; 2]| {
                tensors.take(&name(part), &shape).map(|weights| Linear::new(&weights))
            };
            layers.push(Layer {
                attention: alike.cloned().unwrap_or_else(fresh),
                project: linear("attn.Wqkv", [3 * width, width])?,
                mix: linear("attn.Wo", [width, width])?,
                widen: linear("mlp.Wi", [2 * inner, width])?,
                narrow: linear("mlp.Wo", [width, inner])?,
                norm: norm(&mut tensors, &name("mlp_norm"))?,
                attention_norm: match index {
                    0 => None,
                    _ => Some(norm(&mut tensors, &name("attn_norm"))?),
                },
            });
        }
        let embeddings = tensors.take("embeddings.tok_embeddings", &[config.vocab_size, width])?;
        let first_norm = norm(&mut tensors, "embeddings.norm")?;
        let last_norm = norm(&mut tensors, "final_norm")?;
        tensors.finish()?;
        Ok(Self { embeddings, first_norm, layers, last_norm })
    }

    pub fn width(&self) -> usize {
        self.embeddings.columns
    }
}

/// The last state of the first token, which stands for the text.
pub fn first_state<S: Simd>(simd: S, encoder: &Encoder, tokens: &[u32]) -> Vec<f32> {
    let (width, blocks) = (encoder.width(), tokens.len().div_ceil(LANES));
    let mut states = zeros(simd, blocks * width);
    for (place, token) in tokens.iter().enumerate() {
        let block = &mut states[place / LANES * width..];
        for (lanes, feature) in block.iter_mut().zip(encoder.embeddings.row(*token as usize)) {
            lanes[place % LANES] = feature;
        }
    }
    normalize(simd, &encoder.first_norm, &mut states);

    let inner = encoder.layers.first().map_or(0, |layer| layer.narrow.inputs());
    let mut room = Room {
        projected: zeros(simd, blocks * 3 * width),
        input: zeros(simd, GROUP.min(blocks) * width),
        output: zeros(simd, GROUP.min(blocks) * width),
        widened: zeros(simd, GROUP.min(blocks) * 2 * inner),
        gated: zeros(simd, GROUP.min(blocks) * inner),
    };
    for (index, layer) in encoder.layers.iter().enumerate() {
        layer.project(simd, &states, &mut room);
        // What the remaining layers cannot carry to the first token is not worked out.
        let later = encoder.layers[index + 1..].iter().map(|it| it.attention.blocks_around());
        states.truncate((1 + later.sum::<usize>()) * width);
        layer.update(simd, &mut states, tokens.len(), &mut room);
    }
    normalize(simd, &encoder.last_norm, &mut states[..width]);
    states[..width].iter().map(|lanes| lanes[0]).collect()
}

/// Working memory. All but `projected` is for one group of blocks, and stays in the cache.
struct Room<S: Simd> {
    projected: Vec<Lanes<S>>,
    input: Vec<Lanes<S>>,
    output: Vec<Lanes<S>>,
    widened: Vec<Lanes<S>>,
    gated: Vec<Lanes<S>>,
}

impl Layer {
    /// Makes every block's queries, keys and values.
    fn project<S: Simd>(&self, simd: S, states: &[Lanes<S>], room: &mut Room<S>) {
        let width = self.project.inputs();
        let projected = &mut room.projected[..3 * states.len()];
        let groups = states.chunks(GROUP * width).zip(projected.chunks_mut(GROUP * 3 * width));
        for (group, projected) in groups {
            let input = &mut room.input[..group.len()];
            input.copy_from_slice(group);
            if let Some(norm) = &self.attention_norm {
                normalize(simd, norm, input);
            }
            self.project.apply(simd, input, projected);
        }
        for (block, projected) in projected.chunks_mut(3 * width).enumerate() {
            rotate(simd, &self.attention, block, projected);
        }
    }

    /// Adds to each state what it gathers, and then what the feed-forward network makes of that.
    fn update<S: Simd>(&self, simd: S, states: &mut [Lanes<S>], tokens: usize, room: &mut Room<S>) {
        let (width, inner) = (self.project.inputs(), self.narrow.inputs());
        for (index, group) in states.chunks_mut(GROUP * width).enumerate() {
            let input = &mut room.input[..group.len()];
            for (block, gathered) in (index * GROUP..).zip(input.chunks_mut(width)) {
                self.attention.gather(simd, &room.projected, tokens, block, gathered);
            }
            self.mix.apply(simd, input, &mut room.output);
            add(simd, group, &room.output);

            input.copy_from_slice(group);
            normalize(simd, &self.norm, input);
            self.widen.apply(simd, input, &mut room.widened);
            let gated = &mut room.gated[..group.len() / width * inner];
            gate(simd, inner, &room.widened, gated);
            self.narrow.apply(simd, gated, &mut room.output);
            add(simd, group, &room.output);
        }
    }
}
