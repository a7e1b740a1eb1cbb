//! An OpenID provider on loopback that signs whatever a test tells it to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD as BASE64_URL};
use rustls::SignatureScheme;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::SigningKey;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const SECRET: &str = "marker-client-secret";
/// An Ed25519 key in PKCS #8 is this, then its seed.
const PKCS8_HEAD: &str = "302e020100300506032b657004220420";

#[derive(Clone)]
pub struct Provider {
    pub issuer: String,
    state: Arc<Mutex<Issued>>,
}

struct Issued {
    key: Arc<dyn SigningKey>,
    /// Each code's PKCE challenge and ID token.
    codes: HashMap<String, (String, String)>,
    user_info: Value,
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// `base` with `changes` set, and those that are null left out.
pub fn with(mut base: Value, changes: Value) -> Value {
    let fields = base.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    base
}

pub fn new_key() -> Arc<dyn SigningKey> {
    let der = [hex::decode(PKCS8_HEAD).unwrap(), rand::random::<[u8; 32]>().into()].concat();
    rustls::crypto::ring::sign::any_eddsa_type(&PrivatePkcs8KeyDer::from(der)).unwrap()
}

pub fn sign_with(key: &dyn SigningKey, kind: &str, claims: &Value) -> String {
    let encode = |part: &Value| BASE64_URL.encode(part.to_string());
    let signed = format!("{}.{}", encode(&json!({"alg": "EdDSA", "typ": kind})), encode(claims));
    let signer = key.choose_scheme(&[SignatureScheme::ED25519]).unwrap();
    format!("{signed}.{}", BASE64_URL.encode(signer.sign(signed.as_bytes()).unwrap()))
}

impl Provider {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issued = Issued { key: new_key(), codes: HashMap::new(), user_info: json!({}) };
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let provider = Self { issuer, state: Arc::new(Mutex::new(issued)) };
        let user_info = async |State(provider): State<Self>| {
            Json(provider.state.lock().unwrap().user_info.clone())
        };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/keys", get(keys))
            .route("/token", post(token))
            .route("/userinfo", get(user_info));
        tokio::spawn(axum::serve(listener, routes.with_state(provider.clone())).into_future());
        provider
    }

    /// For `--allow-egress`.
    pub fn address(&self) -> &str {
        self.issuer.trim_start_matches("http://")
    }

    pub fn rotate_key(&self) {
        self.state.lock().unwrap().key = new_key();
    }

    pub fn set_user_info(&self, claims: Value) {
        self.state.lock().unwrap().user_info = claims;
    }

    /// The claims of a good token for the account `name`, with `changes`.
    pub fn claims(&self, name: &str, changes: Value) -> Value {
        let usual = json!({
            "iss": self.issuer, "aud": "viewshed", "sub": format!("sub-{name}"), "iat": now(),
            "exp": now() + 600, "email": format!("{name}@example.com"), "email_verified": true,
        });
        with(usual, changes)
    }

    pub fn sign(&self, kind: &str, claims: &Value) -> String {
        sign_with(&*self.state.lock().unwrap().key, kind, claims)
    }

    /// A code that yields `id_token` once, to whoever has the challenge's verifier.
    pub fn code_for(&self, challenge: &str, id_token: String) -> String {
        let code = format!("{:x}", rand::random::<u64>());
        self.state.lock().unwrap().codes.insert(code.clone(), (challenge.into(), id_token));
        code
    }
}

async fn metadata(State(Provider { issuer, .. }): State<Provider>) -> Json<Value> {
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "userinfo_endpoint": format!("{issuer}/userinfo"),
        "jwks_uri": format!("{issuer}/keys"),
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["EdDSA"],
    }))
}

async fn keys(State(provider): State<Provider>) -> Json<Value> {
    let key = provider.state.lock().unwrap().key.clone();
    let public = BASE64_URL.encode(key.public_key().unwrap().last_chunk::<32>().unwrap());
    Json(json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "use": "sig", "x": public}]}))
}

async fn token(
    State(provider): State<Provider>,
    headers: HeaderMap,
    Form(form): Form<HashMap<String, String>>,
) -> (StatusCode, Json<Value>) {
    let refusal = |error| (StatusCode::BAD_REQUEST, Json(json!({"error": error})));
    let client = format!("Basic {}", BASE64_STANDARD.encode(format!("viewshed:{SECRET}")));
    if headers.get("authorization").is_none_or(|given| *given != client) {
        return refusal("invalid_client");
    }
    let challenge = BASE64_URL.encode(Sha256::digest(&form["code_verifier"]));
    let issued = provider.state.lock().unwrap().codes.remove(&form["code"]);
    let Some((_, id_token)) = issued.filter(|issued| issued.0 == challenge) else {
        return refusal("invalid_grant");
    };
    let tokens = json!({"access_token": "opaque", "token_type": "Bearer", "id_token": id_token});
    (StatusCode::OK, Json(tokens))
}
