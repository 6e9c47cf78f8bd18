//! Instructions that compute a value or touch memory.
//!
//! The verifier checks that operand types fit; this only works out the type of each result.

use foldwright_ir::{
    Access, Alignment, Detail, Flags, NewOp, Op, Opcode, Ordering, Predicate, TailCall, Type, Value,
};
use foldwright_num::{FloatPredicate, Int, IntPredicate};
use smallvec::SmallVec;

use super::body::BodyReader;
use super::cursor::{Result, fail};
use super::parser::Parser;
use crate::text::keywords::{Keyword, implied_flags};

/// An instruction that was just made, and the type of its result.
pub(super) type Made = Result<(Op, Type)>;

macro_rules! instruction_keywords {
    ($($word:literal $opcode:ident)*) => {
        /// The instruction with this keyword.
        #[inline]
        pub(super) fn opcode_named(word: &[u8]) -> Option<Opcode> {
            match word {
                $($word => Some(Opcode::$opcode),)*
                _ => None,
            }
        }
    };
}

instruction_keywords! {
    b"load" Load b"store" Store b"br" Br b"call" Call b"getelementptr" Gep b"alloca" Alloca
    b"icmp" ICmp b"fcmp" FCmp b"phi" Phi b"select" Select b"freeze" Freeze b"ret" Ret
    b"add" Add b"sub" Sub b"mul" Mul b"udiv" UDiv b"sdiv" SDiv b"urem" URem b"srem" SRem b"shl" Shl
    b"lshr" LShr b"ashr" AShr b"and" And b"or" Or b"xor" Xor
    b"fneg" FNeg b"fadd" FAdd b"fsub" FSub b"fmul" FMul b"fdiv" FDiv b"frem" FRem
    b"trunc" Trunc b"zext" ZExt b"sext" SExt b"fptrunc" FpTrunc b"fpext" FpExt b"fptoui" FpToUi
    b"fptosi" FpToSi b"uitofp" UiToFp b"sitofp" SiToFp b"ptrtoint" PtrToInt b"ptrtoaddr" PtrToAddr
    b"inttoptr" IntToPtr b"bitcast" Bitcast b"addrspacecast" AddrSpaceCast
    b"extractelement" ExtractElement b"insertelement" InsertElement b"shufflevector" ShuffleVector
    b"extractvalue" ExtractValue b"insertvalue" InsertValue
    b"fence" Fence b"cmpxchg" CmpXchg b"atomicrmw" AtomicRmw b"va_arg" VaArg
    b"switch" Switch b"indirectbr" IndirectBr b"invoke" Invoke b"callbr" CallBr b"resume" Resume
    b"unreachable" Unreachable b"landingpad" LandingPad b"catchpad" CatchPad b"catchret" CatchRet
    b"cleanuppad" CleanupPad b"cleanupret" CleanupRet b"catchswitch" CatchSwitch
}

impl Parser<'_> {
    /// Reads the flags that `opcode` may carry.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let (allowed, mut flags) = (opcode.allowed_flags(), Flags::empty());
        let lookup = |word: &[u8]| Flags::from_keyword(word).filter(|&it| allowed.contains(it));
        // The second byte of a type is most often a digit.
        while self.text.peek_at(1).is_ascii_lowercase()
            && let Some(flag) = self.text.eat_known(lookup)
        {
            flags |= implied_flags(flag);
        }
        flags
    }

    /// Reads `syncscope("name")`, if it is next, and an ordering.
    fn atomicity(&mut self, access: &mut Access) -> Result<()> {
        if self.text.eat_word("syncscope") {
            let scope = self.in_parentheses(Self::symbol)?;
            access.scope = (!self.context.text(scope).is_empty()).then_some(scope);
        }
        access.ordering = self.text.expect_keyword("an atomic ordering")?;
        Ok(())
    }

    /// Reads `, align N`, if it is next.
    #[inline(always)]
    fn trailing_alignment(&mut self) -> Result<Option<Alignment>> {
        if !self.text.eat_comma_before_operand() {
            return Ok(None);
        }
        self.text.expect_word("align")?;
        self.alignment().map(Some)
    }
}

