//! The `viewshed` binary: commands, the server, and the wiring of everything below them.

mod cli;
mod server;
mod wiring;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
