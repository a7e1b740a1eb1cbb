//! The `viewshed` binary: one folder per door, and no logic of its own.

mod api;
mod authzen;
mod cli;
mod http;
mod mcp;
mod portal;
mod scim;
mod server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
