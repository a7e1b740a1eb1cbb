//! Reads the tables of requests. `fill.txt` begins with their format.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use reqwest::Method;

pub struct Block {
    pub kind: Kind,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// This many times at any size.
    Repeat(usize),
    /// This many times for each 1,000 people.
    Grow(usize),
    /// Pages and single changes.
    Time,
    /// Requests whose work is all of the data.
    TimeWhole,
}

pub struct Step {
    pub role: Role,
    pub who: String,
    pub method: Method,
    pub path: String,
    pub body: String,
    pub checks: Vec<String>,
    note: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Timed,
    Untimed,
    /// Sent again until it passes its checks.
    Awaited,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interface {
    Api,
    Portal,
    Scim,
    AuthZen,
    Mcp,
    OpenAi,
}

impl Interface {
    pub fn name(self) -> &'static str {
        match self {
            Self::Api => "API",
            Self::Portal => "Portal",
            Self::Scim => "SCIM",
            Self::AuthZen => "AuthZEN",
            Self::Mcp => "MCP",
            Self::OpenAi => "OpenAI",
        }
    }
}

pub fn parse(text: &str) -> Result<Vec<Block>> {
    let mut blocks: Vec<Block> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let kind = match line.split(' ').collect_vec()[..] {
            ["repeat", count] => Kind::Repeat(count.parse()?),
            ["grow", count] => Kind::Grow(count.parse()?),
            ["time"] => Kind::Time,
            ["time", "whole"] => Kind::TimeWhole,
            _ => {
                let step = Step::parse(line).with_context(|| format!("reading `{line}`"))?;
                blocks.last_mut().context("a request comes before any block")?.steps.push(step);
                continue;
            }
        };
        blocks.push(Block { kind, steps: Vec::new() });
    }
    Ok(blocks)
}

impl Step {
    fn parse(line: &str) -> Result<Self> {
        let (role, line) = match line.split_once(' ') {
            Some(("+", rest)) => (Role::Untimed, rest),
            Some(("?", rest)) => (Role::Awaited, rest),
            _ => (Role::Timed, line),
        };
        let (line, note) = line.split_once(" // ").unwrap_or((line, ""));
        let (line, checks) = line.split_once(" => ").unwrap_or((line, ""));
        let mut parts = line.splitn(4, ' ');
        let Some((who, method, path)) = parts.next_tuple() else { bail!("it lacks a path") };
        Ok(Self {
            role,
            who: who.into(),
            method: method.parse()?,
            path: path.into(),
            body: parts.next().unwrap_or_default().replace('¶', "\n"),
            checks: checks.split_whitespace().map(String::from).collect(),
            note: note.into(),
        })
    }

    pub fn name(&self) -> String {
        format!("`{} {}` {}", self.method, self.path, self.note).trim_end().into()
    }

    pub fn interface(&self) -> Interface {
        match self.path.split('/').nth(1).unwrap_or_default() {
            "v1" | "healthz" | "readyz" => Interface::Api,
            "scim" => Interface::Scim,
            "access" => Interface::AuthZen,
            "mcp" => Interface::Mcp,
            "openai" => Interface::OpenAi,
            _ => Interface::Portal,
        }
    }
}
