//! Tells LLVM IR from MLIR by how the text starts.

use foldwright_llvm::bitcode::is_bitcode;

use super::Language;
use crate::source::Source;

const LLVM_STARTS: [&[u8]; 9] = [
    b";",
    b"@",
    b"$",
    b"attributes ",
    b"declare ",
    b"define ",
    b"module asm",
    b"source_filename",
    b"target ",
];

pub(super) fn language_of(source: &Source) -> Language {
    if is_bitcode(&source.bytes) {
        return Language::Llvm;
    }
    let text =
        source.bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&source.bytes).trim_ascii_start();
    let line = text.split(|&it| it == b'\n').next().unwrap_or_default();
    let defined =
        line.iter().position(|&it| it == b'=').map(|at| line[at + 1..].trim_ascii_start());
    let defines =
        |starts: &[&[u8]]| defined.is_some_and(|rest| starts.iter().any(|it| rest.starts_with(it)));
    let is_llvm = match line {
        [] => !source.name.ends_with(".mlir"),
        [b'%', ..] => defines(&[b"type "]),
        // MLIR has `!name = !dialect.type` too.
        [b'!', ..] => defines(&[b"!{", b"!DI", b"distinct "]),
        _ => {
            LLVM_STARTS.iter().any(|start| line.starts_with(start))
                || source.name.ends_with(".ll") && !line.starts_with(b"//") && !line.contains(&b'{')
        }
    };
    if is_llvm { Language::Llvm } else { Language::Mlir }
}
