use viewshed_egress::webhook::{Keys, Message};

const MESSAGE: Message =
    Message { endpoint_id: "ep_1", id: "msg_1", unix_seconds: 1_700_000_000, body: br#"{"a":1}"# };

fn counting_keys() -> Keys {
    Keys::from_bytes(&(0..32).chain(0..32).collect::<Vec<u8>>()).unwrap()
}

/// The expected values are those of the `standardwebhooks` 1.4.2 package.
#[test]
fn both_schemes_match_the_official_library() {
    let keys = counting_keys();
    assert_eq!(keys.public_key(), "whpk_A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=");
    assert_eq!(keys.signing_secret(), "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=");
    let [id, timestamp, signature] = MESSAGE.headers(&[keys]);
    assert_eq!(id, ("webhook-id", "msg_1".into()));
    assert_eq!(timestamp, ("webhook-timestamp", "1700000000".into()));
    assert_eq!(
        signature.1,
        "v1,AMaOha7DUT/0J0JMycRuYOBSvbx3WtwLd2khXXbaVj4= v2a,A1GYyS+Oa8rZqRNj8Z6XatKhARwvEb+wYY7ZVH\
         tw8lTwG6u6mBjrYEUJIRUmJ8HOAERR+qUCf63NHYM5Q2QjDg=="
    );
}

#[test]
fn a_rotation_signs_with_every_key() {
    let signature = |keys: &[Keys]| MESSAGE.headers(keys)[2].1.clone();
    let keys = [Keys::generate(), counting_keys()];
    assert_eq!(signature(&keys), format!("{} {}", signature(&keys[..1]), signature(&keys[1..])));
}

#[test]
fn keys_survive_storage() {
    let keys = Keys::generate();
    let read = Keys::from_bytes(&keys.to_bytes()).unwrap();
    assert_eq!(MESSAGE.headers(&[read]), MESSAGE.headers(&[keys]));
    assert!(Keys::from_bytes(&[0; 63]).is_none());
}
