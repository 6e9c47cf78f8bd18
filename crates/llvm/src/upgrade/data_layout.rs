//! Adds to an old data layout what its target has come to state since. LLVM does this for bitcode
//! and not for text, and so do we.

use crate::target::{Architecture, Triple};

const MIXED_POINTERS: [&str; 3] = ["p270:32:32", "p271:32:32", "p272:64:64"];
const WIDE_INTEGERS: &str = "i128:128";

struct Layout<'a>(Vec<&'a str>);

impl<'a> Layout<'a> {
    fn find(&self, start: &str) -> Option<usize> {
        self.0.iter().position(|part| part.starts_with(start))
    }

    fn append_unless(&mut self, start: &str, part: &'a str) {
        self.0.extend(self.find(start).is_none().then_some(part));
    }

    fn insert_unless_present(&mut self, place: Option<usize>, part: &'a str) {
        if let Some(place) = place.filter(|_| self.find(part).is_none()) {
            self.0.insert(place, part);
        }
    }

    /// Only a part that has others after it is of the form that LLVM once wrote.
    fn replace_inner(&mut self, old: &str, new: &'a str) {
        self.0.iter_mut().rev().skip(1).filter(|part| **part == old).for_each(|part| *part = new);
    }

    fn add_mixed_pointers(&mut self) {
        let place = match self.0[..] {
            ["e" | "E", mangling, "p:32:32", _, ..] if mangling.starts_with("m:") => 3,
            ["e" | "E", mangling, _, ..] if mangling.starts_with("m:") => 2,
            _ => return,
        };
        if !self.0.windows(3).any(|parts| parts == MIXED_POINTERS) {
            self.0.splice(place..place, MIXED_POINTERS);
        }
    }

    fn upgrade_x86(&mut self, triple: Triple<'_>, text: &str) {
        self.add_mixed_pointers();
        let is_early = |part: &&str| part.starts_with(['m', 'p', 'i']);
        if let ["e", rest @ ..] = &self.0[..] {
            let early = rest.iter().take_while(|part| is_early(part)).count();
            let is_usual = !rest[early..].iter().any(is_early) && !text.contains("elfiamcu");
            self.insert_unless_present(is_usual.then_some(1 + early), WIDE_INTEGERS);
        }
        if triple.is_msvc() && !triple.is_wide() {
            self.replace_inner("f80:32", "f80:128");
        }
    }

    fn upgrade_gpu(&mut self, has_buffers: bool) {
        self.append_unless("G", "G1");
        if has_buffers {
            if let Some(last @ &mut ("ni:7" | "ni:7:8")) = self.0.last_mut() {
                *last = "ni:7:8:9";
            }
            self.append_unless("ni", "ni:7:8:9");
            self.append_unless("p7", "p7:160:256:256:32");
            self.append_unless("p8", "p8:128:128:128:48");
            self.replace_inner("p8:128:128", "p8:128:128:128:48");
            self.append_unless("p9", "p9:192:256:256:32");
        }
        self.insert_unless_present(Some(0), "m:e");
    }
}

/// The layout that `layout` stands for today.
pub(crate) fn upgraded_layout(layout: &str, triple_text: &str) -> String {
    use Architecture::{
        AArch64, AmdGcn, LoongArch, Mips, PowerPc, R600, RiscV, Sparc, Spir, SpirV, SystemZ, Wasm,
        X86,
    };
    let triple = Triple::parse(triple_text.as_bytes());
    let Some(architecture) = triple.architecture().filter(|_| !layout.is_empty()) else {
        return layout.into();
    };
    let mut parts = Layout(layout.split('-').collect());
    let has_wide_integers = match architecture {
        Sparc | Wasm => true,
        Mips => triple.is_wide() && parts.find("m:m").is_none(),
        PowerPc => triple.is_wide(),
        _ => false,
    };
    if has_wide_integers {
        parts.insert_unless_present(parts.find("i64:64").map(|place| place + 1), WIDE_INTEGERS);
    }
    match architecture {
        X86 => parts.upgrade_x86(triple, triple_text),
        AArch64 => {
            parts.append_unless("Fn32", "Fn32");
            parts.add_mixed_pointers();
        }
        AmdGcn | R600 => parts.upgrade_gpu(architecture == AmdGcn),
        Spir => parts.append_unless("G", "G1"),
        SpirV
            if triple.processor().starts_with("spirv32")
                || triple.processor().starts_with("spirv64") =>
        {
            parts.append_unless("G", "G1")
        }
        LoongArch | RiscV if triple.is_wide() => parts.replace_inner("n64", "n32:64"),
        SystemZ => parts.insert_unless_present(Some(1), "S64"),
        PowerPc if triple_text.contains("-aix") => {
            parts.insert_unless_present(parts.find("S128").or(Some(parts.0.len())), "f64:32:64");
        }
        _ => {}
    }
    parts.0.join("-")
}
