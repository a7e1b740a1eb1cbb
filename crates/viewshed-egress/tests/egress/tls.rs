//! A loopback HTTPS server with a certificate that `openssl` makes for the test.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use viewshed_egress::{Egress, Error};

/// A key and its self-signed certificate, in one PEM text.
pub fn identity() -> Vec<u8> {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 1
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:agent.invalid
        -addext basicConstraints=CA:FALSE";
    let output = Command::new("openssl").args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn serve(listener: TcpListener, identity: &[u8]) {
    let chain = vec![CertificateDer::from_pem_slice(identity).unwrap()];
    let key = PrivateKeyDer::from_pem_slice(identity).unwrap();
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap().clone();
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = builder.unwrap().with_no_client_auth().with_single_cert(chain, key);
    let config = Arc::new(config.unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = StreamOwned::new(connection, socket.unwrap());
            if stream.read(&mut [0; 1024]).is_ok() {
                stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
            }
        }
    });
}

#[tokio::test]
async fn a_private_authority_is_trusted_only_when_given() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let trusting = |pem: &[u8]| Egress::new(vec![address.parse().unwrap()], Some(pem)).unwrap();
    let own = identity();
    let (right, wrong) = (trusting(&own), trusting(&identity()));
    serve(listener, &own);

    let url = format!("https://{address}");
    assert_eq!(right.get(&url).unwrap().send().await.unwrap().status(), 204);
    assert_eq!(wrong.get(&url).unwrap().send().await.err(), Some(Error::Tls));
}

#[test]
fn a_file_without_certificates_is_an_error() {
    for pem in ["", "hello", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"] {
        let made = Egress::new(Vec::new(), Some(pem.as_bytes()));
        assert_eq!(made.err(), Some(Error::InvalidAuthority), "{pem}");
    }
}
