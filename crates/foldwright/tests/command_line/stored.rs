//! Files in each format that was ever released. They are never edited, and must still open.

use crate::sandbox::{Sandbox, printed};

#[test]
fn version_1_opens_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("my.rules", include_str!("stored/version-1/my.rules"));
    sandbox.write("my.proofs", include_str!("stored/version-1/my.proofs"));
    let listed = printed(sandbox.run_tool("prove my.rules --record my.proofs --list"));
    assert_eq!(listed, include_str!("stored/version-1/listed.txt"));
    printed(sandbox.run("-S -p instcombine --rules my.rules good.ll"));
}
