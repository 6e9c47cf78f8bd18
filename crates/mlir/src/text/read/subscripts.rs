//! Reading `[%i + symbol(%n), 0]`. Machine-made code repeats a few such texts many times.

use foldwright_ir::Diagnostic;

use super::{Operands, Parsed, Parser};
use crate::affine::{AffineMap, AffineReader, OperandNames};
use crate::model::{Attr, AttrData};

/// What a text of subscripts stands for.
pub(super) struct Subscripts {
    map: Attr,
    operands: Operands,
    /// Where the text was, which the operands point into.
    start: usize,
}

impl Parser<'_> {
    /// Reads subscripts in square brackets, and gives their map and its operands.
    pub fn subscripts(&mut self) -> Parsed<(Attr, Operands)> {
        let (start, spelling) = (self.at, self.short_text_through(b']'));
        self.log.merges_names = true;
        if let Some(known) = self.known_subscripts.get(spelling) {
            let mut operands = Operands::from_slice(&known.operands);
            operands.iter_mut().for_each(|operand| operand.shift(known.start, start));
            let map = known.map;
            self.seek(start + spelling.len());
            return Ok((map, operands));
        }
        let (map, operands, end) = self.affine_inline(|reader| reader.subscripts(*b"[]"))?;
        let map = self.context.make_attr(AttrData::AffineMap(map));
        if end == start + spelling.len() {
            self.known_subscripts
                .insert(spelling, Subscripts { map, operands: operands.clone(), start });
        }
        Ok((map, operands))
    }

    /// Reads expressions that name their operands, and gives the offset at which they end too.
    pub fn affine_inline(
        &mut self,
        read: impl FnOnce(AffineReader<'_>) -> Result<(AffineMap, OperandNames, usize), Diagnostic>,
    ) -> Parsed<(AffineMap, Operands, usize)> {
        let (map, names, end) =
            read(AffineReader::new(&self.context.affine, self.source, self.at))?;
        self.log.merges_names = true;
        let offsets = names.dims.into_iter().chain(names.symbols);
        let operands = offsets.map(|offset| self.operand_at(offset)).collect::<Parsed<_>>()?;
        self.seek(end);
        Ok((map, operands, end))
    }
}
