//! Judgements made from text alone. Nothing here opens a connection.

use viewshed_egress::{Allowance, Error, is_public};

use crate::allowing;

#[test]
fn special_addresses_are_not_public() {
    let special = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255
        127.0.0.1 127.255.255.255 168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255
        192.0.0.192 192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255
        198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
        :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a00:1
        64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fd00:ec2::254
        fe80::1 fec0::1 ff02::1";
    for address in special.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn their_neighbours_are_public() {
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255
        128.0.0.0 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255
        192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:11.0.0.0 2001:200::1
        2003::1 2606:4700::1";
    for address in public.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn a_closed_literal_is_refused_however_it_is_spelled() {
    let egress = allowing(&[]);
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 １２７.0.0.1 127.0.0.1. 0 [::1]
        [::ffff:7f00:1] localhost LOCALHOST. app.localhost";
    for host in hosts.split_whitespace() {
        assert_eq!(egress.check(&format!("https://{host}/hook")), Err(Error::Refused), "{host}");
    }
}

#[test]
fn only_https_without_credentials_passes_by_default() {
    let egress = allowing(&[]);
    assert!(egress.check(" https://agent.example.com:8443/hook?a=1 ").is_ok());
    for (url, error) in [
        ("http://agent.example.com", Error::Refused),
        ("http://11.0.0.1", Error::Refused),
        ("https://me:secret@agent.example.com", Error::CredentialsInUrl),
        ("file:///etc/hosts", Error::InvalidUrl),
        ("agent.example.com/hook", Error::InvalidUrl),
        ("", Error::InvalidUrl),
    ] {
        assert_eq!(egress.check(url), Err(error), "{url}");
    }
}

#[test]
fn an_allowance_opens_only_what_it_names() {
    let egress = allowing(&["127.0.0.1:8000", "[::1]:80", "10.1.0.0/16"]);
    for url in
        ["http://127.0.0.1:8000", "http://localhost:8000", "http://[::1]", "http://10.1.2.3:9"]
    {
        assert!(egress.check(url).is_ok(), "{url}");
    }
    for url in
        ["http://127.0.0.1:8001", "http://127.0.0.2:8000", "https://[::1]", "https://10.2.0.1"]
    {
        assert_eq!(egress.check(url), Err(Error::Refused), "{url}");
    }
}

#[test]
fn a_malformed_allowance_is_an_error() {
    for text in ["", "host", "10.0.0.1", "host:0", ":80", "http://host:80", "10.0.0.0/33", "*.a:80"]
    {
        assert_eq!(text.parse::<Allowance>(), Err(Error::InvalidAllowance), "{text}");
    }
}
