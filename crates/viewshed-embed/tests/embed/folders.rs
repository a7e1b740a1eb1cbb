//! A tiny model with made-up weights, saved in the ways that a folder can be right or wrong.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use viewshed_embed::{Error, Kind, Model, Source};

use crate::{assert_fails, distance, open};

const TEXT: &str = "ab a b ba bab abba a a b";

/// Each module's shape and numbers.
type Weights = BTreeMap<String, (Vec<usize>, Vec<f32>)>;

fn weights() -> Weights {
    let mut shapes = vec![("embeddings.tok_embeddings".to_owned(), vec![6, 16])];
    shapes.extend(
        ["embeddings.norm", "layers.1.attn_norm", "final_norm"].map(|it| (it.into(), vec![16])),
    );
    for layer in 0..2 {
        let parts =
            [("attn.Wqkv", 48, 16), ("attn.Wo", 16, 16), ("mlp.Wi", 16, 16), ("mlp.Wo", 16, 8)];
        shapes.extend(parts.map(|(part, x, y)| (format!("layers.{layer}.{part}"), vec![x, y])));
        shapes.push((format!("layers.{layer}.mlp_norm"), vec![16]));
    }
    // Multiples of 1/64, which BF16 holds exactly.
    let mut numbers = (0..).map(|n: u64| (n * n * 31 % 127) as f32 / 64.0 - 1.0);
    let filled = shapes.into_iter().map(|(name, shape)| {
        let numbers = numbers.by_ref().take(shape.iter().product()).collect();
        (format!("{name}.weight"), (shape, numbers))
    });
    filled.collect()
}

