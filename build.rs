//! Rebuilds the program when a bundled file is added or changed.

fn main() {
    println!("cargo::rerun-if-changed=tournaments");
    println!("cargo::rerun-if-changed=configs");
}
