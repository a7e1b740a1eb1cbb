//! The database's certificate is checked as libpq would check it.

use super::cluster::Cluster;
use crate::support::Store;

#[tokio::test]
async fn a_given_authority_is_always_checked() {
    let Some((cluster, url)) = Cluster::start() else { return };
    cluster.while_stopped(
        "for name in right wrong; do
           openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$name \
             -keyout $name.key -out $name.pem 2>/dev/null
         done
         openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=database \
           -CA right.pem -CAkey right.key -addext basicConstraints=CA:FALSE \
           -addext subjectAltName=IP:127.0.0.1 -keyout data/server.key -out data/server.crt 2>/dev/null
         chown --reference=data data/server.*
         mkdir -p home/.postgresql && cp wrong.pem home/.postgresql/root.crt
         echo 'ssl = on' >> data/postgresql.conf",
    );
    let [right, wrong, home] = ["right.pem", "wrong.pem", "home"].map(|name| cluster.path(name));
    let unset = ("UNUSED", "");
    let cases = [
        ("sslmode=require".to_owned(), unset, None),
        (format!("sslmode=require&sslrootcert={right}"), unset, None),
        (format!("sslmode=verify-full&sslrootcert={right}"), unset, None),
        (format!("sslmode=require&sslrootcert={wrong}"), unset, Some("certificate")),
        ("sslmode=require".into(), ("PGSSLROOTCERT", &wrong), Some("certificate")),
        ("sslmode=require".into(), ("HOME", &home), Some("certificate")),
        ("sslrootcert=system".into(), ("SSL_CERT_FILE", &right), None),
        ("sslrootcert=system".into(), ("SSL_CERT_FILE", &wrong), Some("certificate")),
        ("sslrootcert=system&sslmode=require".into(), unset, Some("needs sslmode=verify-full")),
    ];
    for (number, (query, (variable, value), refusal)) in cases.into_iter().enumerate() {
        let store = Store::at(Some(format!("{url}?{query}")));
        let slug = format!("org{number}");
        let mut command =
            store.command(&["org", "create", &slug, "--admin-email", "a@example.com"]);
        let output = command.env(variable, value).output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.success(), refusal.is_none(), "{query}, {variable}: {said}");
        assert!(said.contains(refusal.unwrap_or_default()), "{query}: {said}");
    }
}
