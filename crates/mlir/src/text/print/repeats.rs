//! Printing an operation that has the [`Signature`] of an earlier one, from that one's text.
//!
//! A printer takes its operations in the order of the output, so whatever earns an alias in such a
//! text has been visited already.

use foldwright_ir::Value;

use super::padded::{padded, write_prefix};
use super::{Hole, Print, Printer};
use crate::dialects::{Affine, Scf};
use crate::model::{OpRef, Signature};

/// Longer texts are not worth their memory.
const REMEMBERED_BYTES: usize = 512;

/// What stands between two stretches of text.
#[derive(Clone, Copy)]
enum Gap {
    Operand(usize),
    /// An argument of the operation's region.
    Argument(usize),
    Hole(Hole),
}

/// The text of an operation, from after its name to its end or its first region.
pub(super) struct Form {
    /// It is padded after its first `length` bytes.
    text: Box<[u8]>,
    length: usize,
    /// Each with its offset in `text`.
    gaps: Box<[(usize, Gap)]>,
    /// The pairs of operands that were one value, so that it is unclear which of them a name is.
    twins: Box<[(usize, usize)]>,
    ending: Print,
}

impl Printer<'_> {
    /// Prints what `print` would, which must rest on nothing but the signature and the names.
    #[inline]
    pub(super) fn repeatable(
        &mut self,
        op: OpRef<'_>,
        print: impl FnOnce(&mut Self) -> Print,
    ) -> Print {
        let has_plain_head = op.body.regions_of(op.op).len() == 0 && op.successors().is_empty()
            || op.is(Scf::For)
            || op.is(Affine::For);
        let signature = (has_plain_head && self.lines.is_none()).then(|| Signature::of(op));
        let Some(Some(signature)) = signature else { return print(self) };
        let operands = op.operands();
        let fits =
            |form: &&Form| form.twins.iter().all(|&(one, other)| operands[one] == operands[other]);
        let Some(form) = self.forms.get(&signature).filter(fits) else {
            let (start, first_hole) = (self.chunk.text.len(), self.chunk.holes.len());
            self.written_names.replace(Some(Vec::new()));
            let ending = print(self);
            if let Some(form) = self.form_since(op, start, first_hole, ending) {
                self.forms.insert(signature, form);
            }
            return ending;
        };
        let (chunk, mut copied) = (&mut self.chunk, 0);
        for &(offset, ref gap) in &form.gaps {
            write_prefix(&form.text[copied..], offset - copied, &mut chunk.text);
            copied = offset;
            match *gap {
                Gap::Operand(index) => self.names.write(operands[index], &mut chunk.text),
                Gap::Argument(index) => {
                    self.names.write(op.region_arguments(0)[index], &mut chunk.text)
                }
                Gap::Hole(hole) => chunk.holes.push(Hole { offset: chunk.text.len(), ..hole }),
            }
        }
        write_prefix(&form.text[copied..], form.length - copied, &mut chunk.text);
        form.ending
    }

    /// The form of what has just been printed, unless that is long.
    fn form_since(
        &mut self,
        op: OpRef<'_>,
        start: usize,
        first_hole: usize,
        ending: Print,
    ) -> Option<Form> {
        let (names, printed) = (self.written_names.take()?, &self.chunk.text);
        if printed.len() - start > REMEMBERED_BYTES {
            return None;
        }
        let first_place = |value: Value| op.operands().iter().position(|&it| it == value);
        let gap_of = |value: Value| {
            let region = op.body.regions_of(op.op).next().map(|_| op.region_arguments(0));
            let as_argument = || region?.iter().position(|&it| it == value).map(Gap::Argument);
            first_place(value).map(Gap::Operand).or_else(as_argument)
        };
        let twin = |(index, &value)| Some((first_place(value)?, index)).filter(|it| it.0 != index);
        let twins = op.operands().iter().enumerate().filter_map(twin).collect();
        let holes = self.chunk.holes[first_hole..]
            .iter()
            .map(|&it| Some((it.offset..it.offset, Gap::Hole(it))));
        let names = names.into_iter().map(|(place, value)| Some((place, gap_of(value)?)));
        let mut places: Vec<_> = holes.chain(names).collect::<Option<_>>()?;
        places.sort_by_key(|(place, _)| place.start);
        let (mut text, mut gaps, mut copied) = (Vec::new(), Vec::new(), start);
        for (place, gap) in places {
            text.extend_from_slice(&printed[copied..place.start]);
            gaps.push((text.len(), gap));
            copied = place.end;
        }
        text.extend_from_slice(&printed[copied..]);
        Some(Form { length: text.len(), text: padded(text), gaps: gaps.into(), twins, ending })
    }
}
