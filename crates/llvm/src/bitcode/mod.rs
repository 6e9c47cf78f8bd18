//! LLVM's bitcode: a reader for what LLVM 14 to 22 write, and a writer of LLVM 22's form.
//!
//! Both work on the current `rayon` pool, and give the same result at any thread count.

mod codes;
mod read;
mod write;

pub use read::read;
pub use write::write;

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// Starts the header that Apple's targets put before the bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

/// Whether a file starts as bitcode does.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}
