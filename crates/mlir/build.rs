//! Checks the built-in rules and packs them, so that a run starts at once.

use std::path::Path;

use foldwright_rules::{pack, rule_files};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let folder = std::env::var_os("OUT_DIR").expect("cargo names the folder");
    let sets: [&[_]; _] = include!("rules/order.rs");
    sets.iter().enumerate().try_for_each(|(index, files)| {
        std::fs::write(Path::new(&folder).join(format!("rules-{index}")), pack(files))
    })
}
