//! Viewshed's one outbound HTTP client, with its address guard and webhook signing.
//!
//! People who are not operators choose the addresses of relays, apps and sources. So a request
//! goes only to a public address over HTTPS, unless an [`Allowance`] opens more. It follows no
//! redirect, uses a [`Proxy`] only if given one, and is bounded in time and size.

mod address;
mod client;
mod error;
mod exchange;
mod policy;
mod proxy;
pub mod webhook;

pub use address::is_public;
pub use client::Egress;
pub use error::Error;
pub use exchange::{Request, Response, secret_header};
pub use policy::Allowance;
pub use proxy::{Hosts, Proxy};
