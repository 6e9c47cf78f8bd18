//! Instructions other than calls.
//!
//! The verifier checks that operand types fit; this only works out the type of each result.

use foldwright_ir::{Access, Alignment, Detail, NewOp, Opcode, Ordering, Symbol, Type, TypeKind};

use super::body::BodyReader;
use super::stream::{Record, alignment_of};
use super::types::LAST_ADDRESS_SPACE;
use super::{Result, fail, lookup};
use crate::bitcode::codes::{self, alloca, function, unfolded};
use crate::module::type_rules::has_constants;

const MALFORMED: &str = "an instruction is malformed";

impl BodyReader<'_, '_> {
    /// Reads a value with its type as the next operand, and gives that type.
    #[inline(always)]
    pub fn gather(&mut self, record: &mut Record<'_>) -> Result<Type> {
        let value = self.typed_value(record)?;
        self.scratch.operands.push(value);
        Ok(self.body.ty(value))
    }

    /// Reads a value of type `ty` as the next operand.
    #[inline(always)]
    pub fn gather_of(&mut self, record: &mut Record<'_>, ty: Type) -> Result<()> {
        self.value(record, ty).map(|value| self.scratch.operands.push(value))
    }

    #[inline(always)]
    pub fn gather_block(&mut self, record: &mut Record<'_>) -> Result<()> {
        self.block(record.number()?).map(|block| self.scratch.successors.push(block))
    }

    /// Reads a type that a value can have.
    #[inline(always)]
    fn value_type(&self, record: &mut Record<'_>) -> Result<Type> {
        let ty = self.reader.ty(record.number()?)?;
        if has_constants(&self.reader.module.context, ty) {
            Ok(ty)
        } else {
            fail("a value cannot have this type")
        }
    }

    #[inline(always)]
    fn make_plain(&mut self, opcode: Opcode, flags: u64, detail: Detail, ty: Type) -> Result<()> {
        self.make(
            NewOp::new(opcode, &[]).flags(codes::flags_from_code(opcode, flags)).detail(detail),
            ty,
        )
    }

    #[inline(always)]
    pub fn instruction(&mut self, record: &mut Record<'_>) -> Result<()> {
        match record.code {
            function::LOAD | function::STORE | function::ATOMIC_LOAD | function::ATOMIC_STORE => {
                self.load_or_store(record)
            }
            function::CALL | function::INVOKE | function::CALL_BR => self.call(record),
            function::GEP => self.address(record),
            function::PHI => self.phi(record),
            function::ALLOCA => self.alloca(record),
            function::FENCE | function::CMPXCHG | function::ATOMIC_RMW => self.atomic(record),
            function::EXTRACT_VALUE | function::INSERT_VALUE => self.aggregate_access(record),
            function::BINARY..=function::SHUFFLE
            | function::COMPARISON
            | function::SELECT
            | function::NEGATION
            | function::FREEZE => self.computation(record),
            _ => self.control(record),
        }
    }

    fn computation(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (module, first) = (&self.reader.module, self.gather(record)?);
        let context = &*module.context;
        if let function::BINARY | function::COMPARISON | function::SELECT | function::SHUFFLE =
            record.code
        {
            self.gather_of(record, first)?;
        }
        let (opcode, ty) = match record.code {
            function::BINARY => (
                codes::binary_opcode(record.number()?, context.scalar(first).is_float())
                    .ok_or(MALFORMED)?,
                first,
            ),
            function::CAST => {
                let ty = self.value_type(record)?;
                (*lookup(&codes::CASTS, record.number()?, "cast")?, ty)
            }
            function::COMPARISON => {
                let (opcode, predicate) = codes::comparison(record.number()?).ok_or(MALFORMED)?;
                let new =
                    NewOp::new(opcode, &[]).flags(codes::flags_from_code(opcode, record.or_zero()));
                return self.make(new.predicate(predicate), context.with_scalar(first, Type::I1));
            }
            function::SELECT => {
                self.gather(record)?;
                self.scratch.operands.rotate_right(1);
                (Opcode::Select, first)
            }
            function::NEGATION => record.at_most(0).map(|_| (Opcode::FNeg, first))?,
            function::FREEZE => (Opcode::Freeze, first),
            function::EXTRACT_ELEMENT => {
                self.gather(record).map(|_| (Opcode::ExtractElement, context.scalar(first)))?
            }
            function::INSERT_ELEMENT => {
                self.gather_of(record, context.scalar(first))?;
                self.gather(record).map(|_| (Opcode::InsertElement, first))?
            }
            function::SHUFFLE => {
                let mask = self.typed_value(record)?;
                let detail =
                    Detail::Mask(context.index_list(&module.shuffle_mask(first, first, mask)?));
                return self.make_plain(
                    Opcode::ShuffleVector,
                    0,
                    detail,
                    context.with_scalar(self.body.ty(mask), context.scalar(first)),
                );
            }
            code => return fail(format!("unknown kind of instruction {code}")),
        };
        self.make_plain(opcode, record.or_zero(), Detail::None, ty)
    }