fn save_weights(folder: &Path, weights: Weights, dtype: &str) {
    let (mut header, mut data) = (json!({"__metadata__": {"format": "pt"}}), Vec::new());
    for (name, (shape, numbers)) in weights {
        let (start, skipped) = (data.len(), if dtype == "F32" { 0 } else { 2 });
        data.extend(numbers.iter().flat_map(|x| x.to_le_bytes().into_iter().skip(skipped)));
        header[name] = json!({"dtype": dtype, "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string().into_bytes();
    let file = [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat();
    fs::write(folder.join("model.safetensors"), file).unwrap();
}

/// Sets the file's top-level fields to those of `changes`.
fn edit(folder: &Path, name: &str, changes: Value) {
    let old = fs::read(folder.join(name)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let json = match (old, changes) {
        (Some(Value::Object(old)), Value::Object(new)) => old.into_iter().chain(new).collect(),
        (_, whole) => whole,
    };
    fs::write(folder.join(name), json.to_string()).unwrap();
}

fn tiny() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    let config = json!({
        "model_type": "modernbert", "hidden_activation": "silu", "vocab_size": 6, "hidden_size": 16,
        "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "norm_eps": 1e-5,
        "local_attention": 8, "max_position_embeddings": 8192, "global_attn_every_n_layers": 3,
        "global_rope_theta": 1000.0, "local_rope_theta": 10.0,
    });
    let tokenizer = json!({
        "normalizer": null,
        "added_tokens": [],
        "pre_tokenizer": {"pretokenizers": [
            {"pattern": {"Regex": r" ?\S+|\s*[\r\n]+|\s+(?!\S)|\s+"}, "behavior": "Isolated", "invert": false},
            {"type": "ByteLevel", "add_prefix_space": false, "use_regex": false},
        ]},
        "post_processor": {
            "single": [{"SpecialToken": {"id": "["}}, {"Sequence": {}}, {"SpecialToken": {"id": "]"}}],
            "special_tokens": {"[": {"ids": [4]}, "]": {"ids": [5]}},
        },
        "model": {"vocab": {"a": 0, "b": 1, "ab": 2, "Ġ": 3}, "merges": [["a", "b"]], "ignore_merges": true},
    });
    edit(folder.path(), "config.json", config);
    edit(folder.path(), "tokenizer.json", tokenizer);
    edit(folder.path(), "1_Pooling/config.json", json!({"pooling_mode_cls_token": true}));
    save_weights(folder.path(), weights(), "BF16");
    folder
}

fn load_after(change: impl FnOnce(&Path)) -> Result<Model, Error> {
    let folder = tiny();
    change(folder.path());
    Model::load(folder.path())
}

fn load_with(change: impl FnOnce(&mut Weights)) -> Result<Model, Error> {
    let mut weights = weights();
    change(&mut weights);
    load_after(|folder| save_weights(folder, weights, "BF16"))
}

fn numbers<'a>(weights: &'a mut Weights, module: &str) -> &'a mut Vec<f32> {
    &mut weights.get_mut(&format!("{module}.weight")).unwrap().1
}

#[tokio::test]
async fn a_folder_gives_a_vector_for_each_text_and_is_then_not_needed() {
    let folder = tiny();
    let embedder = open(Source::Folder(folder.path().into())).await.unwrap();
    drop(folder);
    let model = embedder.model().unwrap();
    let vectors = embedder.embed(vec![TEXT.into(), "b".into()]).await.unwrap();

    assert_eq!(model.tokens("ab  bab"), [4, 2, 3, 3, 1, 2, 5]);
    assert_eq!(vectors, [model.embed(TEXT).unwrap(), model.embed("b").unwrap()]);
    assert!(distance(&vectors[0], &vectors[1]) > 0.01);
    assert_eq!((embedder.dimensions(), embedder.batch_size()), (16, 1));
}

#[test]
fn the_identity_follows_the_files_and_not_their_place() {
    let identity = |model: Result<Model, Error>| model.unwrap().identity().to_owned();
    let usual = identity(load_after(|_| {}));
    let merges = json!({"model": {"vocab": {"a": 0}, "merges": [], "ignore_merges": true}});

    assert_eq!(usual, identity(load_after(|_| {})));
    assert_ne!(usual, identity(load_with(|all| numbers(all, "layers.1.mlp.Wo")[7] += 1.0)));
    assert_ne!(usual, identity(load_after(|it| edit(it, "config.json", json!({"norm_eps": 1})))));
    assert_ne!(usual, identity(load_after(|it| edit(it, "tokenizer.json", merges))));
}

#[test]
fn a_model_saved_again_by_a_newer_library_gives_the_same_vectors() {
    let saved_again = load_after(|folder| {
        let config = json!({
            "global_rope_theta": null, "local_rope_theta": null, "global_attn_every_n_layers": null,
            "layer_types": ["full_attention", "sliding_attention"],
            "rope_parameters": {
                "full_attention": {"rope_theta": 1000.0, "rope_type": "default"},
                "sliding_attention": {"rope_theta": 10.0, "rope_type": "default"},
            },
        });
        edit(folder, "config.json", config);
        fs::write(folder.join("1_Pooling/config.json"), r#"{"pooling_mode": "cls"}"#).unwrap();
        save_weights(folder, weights(), "F32");
    });
    assert_eq!(saved_again.unwrap().embed(TEXT), load_after(|_| {}).unwrap().embed(TEXT));
}

#[test]
fn a_wrong_folder_is_named_with_what_it_lacks() {
    let folder = tiny();
    for path in ["absent", "config.json"].map(|name| folder.path().join(name)) {
        assert_fails(Model::load(&path), Kind::Folder, &format!("the folder {}", path.display()));
    }
    for name in ["config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"] {
        let loaded = load_after(|folder| fs::remove_file(folder.join(name)).unwrap());
        assert_fails(loaded, Kind::Folder, &format!("has no {name}"));
    }
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_damaged() {
    for name in ["config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"] {
        let folder = tiny();
        let whole = fs::read(folder.path().join(name)).unwrap();
        for length in [0, 5, 20, whole.len() / 2, whole.len() - 1] {
            fs::write(folder.path().join(name), &whole[..length]).unwrap();
            assert_fails(Model::load(folder.path()), Kind::Damaged, &format!("{name} is damaged"));
        }
    }
}

#[test]
fn wrong_weights_give_no_vector() {
    let pointer = |folder: &Path| {
        fs::write(folder.join("model.safetensors"), "version https://git-lfs.example").unwrap();
    };
    assert_fails(load_after(pointer), Kind::Damaged, "Git LFS pointer");
    for module in ["embeddings.tok_embeddings", "layers.0.mlp.Wi", "final_norm"] {
        let loaded = load_with(|all| numbers(all, module)[3] = f32::NAN);
        assert_fails(loaded, Kind::Damaged, &format!("{module} holds what is not a number"));
    }
    let missing = load_with(|all| drop(all.remove("layers.1.attn.Wo.weight")));
    assert_fails(missing, Kind::Damaged, "layers.1.attn.Wo is missing");
    let larger = load_after(|it| edit(it, "config.json", json!({"intermediate_size": 16})));
    assert_fails(larger, Kind::Damaged, "has not the size");
    for (module, number) in [("final_norm", 0.0), ("embeddings.norm", 1e38)] {
        let model = load_with(|all| numbers(all, module).fill(number)).unwrap();
        assert_fails(model.embed(TEXT), Kind::Damaged, "all zeros or not a number");
    }
}

#[test]
fn a_model_of_another_design_is_refused_with_the_difference() {
    let yarn = json!({"full_attention": {"rope_theta": 9.0, "rope_type": "yarn"}});
    let prompts = json!({"prompts": {"query": "query: "}});
    for (file, changes, cause) in [
        ("config.json", json!({"model_type": "bert"}), "model_type is \"bert\""),
        ("config.json", json!({"hidden_activation": "gelu"}), "\"gelu\""),
        ("config.json", json!({"mlp_bias": true}), "mlp_bias"),
        ("config.json", json!({"rope_parameters": yarn}), "positions"),
        ("config.json", json!({"layer_types": ["full_attention"]}), "layer 1"),
        ("config.json", json!({"num_attention_heads": 0}), "sizes"),
        ("config.json", json!({"hidden_size": "wide"}), "another form"),
        ("config.json", json!({"num_hidden_layers": 1}), "unknown weight, layers.1"),
        ("config.json", json!({"vocab_size": 5}), "more tokens"),
        ("1_Pooling/config.json", json!({"pooling_mode_mean_tokens": true}), "first token"),
        ("modules.json", json!([{"type": "sentence_transformers.models.Dense"}]), "Dense"),
        ("config_sentence_transformers.json", prompts, "prompts"),
        ("sentence_bert_config.json", json!({"do_lower_case": true}), "lower case"),
        ("tokenizer.json", json!({"normalizer": {"type": "Lowercase"}}), "another way"),
        ("tokenizer.json", json!({"added_tokens": [{"content": "ba"}]}), "another way"),
        ("tokenizer.json", json!({"model": {"vocab": [["a", -1.0]]}}), "another form"),
    ] {
        assert_fails(load_after(|folder| edit(folder, file, changes)), Kind::Unsupported, cause);
    }
    let halves = load_after(|folder| save_weights(folder, weights(), "F16"));
    assert_fails(halves, Kind::Unsupported, "F16");
}
