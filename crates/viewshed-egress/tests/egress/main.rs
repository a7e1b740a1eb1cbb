#![cfg(test)]

mod addresses;
mod proxies;
mod requests;
mod signatures;
mod tls;

use viewshed_egress::Egress;

fn allowing(allowed: &[&str]) -> Egress {
    Egress::new(allowed.iter().map(|text| text.parse().unwrap()).collect(), None).unwrap()
}
