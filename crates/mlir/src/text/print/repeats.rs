//! Printing an operation that has the [`Signature`] of an earlier one, from that one's text.
//!
//! A printer takes its operations in the order of the output, so whatever earns an alias in such a
//! text has been visited already.

use foldwright_ir::Value;

use super::padded::Padded;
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
    text: Padded,
    /// Each with its offset in `text`.
    gaps: Box<[(usize, Gap)]>,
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
            || op.kind() == Scf::For
            || op.kind() == Affine::For;
        let signature = (has_plain_head && self.lines.is_none()).then(|| Signature::of(op));
        let Some(Some(signature)) = signature else { return print(self) };
        let Some(form) = self.forms.get(&signature) else {
            let (start, first_hole) = (self.chunk.text.len(), self.chunk.holes.len());
            self.written_names.replace(Some(Vec::new()));
            let ending = print(self);
            if let Some(form) = self.form_since(op, start, first_hole, ending) {
                self.forms.insert(signature, form);
            }
            return ending;
        };
        let (chunk, operands, mut copied) = (&mut self.chunk, op.operands(), 0);
        for &(offset, ref gap) in &form.gaps {
            form.text.write(copied..offset, &mut chunk.text);
            copied = offset;
            match *gap {
                Gap::Operand(index) => self.names.write(operands[index], &mut chunk.text),
                Gap::Argument(index) => {
                    self.names.write(op.region_arguments(0)[index], &mut chunk.text)
                }
                Gap::Hole(hole) => chunk.holes.push(Hole { offset: chunk.text.len(), ..hole }),
            }
        }
        form.text.write(copied..form.text.len(), &mut chunk.text);
        form.ending
    }

    /// The form of what has just been printed, unless it is unclear which operand a name is.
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
        let gap_of = |value: Value| {
            let mut places = (0..).zip(op.operands()).filter(|it| *it.1 == value).map(|it| it.0);
            match (places.next(), places.next()) {
                (Some(index), None) => Some(Gap::Operand(index)),
                (None, _) if op.body.regions_of(op.op).len() > 0 => {
                    op.region_arguments(0).iter().position(|&it| it == value).map(Gap::Argument)
                }
                _ => None,
            }
        };
        let holes = self.chunk.holes[first_hole..]
            .iter()
            .map(|&it| Some((it.offset..it.offset, Gap::Hole(it))));
        let names = names.into_iter().map(|(place, value)| Some((place, gap_of(value)?)));
        let mut places: Vec<_> = holes.chain(names).collect::<Option<_>>()?;
        places.sort_by_key(|(place, _)| place.start);
        let (mut text, mut gaps, mut copied) = (Padded::default(), Vec::new(), start);
        for (place, gap) in places {
            text.push(&printed[copied..place.start]);
            gaps.push((text.len(), gap));
            copied = place.end;
        }
        text.push(&printed[copied..]);
        Some(Form { text, gaps: gaps.into(), ending })
    }
}
