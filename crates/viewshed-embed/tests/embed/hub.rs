use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tempfile::TempDir;
use viewshed_egress::{Egress, Proxy};
use viewshed_embed::{
    Error, Hub, Kind, MODEL_BYTES, MODEL_IDENTITY, MODEL_NAME, MODEL_REVISION, Progress, Source,
};

use crate::{assert_fails, closed_port, egress, open, real_model, serve};

const REPOSITORY: &str = "models--ibm-granite--granite-embedding-97m-multilingual-r2";
const CONFIG_BYTES: usize = 1216;

/// A hub, and an empty cache.
struct Mock {
    hub: Hub,
    /// Each request's file, and the byte that it starts from.
    asked: Arc<Mutex<Vec<(String, usize)>>>,
    cache: TempDir,
}

impl Mock {
    /// `answer` is given the file's name, the first byte wanted, and how many requests came before.
    async fn new(answer: impl Fn(&str, usize, usize) -> Response + Send + Sync + 'static) -> Self {
        let (asked, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = asked.clone();
        let router = Router::new().fallback(move |uri: Uri, headers: HeaderMap| async move {
            let pinned = format!("/{MODEL_NAME}/resolve/{MODEL_REVISION}/");
            let name = uri.path().trim_start_matches(&pinned);
            let range = headers.get("range").map_or("0", |range| range.to_str().unwrap());
            let start = range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap();
            let mut log = log.lock();
            log.push((name.to_owned(), start));
            answer(name, start, log.len() - 1)
        });
        let cache = tempfile::tempdir().unwrap();
        let hub = Hub {
            cache: Some(cache.path().into()),
            endpoint: serve(router).await + "/",
            is_offline: false,
            patience: Duration::from_secs(120),
        };
        Self { hub, asked, cache }
    }

    async fn fetch(&self) -> Result<PathBuf, Error> {
        self.hub.fetch(&egress(), &Progress::default()).await
    }

    fn snapshot(&self) -> PathBuf {
        self.cache.path().join(REPOSITORY).join("snapshots").join(MODEL_REVISION)
    }

    fn names(&self) -> Vec<String> {
        self.asked.lock().iter().map(|(name, _)| name.clone()).collect()
    }
}

fn file(folder: &Path, name: &str, start: usize) -> Response {
    let status = if start > 0 { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    (status, Bytes::from(fs::read(folder.join(name)).unwrap()).slice(start..)).into_response()
}

/// Sends these bytes, and then nothing, for ever.
fn stalling(bytes: Vec<u8>) -> Response {
    let parts = stream::iter([Ok::<_, std::io::Error>(bytes)]).chain(stream::pending());
    Body::from_stream(parts).into_response()
}

#[test]
fn the_variables_are_read_as_hugging_face_reads_them() {
    let hub = |set: &[(&str, &str)]| {
        let set = [set, &[("HOME", "/home/an")]].concat();
        Hub::from_variables(|name| Some(set.iter().find(|it| it.0 == name)?.1.into()))
    };
    let all =
        [("HF_HUB_CACHE", "/a"), ("HF_HOME", "~/b"), ("XDG_CACHE_HOME", "/c"), ("HF_HOME", "")];
    let caches = ["/a", "/home/an/b/hub", "/c/huggingface/hub", "/home/an/.cache/huggingface/hub"];
    for (first, cache) in caches.into_iter().enumerate() {
        assert_eq!(hub(&all[first..]).cache, Some(cache.into()));
    }
    for (value, is_offline) in [("1", true), ("True", true), ("0", false), ("", false)] {
        assert_eq!(hub(&[("HF_HUB_OFFLINE", value)]).is_offline, is_offline, "{value}");
    }
    let mirror = hub(&[("HF_ENDPOINT", "http://mirror"), ("HF_HUB_DOWNLOAD_TIMEOUT", "7")]);
    assert_eq!((mirror.endpoint.as_str(), mirror.patience.as_secs()), ("http://mirror", 7));
    assert_eq!(hub(&[]).endpoint, "https://huggingface.co");
}

#[tokio::test]
async fn two_at_once_fetch_each_file_once_and_the_cache_then_needs_no_hub() {
    let Some(folder) = real_model() else { return };
    let mut mock = Mock::new(move |name, start, _| file(&folder, name, start)).await;
    let (one, other) = tokio::join!(mock.fetch(), mock.fetch());
    assert_eq!([one.unwrap(), other.unwrap()], [mock.snapshot(), mock.snapshot()]);
    let link = fs::read_link(mock.snapshot().join("1_Pooling/config.json")).unwrap();
    assert_eq!(link, Path::new("../../../blobs/95356aec72a5451eb362f23b30543efa547221e2"));

    mock.hub.is_offline = true;
    assert_eq!(open(Source::Hub(mock.hub.clone())).await.unwrap().identity(), MODEL_IDENTITY);
    let files = ["config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"];
    assert_eq!(mock.names(), files);

    // A changed byte is noticed, and only that file is fetched again.
    let tokenizer = mock.snapshot().join("tokenizer.json");
    let mut bytes = fs::read(&tokenizer).unwrap();
    bytes[20_000_000] ^= 1;
    fs::write(&tokenizer, bytes).unwrap();
    assert_fails(mock.fetch().await, Kind::Damaged, "tokenizer.json is damaged");
    mock.hub.is_offline = false;
    mock.fetch().await.unwrap();
    assert_eq!(mock.names()[4..], ["tokenizer.json"]);
}

#[tokio::test]
async fn a_cancelled_download_goes_on_where_it_stopped_if_the_hub_can() {
    let Some(folder) = real_model() else { return };
    for takes_ranges in [true, false] {
        let (folder, config) = (folder.clone(), fs::read(folder.join("config.json")).unwrap());
        let first_part = config[..500].to_vec();
        let mock = Mock::new(move |name, start, earlier| match earlier {
            0 => stalling(first_part.clone()),
            1 => Redirect::temporary("/moved").into_response(),
            2 if name == "/moved" => {
                file(&folder, "config.json", if takes_ranges { start } else { 0 })
            }
            _ => StatusCode::NOT_FOUND.into_response(),
        })
        .await;

        let (egress, progress) = (egress(), Progress::default());
        let has_come_so_far = async {
            while progress.fetched() != Some((500, MODEL_BYTES)) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::select! {
            ended = mock.hub.fetch(&egress, &progress) => panic!("{ended:?}"),
            () = has_come_so_far => {}
        }
        assert_eq!(progress.fetched(), None);
        assert!(!mock.snapshot().join("config.json").exists());

        assert_fails(mock.fetch().await, Kind::Download, "404 Not Found for 1_Pooling/config.json");
        assert_eq!(mock.asked.lock()[2], ("/moved".into(), 500));
        assert_eq!(fs::read(mock.snapshot().join("config.json")).unwrap(), config);
    }
}

#[tokio::test]
async fn a_damaged_download_is_not_kept() {
    for length in [0, 100, CONFIG_BYTES, CONFIG_BYTES + 1] {
        let mock = Mock::new(move |_, _, _| vec![b' '; length].into_response()).await;
        for _ in 0..2 {
            assert_fails(
                mock.fetch().await,
                Kind::Damaged,
                "config.json came with a wrong checksum",
            );
        }
        assert!(!mock.snapshot().join("config.json").exists());
        assert_eq!(mock.asked.lock()[1], ("config.json".into(), 0));
    }
}

#[tokio::test]
async fn a_failing_hub_is_named_with_the_cause() {
    let (_held, closed) = closed_port();
    let elsewhere = Mock::new(|_, _, _| StatusCode::OK.into_response()).await;
    let private = elsewhere.hub.endpoint.clone();
    let mut mock = Mock::new(move |_, _, earlier| match earlier {
        0 => StatusCode::FORBIDDEN.into_response(),
        1 => Redirect::temporary(&private).into_response(),
        2..8 => Redirect::temporary("/again").into_response(),
        _ => stalling(vec![b'{']),
    })
    .await;
    for cause in ["from 127.0.0.1: it answered 403", "--allow-egress", "redirects too often"] {
        assert_fails(mock.fetch().await, Kind::Download, cause);
    }
    assert!(elsewhere.names().is_empty());
    for (endpoint, seconds, cause) in [
        (mock.hub.endpoint.clone(), 0.05, "did not answer in time"),
        (closed, 120.0, "the connection failed"),
        ("mirror".into(), 120.0, "HF_ENDPOINT"),
    ] {
        (mock.hub.endpoint, mock.hub.patience) = (endpoint, Duration::from_secs_f64(seconds));
        assert_fails(mock.fetch().await, Kind::Download, cause);
    }
}

#[tokio::test]
async fn nothing_is_asked_when_offline_or_with_nowhere_to_keep_it() {
    let mut mock = Mock::new(|_, _, _| StatusCode::OK.into_response()).await;
    mock.hub.is_offline = true;
    assert_fails(mock.fetch().await, Kind::Offline, "HF_HUB_OFFLINE");
    assert_eq!(fs::read_dir(mock.cache.path()).unwrap().count(), 0);

    mock.hub.is_offline = false;
    fs::write(mock.cache.path().join(REPOSITORY), "in the way").unwrap();
    assert_fails(mock.fetch().await, Kind::Cache, "cannot write");
    mock.hub.cache = None;
    assert_fails(mock.fetch().await, Kind::Cache, "set HF_HOME");
    assert!(mock.names().is_empty());
}

#[tokio::test]
async fn the_hub_is_reached_through_the_operators_proxy() {
    let mut mock = Mock::new(|_, _, _| StatusCode::IM_A_TEAPOT.into_response()).await;
    let proxy = Proxy::new(&mock.hub.endpoint, Vec::new(), Vec::new()).unwrap();
    let egress = Egress::new(Vec::new(), None).unwrap().through(proxy);
    mock.hub.endpoint = "http://hub.invalid".into();

    let fetched = mock.hub.fetch(&egress, &Progress::default()).await;
    assert_fails(fetched, Kind::Download, "from hub.invalid: it answered 418");
}
