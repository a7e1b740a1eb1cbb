//! The embedding macros notice a changed file, but not a new one.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=locales");
}
