//! What the portal's forms rest on: changes that are made once, and only to the state that was read.

mod repeats;
mod stale;