impl BodyReader<'_, '_> {
    /// Reads an instruction, from its keyword to before its attachments.
    #[inline(always)]
    pub fn instruction(&mut self) -> Made {
        let text = &mut self.parser.text;
        if text.eat_word("load") {
            return self.load_or_store(Opcode::Load);
        } else if text.eat_word("store") {
            return self.load_or_store(Opcode::Store);
        } else if text.eat_word("getelementptr") {
            return self.address();
        }
        let Some(opcode) = text.eat_known(opcode_named) else {
            let tail = text.expect_keyword("an instruction")?;
            text.expect_word("call")?;
            return self.call(Opcode::Call, tail);
        };
        match opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(opcode, TailCall::None),
            Opcode::Alloca => self.alloca(),
            Opcode::Phi => self.phi(),
            Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw => self.atomic(opcode),
            Opcode::ExtractValue | Opcode::InsertValue => self.aggregate_access(opcode),
            Opcode::ShuffleVector => self.shuffle(),
            _ if opcode.is_terminator() || opcode.is_pad() => self.control(opcode),
            _ => self.computation(opcode),
        }
    }

    /// Makes an instruction whose result has the type `ty`.
    #[inline(always)]
    pub fn make(&mut self, new: NewOp<'_>, ty: Type) -> Made {
        Ok(Self::create(self.body, new, ty))
    }

    /// Makes an instruction of the operands and blocks that were gathered in `self.locals`.
    #[inline]
    pub fn make_gathered(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        detail: Detail,
        ty: Type,
    ) -> Made {
        let new = NewOp::new(opcode, &self.locals.operands).blocks(&self.locals.blocks);
        let made = Self::create(self.body, new.flags(flags).detail(detail), ty);
        self.locals.operands.clear();
        self.locals.blocks.clear();
        Ok(made)
    }

    /// An instruction that is only flags, a predicate, operands and perhaps a type.
    fn computation(&mut self, opcode: Opcode) -> Made {
        let context = self.parser.context;
        let flags = self.parser.flags(opcode);
        let text = &mut self.parser.text;
        let predicate = match opcode {
            Opcode::ICmp => text.eat_known(IntPredicate::from_name).map(Predicate::Int),
            Opcode::FCmp => text.eat_known(FloatPredicate::from_name).map(Predicate::Float),
            _ => None,
        };
        if opcode.is_comparison() && predicate.is_none() {
            return text.expected("a predicate");
        }
        let (first, mut ty) = self.typed_value()?;
        let (mut operands, count) = ([first; 3], opcode.arity().unwrap_or(1));
        if opcode.is_binary() || opcode.is_comparison() {
            self.parser.text.expect(b',')?;
            operands[1] = self.value(ty)?;
        } else {
            for operand in &mut operands[1..count] {
                *operand = self.next_typed_value()?.0;
            }
        }
        match opcode {
            Opcode::ICmp | Opcode::FCmp => ty = context.with_scalar(ty, Type::I1),
            Opcode::Select => ty = self.body.ty(operands[1]),
            Opcode::ExtractElement => ty = context.scalar(ty),
            Opcode::VaArg => ty = self.parser.text.expect(b',').and_then(|()| self.parser.ty())?,
            _ if opcode.is_cast() => {
                self.parser.text.expect_word("to")?;
                ty = self.parser.ty()?;
            }
            _ => {}
        }
        self.make(NewOp { predicate, ..NewOp::new(opcode, &operands[..count]).flags(flags) }, ty)
    }

    #[inline(always)]
    fn load_or_store(&mut self, opcode: Opcode) -> Made {
        let start = self.parser.text.at;
        let is_atomic = self.parser.text.eat_word("atomic");
        let mut access = Access::plain(Alignment::ONE);
        access.volatile = self.parser.text.eat_word("volatile");
        let ty = self.parser.ty()?;
        let stored = (opcode == Opcode::Store).then(|| self.value(ty)).transpose()?;
        let (address, _) = self.next_typed_value()?;
        if is_atomic {
            self.parser.atomicity(&mut access)?;
        }
        access.alignment = match self.parser.trailing_alignment()? {
            Some(alignment) => alignment,
            None if is_atomic => return fail(start, "an atomic access must state its alignment"),
            None => self.parser.module.abi_alignment(ty),
        };
        let detail = Detail::Access(access);
        match stored {
            Some(value) => {
                self.make(NewOp::new(opcode, &[value, address]).detail(detail), Type::VOID)
            }
            None => self.make(NewOp::new(opcode, &[address]).detail(detail), ty),
        }
    }

    fn atomic(&mut self, opcode: Opcode) -> Made {
        let mut access = Access::plain(Alignment::ONE);
        let text = &mut self.parser.text;
        if opcode == Opcode::Fence {
            self.parser.atomicity(&mut access)?;
            return self.make(NewOp::new(opcode, &[]).detail(Detail::Access(access)), Type::VOID);
        }
        let exchanges = opcode == Opcode::CmpXchg;
        access.weak = exchanges && text.eat_word("weak");
        access.volatile = text.eat_word("volatile");
        access.update =
            (!exchanges).then(|| text.expect_keyword("an atomic operation")).transpose()?;
        let ((address, _), (value, mut ty)) = (self.typed_value()?, self.next_typed_value()?);
        self.locals.operands.extend([address, value]);
        if exchanges {
            let (replacement, _) = self.next_typed_value()?;
            self.locals.operands.push(replacement);
        }
        self.parser.atomicity(&mut access)?;
        if exchanges {
            access.failure_ordering =
                self.parser.text.expect_keyword::<Ordering>("a second ordering")?;
        }
        let natural = Alignment::of(self.parser.module.store_size(ty).unwrap_or(1));
        access.alignment = self.parser.trailing_alignment()?.unwrap_or(natural);
        if exchanges {
            ty = self.parser.context.struct_type(&[ty, Type::I1]);
        }
        self.make_gathered(opcode, Flags::empty(), Detail::Access(access), ty)
    }

    fn alloca(&mut self) -> Made {
        let inalloca = self.parser.text.eat_word("inalloca");
        let swifterror = self.parser.text.eat_word("swifterror");
        let allocated = self.parser.ty()?;
        let (mut count, mut alignment, mut address_space) = (None, None, None);
        while address_space.is_none() && self.parser.text.eat_comma_before_operand() {
            if alignment.is_none() && self.parser.text.eat_word("align") {
                alignment = Some(self.parser.alignment()?);
            } else if count.is_some() || alignment.is_some() || self.parser.text.is_at("addrspace")
            {
                address_space = self.parser.address_space()?;
                if address_space.is_none() {
                    return self.parser.text.expected("'addrspace' or metadata");
                }
            } else {
                count = Some(self.typed_value()?.0);
            }
        }
        let module = self.parser.module;
        let preferred = || module.layout_of(allocated).map(|layout| layout.preferred_alignment);
        let alignment = alignment.or_else(preferred).unwrap_or(Alignment::ONE);
        let one = || module.context.int(Int::one(32));
        let count =
            count.unwrap_or_else(|| self.parser.caches.integers.get_or((Type::I32, 1), one));
        let detail = Detail::Alloca { allocated, alignment, inalloca, swifterror };
        let ty = Type::pointer(address_space.unwrap_or(0));
        self.make(NewOp::new(Opcode::Alloca, &[count]).detail(detail), ty)
    }

    fn address(&mut self) -> Made {
        let context = self.parser.context;
        let flags = self.parser.flags(Opcode::Gep);
        let indexed = self.parser.ty()?;
        let (base, mut ty) = self.next_typed_value()?;
        self.locals.operands.push(base);
        while self.parser.text.eat_comma_before_operand() {
            let (index, index_type) = self.typed_value()?;
            self.locals.operands.push(index);
            if !index_type.is_int() && ty.is_pointer() {
                ty = context.with_scalar(index_type, ty);
            }
        }
        self.make_gathered(Opcode::Gep, flags, Detail::Gep(indexed), ty)
    }

    fn phi(&mut self) -> Made {
        let flags = self.parser.flags(Opcode::Phi);
        let ty = self.parser.ty()?;
        let mut has_pair = self.parser.text.peek() == b'[';
        while has_pair {
            self.parser.text.expect(b'[')?;
            let value = self.value(ty)?;
            self.parser.text.expect(b',')?;
            let block = self.block()?;
            self.parser.text.expect(b']')?;
            self.locals.operands.push(value);
            self.locals.blocks.push(block);
            has_pair = self.parser.text.eat_comma_before_operand();
        }
        self.make_gathered(Opcode::Phi, flags, Detail::None, ty)
    }

    fn aggregate_access(&mut self, opcode: Opcode) -> Made {
        let context = self.parser.context;
        let (aggregate, ty) = self.typed_value()?;
        let mut operands: SmallVec<[Value; 2]> = smallvec::smallvec![aggregate];
        if opcode == Opcode::InsertValue {
            operands.push(self.next_typed_value()?.0);
        }
        let (mut indices, mut inner) = (SmallVec::<[u32; 4]>::new(), ty);
        while self.parser.text.eat_comma_before_operand() {
            let (start, index) = (self.parser.text.at, self.parser.text.unsigned_32()?);
            match context.element_type(inner, index.into()) {
                Some(element) if context.is_aggregate(inner) => inner = element,
                _ => return fail(start, "the type has no such element"),
            }
            indices.push(index);
        }
        if indices.is_empty() {
            return self.parser.text.expected("',' and an index");
        }
        let new =
            NewOp::new(opcode, &operands).detail(Detail::Indices(context.index_list(&indices)));
        self.make(new, if opcode == Opcode::InsertValue { ty } else { inner })
    }

    fn shuffle(&mut self) -> Made {
        let (start, context) = (self.parser.text.at, self.parser.context);
        let ((left, left_type), (right, right_type)) =
            (self.typed_value()?, self.next_typed_value()?);
        let (mask, mask_type) = self.next_typed_value()?;
        let lanes = self
            .parser
            .module
            .shuffle_mask(left_type, right_type, mask)
            .or_else(|cause| fail(start, cause))?;
        let detail = Detail::Mask(context.index_list(&lanes));
        let ty = context.with_scalar(mask_type, context.scalar(left_type));
        self.make(NewOp::new(Opcode::ShuffleVector, &[left, right]).detail(detail), ty)
    }
}
