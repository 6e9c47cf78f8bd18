//! What each reader must do with any input: refuse it, or read something that it can read again.

use std::sync::Once;

use foldwright::{Language, Module, Options, Rules};

const LLVM: &str = "define i8 @f(i8 %x) { %y = add i8 %x, %x  %z = mul i8 %y, 3  ret i8 %z }";
const MLIR: &str = "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";

/// Coverage is steadier, and a run much quicker, with no other thread.
fn read(language: Language, input: &[u8]) -> Option<Module> {
    static POOL: Once = Once::new();
    POOL.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
    Module::read_as(language, input).ok()
}

fn reprinted(language: Language, input: &[u8]) -> String {
    Module::read_as(language, input).and_then(|it| it.to_text()).unwrap_or_else(|it| panic!("{it}"))
}

/// One trip may still rename, or upgrade what an upgrade made; a second changes nothing.
fn check_text(module: &Module) {
    let second = reprinted(module.language(), module.to_text().unwrap().as_bytes());
    assert_eq!(second, reprinted(module.language(), second.as_bytes()));
}

pub fn llvm(input: &[u8]) {
    read(Language::Llvm, input).iter().for_each(check_text);
}

pub fn bitcode(input: &[u8]) {
    let Some(module) = read(Language::Llvm, input).filter(|_| !input.is_ascii()) else { return };
    module.to_text().unwrap();
    reprinted(Language::Llvm, &module.to_bitcode().unwrap());
}

pub fn mlir(input: &[u8]) {
    read(Language::Mlir, input).iter().for_each(check_text);
}

pub fn rules(input: &[u8]) {
    let _ = str::from_utf8(input).map(Rules::parse);
}

pub fn pipelines(input: &[u8]) {
    let Ok(pipeline) = str::from_utf8(input) else { return };
    for (language, source) in [(Language::Llvm, LLVM), (Language::Mlir, MLIR)] {
        let outcome = read(language, source.as_bytes()).unwrap().run(pipeline, &Options::default());
        assert!(!outcome.is_err_and(|it| it.is_internal()));
    }
}
