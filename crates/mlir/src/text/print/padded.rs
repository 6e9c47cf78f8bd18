//! Text from which short stretches are copied with no call of `memcpy`.

/// A copy of this many bytes is two moves.
const PADDING: usize = 32;

/// Appends the first `length` bytes of `source`, which is quickest if that goes on after them.
#[inline(always)]
pub(super) fn write_prefix(source: &[u8], length: usize, out: &mut Vec<u8>) {
    match source.first_chunk::<PADDING>() {
        Some(padded) if length <= PADDING => {
            let end = out.len() + length;
            out.extend_from_slice(padded);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&source[..length]),
    }
}

/// Ends a text with spare bytes, so that each stretch of it can be given to [`write_prefix`].
pub(super) fn padded(mut text: Vec<u8>) -> Box<[u8]> {
    text.extend([0; PADDING]);
    text.into()
}
