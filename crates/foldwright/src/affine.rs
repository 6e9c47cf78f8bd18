//! Affine maps on their own.

use foldwright_ir::Diagnostic;
use foldwright_mlir::affine::{AffineReader, AffineTable};

use crate::Error;
use crate::source::Source;

/// Simplifies an affine map, given as MLIR writes it between `affine_map<` and `>`.
///
/// ```
/// let map = foldwright::simplify_affine_map("(i)[n] -> ((i * 4 + 2) floordiv 4 + n - i)")?;
/// assert_eq!(map, "(d0)[s0] -> (s0)");
/// # Ok::<(), foldwright::Error>(())
/// ```
pub fn simplify_affine_map(map: &str) -> Result<String, Error> {
    let (source, table) = (Source::new("<map>", map.trim_end().as_bytes()), AffineTable::default());
    let (read, end) =
        AffineReader::new(&table, &source.bytes, 0).map().map_err(|it| source.refuse(&it))?;
    if end < source.bytes.len() {
        return Err(source.refuse(&Diagnostic::error(end, "expected the end of the map")));
    }
    let mut text = Vec::new();
    table.write_map(&mut text, table.simplify_map(read));
    Ok(String::from_utf8_lossy(&text).into_owned())
}
