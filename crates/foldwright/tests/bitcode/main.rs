//! The reader and the writer of bitcode, on our own files, on LLVM's, and on damaged ones.

use std::fs;
use std::path::{Path, PathBuf};

use foldwright::{Error, Module, Options};

fn tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

fn from_llvm(name: &str) -> Vec<u8> {
    fs::read(tests().join("bitcode/from_llvm").join(name)).unwrap()
}

/// A module for each case about the text form, which between them use all of it.
fn cases() -> Vec<Module> {
    let mut paths: Vec<_> =
        fs::read_dir(tests().join("cases/text")).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| Module::read(fs::read(path).unwrap()).unwrap()).collect()
}

fn text_of(bytes: impl AsRef<[u8]>) -> Result<String, Error> {
    Module::read(bytes)?.to_text()
}

/// The text, without the data layout, which only bitcode upgrades.
fn settled(text: &str) -> Vec<String> {
    text_of(text)
        .unwrap()
        .lines()
        .filter(|it| !it.starts_with("target datalayout"))
        .map(Into::into)
        .collect()
}

#[track_caller]
fn assert_survives(module: &Module) {
    let again = text_of(module.to_bitcode().unwrap()).unwrap();
    let (expected, found) = (settled(&module.to_text().unwrap()), settled(&again));
    assert_eq!(expected.iter().zip(&found).find(|(one, other)| one != other), None);
    assert_eq!(expected.len(), found.len());
}

#[test]
fn what_is_written_reads_back_the_same() {
    cases().iter().for_each(assert_survives);
}

#[test]
fn what_passes_make_reads_back_the_same() {
    let mut module = Module::read(from_llvm("llvm-22.bc")).unwrap();
    module.simplify(&Options::default()).unwrap();
    assert_survives(&module);
}

#[test]
fn reads_what_llvm_14_and_22_write() {
    for name in ["llvm-14.bc", "llvm-22.bc"] {
        let module = Module::read(from_llvm(name)).unwrap();
        assert_eq!(module.warnings(), [""; 0]);
        let text = module.to_text().unwrap();
        for wanted in [
            "-i128:128-",
            "@weak = extern_weak global i32, align 4",
            "[ptr blockaddress(@name, %",
            "icmp eq ptr @weak, null",
            "0xK3FFFC000000000000000",
            "atomicrmw add ptr getelementptr inbounds",
            "acquire, align 4",
            "#dbg_value(i32 %0, ",
            "!DIEnumerator(name: \"RED\", value: -1)",
            "size: 4, offset: 256, flags: DIFlagBitField",
            "memory(none)",
        ] {
            assert!(text.contains(wanted), "{name} lacks {wanted}:\n{text}");
        }
        assert_survives(&module);
    }
}

#[test]
fn a_summary_is_dropped_by_name() {
    let module = Module::read(from_llvm("thin.bc")).unwrap();
    assert_eq!(module.warnings(), ["<input>: warning: dropping the ThinLTO summary\n"]);
}

#[test]
fn apples_targets_get_the_wrapper() {
    let module = Module::read("target triple = \"arm64-apple-macosx\" @g = global i8 1").unwrap();
    let bitcode = module.to_bitcode().unwrap();
    assert_eq!((&bitcode[..4], bitcode.len() % 16), (&b"\xDE\xC0\x17\x0B"[..], 0));
    assert_survives(&module);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let function = |n| {
        format!(
            "define i32 @f{n}(i{0} %x) {{ %y = call i32 @f{1}(i{0} {n}), !mine !{{i32 {n}}} ret i32 %y }}\n",
            20 + n % 7,
            (n + 7) % 2800
        )
    };
    let text: String = (0..2800).map(function).collect();
    let [one, four] = [1, 4].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| Module::read(Module::read(&text)?.to_bitcode()?)?.to_bitcode()).unwrap()
    });
    assert!(one == four);
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let nested = |open: &str, core: &str, close: &str| {
        [&open.repeat(20_000), core, &close.repeat(20_000)].concat()
    };
    assert_survives(
        &Module::read(format!(
            "@g = external global {}\n@h = global {}\n!n = !{{!0}}\n!0 = {}",
            nested("[1 x { ", "i8", " }]"),
            nested("ptr getelementptr (i8, ", "ptr @g", ", i64 1)"),
            nested("!{", "!\"end\"", "}"),
        ))
        .unwrap(),
    );
}

#[test]
fn a_file_that_is_cut_off_is_refused_with_an_offset() {
    let whole = cases()[0].to_bitcode().unwrap();
    for length in (4..whole.len() - 4).step_by(7) {
        let error = text_of(&whole[..length]).unwrap_err().to_string();
        assert!(error.starts_with("<input>: error: at offset "), "{error}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_written_again() {
    let mut random = fastrand::Rng::with_seed(1);
    let ours = cases().into_iter().map(|it| it.to_bitcode().unwrap());
    for whole in ours.chain(["llvm-14.bc", "llvm-22.bc"].map(from_llvm)) {
        for _ in 0..150 {
            let mut bytes = whole.clone();
            bytes[random.usize(4..whole.len())] ^= 1 << random.u8(..8);
            match Module::read(bytes) {
                Ok(module) => drop((
                    module.to_text().unwrap(),
                    text_of(module.to_bitcode().unwrap()).unwrap(),
                )),
                Err(error) => assert!(error.to_string().contains("error: at offset "), "{error}"),
            }
        }
    }
}