    /// The second scope of a file is the whole system, which has the empty name.
    fn sync_scope(&self, record: &mut Record<'_>) -> Result<Option<Symbol>> {
        let &scope = lookup(&self.reader.sync_scopes, record.number()?, "synchronisation scope")?;
        Ok(Some(scope).filter(|&it| !self.reader.module.context.text(it).is_empty()))
    }

    #[inline(always)]
    fn load_or_store(&mut self, record: &mut Record<'_>) -> Result<()> {
        let is_load = matches!(record.code, function::LOAD | function::ATOMIC_LOAD);
        self.gather(record)?;
        let ty = if is_load { self.value_type(record)? } else { self.gather(record)? };
        let mut access = Access::plain(
            record.alignment()?.unwrap_or_else(|| self.reader.module.abi_alignment(ty)),
        );
        access.volatile = record.number()? != 0;
        if let function::ATOMIC_LOAD | function::ATOMIC_STORE = record.code {
            (access.ordering, access.scope) = (record.member()?, self.sync_scope(record)?);
        }
        self.scratch.operands.reverse();
        let (opcode, ty) = if is_load { (Opcode::Load, ty) } else { (Opcode::Store, Type::VOID) };
        self.make_plain(opcode, 0, Detail::Access(access), ty)
    }

    fn atomic(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (mut access, mut opcode, mut ty) =
            (Access::plain(Alignment::ONE), Opcode::Fence, Type::VOID);
        if record.code != function::FENCE {
            self.gather(record)?;
            ty = self.gather(record)?;
            if record.code == function::CMPXCHG {
                opcode = self.gather_of(record, ty).map(|()| Opcode::CmpXchg)?;
            } else {
                (opcode, access.update) = (Opcode::AtomicRmw, Some(record.member()?));
            }
            access.volatile = record.number()? != 0;
        }
        (access.ordering, access.scope) = (record.member()?, self.sync_scope(record)?);
        if opcode == Opcode::CmpXchg {
            (access.failure_ordering, access.weak) =
                (record.member::<Ordering>()?, record.number()? != 0);
            ty = self.reader.module.context.struct_type(&[ty, Type::I1]);
        }
        if opcode != Opcode::Fence {
            access.alignment =
                record.alignment()?.ok_or("an atomic access must state its alignment")?;
        }
        self.make_plain(opcode, 0, Detail::Access(access), ty)
    }

    fn alloca(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (allocated, count_type) =
            (self.reader.ty(record.number()?)?, self.reader.ty(record.number()?)?);
        let (count, bits) = (self.value_at(record.number()?, count_type)?, record.number()?);
        let [inalloca, is_typed, swifterror] =
            [alloca::INALLOCA, alloca::EXPLICIT_TYPE, alloca::SWIFTERROR]
                .map(|bit| bits >> bit & 1 != 0);
        let alignment = alignment_of(bits & 31 | (bits >> alloca::HIGH_ALIGNMENT & 7) << 5)?
            .filter(|_| is_typed)
            .ok_or(MALFORMED)?;
        let space = match record.has_more() {
            true => record.at_most(LAST_ADDRESS_SPACE)? as u32,
            false => self.reader.module.data_layout.alloca_address_space(),
        };
        self.scratch.operands.push(count);
        self.make_plain(
            Opcode::Alloca,
            0,
            Detail::Alloca { allocated, alignment, inalloca, swifterror },
            Type::pointer(space),
        )
    }

    fn address(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (flags, indexed) = (record.number()?, self.reader.ty(record.number()?)?);
        let mut ty = self.gather(record)?;
        while record.has_more() {
            let index_type = self.gather(record)?;
            if !index_type.is_int() && ty.is_pointer() {
                ty = self.reader.module.context.with_scalar(index_type, ty);
            }
        }
        self.make_plain(Opcode::Gep, flags, Detail::Gep(indexed), ty)
    }

    fn phi(&mut self, record: &mut Record<'_>) -> Result<()> {
        let ty = self.value_type(record)?;
        while record.rest().len() >= 2 {
            let value = self.value_at(self.index_at(unfolded(record.number()?) as u64), ty)?;
            self.scratch.operands.push(value);
            self.gather_block(record)?;
        }
        self.make_plain(Opcode::Phi, record.or_zero(), Detail::None, ty)
    }

