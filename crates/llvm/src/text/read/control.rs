//! Terminators other than calls, and the pads of exception handling.

use foldwright_ir::{Detail, Flags, Opcode, Type, TypeKind};

use super::body::BodyReader;
use super::cursor::{Result, fail};
use super::instructions::Made;

impl BodyReader<'_, '_> {
    /// Reads a terminator or a pad, after its keyword.
    pub fn control(&mut self, mut opcode: Opcode) -> Made {
        let (mut detail, mut ty) = (Detail::None, Type::VOID);
        match opcode {
            Opcode::Br if self.parser.text.is_at("label") => self.gather_label()?,
            Opcode::Br => {
                opcode = Opcode::CondBr;
                self.gather_value()?;
                self.gather_next_label()?;
                self.gather_next_label()?;
            }
            Opcode::Ret => match self.parser.result_type()? {
                Type::VOID => {}
                returned => self.gather_value_of(returned)?,
            },
            Opcode::Resume => self.gather_value()?,
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBr => {
                self.gather_value()?;
                self.parser.text.expect(b',')?;
                self.gather_labels()?;
            }
            Opcode::LandingPad => {
                ty = self.parser.ty()?;
                detail = Detail::LandingPad { cleanup: self.parser.text.eat_word("cleanup") };
                self.clauses()?;
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                ty = Type::TOKEN;
                self.gather_pad("within")?;
                self.parser.text.expect(b'[')?;
                self.list(b']', |reader| {
                    let ty = reader.parser.ty()?;
                    reader.gather_argument(ty)
                })?;
            }
            Opcode::CatchSwitch => {
                ty = Type::TOKEN;
                self.gather_pad("within")?;
                self.gather_labels()?;
                detail = Detail::CatchSwitch { unwinds_to_block: self.unwind_target()? };
            }
            Opcode::CatchRet => {
                self.gather_pad("from")?;
                self.parser.text.expect_word("to")?;
                self.gather_label()?;
            }
            Opcode::CleanupRet => {
                self.gather_pad("from")?;
                self.unwind_target()?;
            }
            _ => {}
        }
        self.make_gathered(opcode, Flags::empty(), detail, ty)
    }

    fn gather_value(&mut self) -> Result<()> {
        let ty = self.parser.ty()?;
        self.gather_value_of(ty)
    }

    /// Reads a value of type `ty` as the next operand.
    #[inline]
    pub fn gather_value_of(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.locals.operands.push(value);
        Ok(())
    }

    /// Reads `label %block` as the next successor.
    #[inline]
    pub fn gather_label(&mut self) -> Result<()> {
        let block = self.label()?;
        self.locals.blocks.push(block);
        Ok(())
    }

    fn gather_next_label(&mut self) -> Result<()> {
        self.parser.text.expect(b',')?;
        self.gather_label()
    }

    /// Reads `[label %a, label %b]` as the next successors.
    pub fn gather_labels(&mut self) -> Result<()> {
        self.parser.text.expect(b'[')?;
        self.list(b']', Self::gather_label)
    }

    fn gather_pad(&mut self, keyword: &str) -> Result<()> {
        self.parser.text.expect_word(keyword)?;
        self.gather_value_of(Type::TOKEN)
    }

    /// Reads `unwind to caller` or `unwind label %block`, and returns whether it is the latter.
    fn unwind_target(&mut self) -> Result<bool> {
        self.parser.text.expect_word("unwind")?;
        if self.parser.text.eat_word("to") {
            return self.parser.text.expect_word("caller").map(|()| false);
        }
        self.gather_label().map(|()| true)
    }

    fn switch(&mut self) -> Result<()> {
        self.gather_value()?;
        self.gather_next_label()?;
        self.parser.text.expect(b'[')?;
        while !self.parser.text.eat(b']') {
            let (start, (case, _)) = (self.parser.text.at, self.typed_value()?);
            if self.parser.context.as_int(case).is_none() {
                return fail(start, "a case must be an integer constant");
            }
            self.locals.operands.push(case);
            self.gather_next_label()?;
        }
        Ok(())
    }

    fn clauses(&mut self) -> Result<()> {
        loop {
            let is_filter = self.parser.text.eat_word("filter");
            if !is_filter && !self.parser.text.eat_word("catch") {
                return Ok(());
            }
            let (start, ty) = (self.parser.text.at, self.parser.ty()?);
            if is_filter != matches!(self.parser.context.kind(ty), TypeKind::Array { .. }) {
                return fail(start, "a 'filter' has an array type, and a 'catch' has not");
            }
            self.locals.operands.push(self.parser.constant(ty)?);
        }
    }
}
