//! The routes that the tables leave out.

use std::fs;

use anyhow::{Context, Result};
use itertools::{EitherOrBoth, Itertools};
use reqwest::Method;
use serde_json::Value;
use walkdir::WalkDir;

use super::table::Step;
use crate::served::node::{Server, succeed};

/// The portal publishes no list of its pages.
const PORTAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../viewshed-portal/src");

pub async fn untimed(server: &Server, timed: &[&Step]) -> Result<Vec<String>> {
    let document = succeed(server.anonymous(Method::GET, "/openapi.json")).await?;
    let document: Value = serde_json::from_slice(&document)?;
    let mut untimed = Vec::new();
    for (route, methods) in document["paths"].as_object().context("OpenAPI has no paths")? {
        for method in methods.as_object().into_iter().flat_map(|it| it.keys()) {
            let method = method.to_uppercase();
            if !timed.iter().any(|step| step.method == *method && fits(&step.path, route)) {
                untimed.push(format!("`{method} {route}`"));
            }
        }
    }
    for file in WalkDir::new(PORTAL).sort_by_file_name() {
        let file = file?;
        if file.file_type().is_file() {
            let source = fs::read_to_string(file.path())?;
            let calls = source.split(".route(").skip(1);
            let routes =
                calls.filter_map(|it| it.trim_start().strip_prefix('"')?.split('"').next());
            let routes = routes.filter(|route| !timed.iter().any(|step| fits(&step.path, route)));
            untimed.extend(routes.map(|route| format!("`{route}`")));
        }
    }
    Ok(untimed)
}

fn fits(path: &str, route: &str) -> bool {
    let parts = path.split('?').take(1).flat_map(|path| path.split('/'));
    parts.zip_longest(route.split('/')).all(|pair| match pair {
        EitherOrBoth::Both(part, pattern) => part == pattern || pattern.starts_with('{'),
        _ => false,
    })
}