    fn aggregate_access(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (context, whole) = (&*self.reader.module.context, self.gather(record)?);
        let inserts = record.code == function::INSERT_VALUE;
        if inserts {
            self.gather(record)?;
        }
        let path: Vec<u32> =
            record.rest().iter().map(|&it| it.try_into().unwrap_or(u32::MAX)).collect();
        let step = |ty, &index: &u32| {
            context.element_type(ty, index.into()).filter(|_| context.is_aggregate(ty))
        };
        let part = path
            .iter()
            .try_fold(whole, step)
            .filter(|_| !path.is_empty())
            .ok_or("the type has no such element")?;
        let (opcode, ty) =
            if inserts { (Opcode::InsertValue, whole) } else { (Opcode::ExtractValue, part) };
        self.make_plain(opcode, 0, Detail::Indices(context.index_list(&path)), ty)
    }

    fn control(&mut self, record: &mut Record<'_>) -> Result<()> {
        let opcode = match record.code {
            function::BR if record.rest().len() == 1 => Opcode::Br,
            function::BR => {
                self.gather_block(record)?;
                self.gather_block(record)?;
                self.gather_of(record, Type::I1).map(|()| Opcode::CondBr)?
            }
            function::RET if !record.has_more() => Opcode::Ret,
            function::RET => self.gather(record).map(|_| Opcode::Ret)?,
            function::RESUME => self.gather(record).map(|_| Opcode::Resume)?,
            function::UNREACHABLE => Opcode::Unreachable,
            function::SWITCH | function::INDIRECT_BR | function::VA_ARG => {
                let ty = self.value_type(record)?;
                self.gather_of(record, ty)?;
                match record.code {
                    function::SWITCH => return self.cases(record, ty),
                    function::VA_ARG => {
                        return self.make_plain(
                            Opcode::VaArg,
                            0,
                            Detail::None,
                            self.value_type(record)?,
                        );
                    }
                    _ => Opcode::IndirectBr,
                }
            }
            function::CATCH_RET if record.rest().len() == 2 => {
                self.gather_of(record, Type::TOKEN).map(|()| Opcode::CatchRet)?
            }
            function::CLEANUP_RET if record.rest().len() <= 2 => {
                self.gather_of(record, Type::TOKEN).map(|()| Opcode::CleanupRet)?
            }
            function::LANDING_PAD => return self.landing_pad(record),
            function::CATCH_PAD | function::CLEANUP_PAD | function::CATCH_SWITCH => {
                return self.pad(record);
            }
            code => return fail(format!("an instruction of kind {code} is unknown or malformed")),
        };
        while record.has_more()
            && matches!(
                opcode,
                Opcode::Br | Opcode::IndirectBr | Opcode::CatchRet | Opcode::CleanupRet
            )
        {
            self.gather_block(record)?;
        }
        self.make_plain(opcode, 0, Detail::None, Type::VOID)
    }

    fn cases(&mut self, record: &mut Record<'_>, ty: Type) -> Result<()> {
        self.gather_block(record)?;
        while let Some(index) = record.optional() {
            let case = self.value_at(index, ty)?;
            self.reader.module.context.as_int(case).ok_or("a case must be an integer constant")?;
            self.scratch.operands.push(case);
            self.gather_block(record)?;
        }
        self.make_plain(Opcode::Switch, 0, Detail::None, Type::VOID)
    }

    fn landing_pad(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (ty, cleanup) = (self.value_type(record)?, record.number()? != 0);
        for _ in 0..record.number()? {
            let (is_filter, clause_type) = (record.number()? != 0, self.gather(record)?);
            let is_array =
                matches!(self.reader.module.context.kind(clause_type), TypeKind::Array { .. });
            if is_filter != is_array
                || !self.scratch.operands.last().is_some_and(|it| it.is_constant())
            {
                return fail("a clause of a 'landingpad' is malformed");
            }
        }
        self.make_plain(Opcode::LandingPad, 0, Detail::LandingPad { cleanup }, ty)
    }

    fn pad(&mut self, record: &mut Record<'_>) -> Result<()> {
        self.gather_of(record, Type::TOKEN)?;
        let count = record.number()?;
        if record.code != function::CATCH_SWITCH {
            (0..count).try_for_each(|_| self.gather_any(record))?;
            let opcode = if record.code == function::CATCH_PAD {
                Opcode::CatchPad
            } else {
                Opcode::CleanupPad
            };
            return self.make_plain(opcode, 0, Detail::None, Type::TOKEN);
        }
        (0..count).try_for_each(|_| self.gather_block(record))?;
        let unwinds_to_block = record.has_more();
        if unwinds_to_block {
            self.gather_block(record)?;
        }
        self.make_plain(
            Opcode::CatchSwitch,
            0,
            Detail::CatchSwitch { unwinds_to_block },
            Type::TOKEN,
        )
    }
}
