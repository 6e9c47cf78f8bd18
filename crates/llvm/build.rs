//! Checks the built-in rules and packs them, so that a run starts at once.

use std::path::Path;

use foldwright_rules::{pack, rule_files};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let folder = std::env::var_os("OUT_DIR").expect("cargo names the folder");
    std::fs::write(Path::new(&folder).join("rules"), pack(include!("rules/order.rs")))
}
