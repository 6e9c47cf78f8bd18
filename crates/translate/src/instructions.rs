//! The operations that become one instruction other than a call, or a constant.

use foldwright_ir::{
    Access, Alignment, AtomicOp, Detail, Flags, NewOp, Opcode, Ordering, Type, Value,
};
use foldwright_llvm::module::AttachmentKind;
use foldwright_mlir::dialects::llvm::COMPUTED_INDEX;
use foldwright_mlir::dialects::{Llvm, OpKind};
use foldwright_mlir::model::OpRef;
use foldwright_num::Int;
use smallvec::SmallVec;

use crate::Translated;
use crate::attributes::alignment;
use crate::body::BodyTranslator;
use crate::globals::NOT_LOWERED;

/// By the dialect's numbers.
const ORDERINGS: [Ordering; 8] = {
    use Ordering::{
        Acquire, AcquireRelease, Monotonic, NotAtomic, Release, SequentiallyConsistent, Unordered,
    };
    [
        NotAtomic,
        Unordered,
        Monotonic,
        NotAtomic,
        Acquire,
        Release,
        AcquireRelease,
        SequentiallyConsistent,
    ]
};

/// By the dialect's numbers.
const UPDATES: [AtomicOp; 21] = {
    use AtomicOp::*;
    [
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap,
        UDecWrap, USubCond, USubSat, FMaximum, FMinimum,
    ]
};

impl BodyTranslator<'_, '_> {
    /// Translates one operation, and gives its result if it has one.
    pub fn operation(&mut self, op: OpRef<'_>) -> Translated<Option<Value>> {
        let (OpKind::Llvm(kind), translator) = (op.kind(), self.translator) else {
            return Err(NOT_LOWERED.into());
        };
        translator.screen(op)?;
        let (context, ty) =
            (self.scope.context, translator.ty(op.result_types().next().unwrap_or(Type::VOID))?);
        let name = &kind.info().name["llvm.".len()..];
        let (opcode, detail) = match kind {
            Llvm::Constant => {
                return translator.constant(op.property("value").ok_or(NOT_LOWERED)?, ty).map(Some);
            }
            Llvm::Undef => return Ok(Some(context.undef(ty))),
            Llvm::Poison => return Ok(Some(context.poison(ty))),
            Llvm::Zero => return Ok(Some(context.zero(ty))),
            Llvm::AddressOf => return self.address_of(op, "global_name").map(Some),
            Llvm::Br | Llvm::CondBr | Llvm::Switch | Llvm::Return | Llvm::Unreachable => {
                self.terminator(op, kind);
                return Ok(None);
            }
            Llvm::Call => return self.call(op, ty),
            Llvm::Gep => return self.address(op, ty),
            Llvm::Load | Llvm::Store | Llvm::AtomicRmw | Llvm::CmpXchg => {
                return self.access(op, kind, ty);
            }
            Llvm::Alloca => {
                let allocated = self.element_type(op)?;
                let preferred = self
                    .scope
                    .module
                    .layout_of(allocated)
                    .map_or(Alignment::ONE, |it| it.preferred_alignment);
                let (alignment, inalloca) =
                    (alignment(op)?.unwrap_or(preferred), op.property("inalloca").is_some());
                (
                    Opcode::Alloca,
                    Detail::Alloca { allocated, alignment, inalloca, swifterror: false },
                )
            }
            Llvm::ExtractValue | Llvm::InsertValue => {
                let path: SmallVec<[u32; 4]> = op
                    .array_property("position")
                    .iter()
                    .map(|&it| it.try_into().unwrap_or(u32::MAX))
                    .collect();
                (
                    if kind == Llvm::InsertValue {
                        Opcode::InsertValue
                    } else {
                        Opcode::ExtractValue
                    },
                    Detail::Indices(context.index_list(&path)),
                )
            }
            _ => match name.strip_prefix("intr.") {
                Some(name) => return self.intrinsic(op, name, ty),
                None => (Opcode::named(name).ok_or(NOT_LOWERED)?, Detail::None),
            },
        };
        let (operands, packed) = (self.values(op.operands()), op.packed());
        let takes_flags = opcode != Opcode::Select || context.scalar(ty).is_float();
        let flags = if takes_flags { packed.flags } else { Flags::empty() };
        self.emit(
            NewOp {
                predicate: packed.predicate,
                ..NewOp::new(opcode, &operands).flags(flags).detail(detail)
            },
            ty,
        )
    }

    /// The address of the global that a property names.
    pub fn address_of(&self, op: OpRef<'_>, property: &str) -> Translated<Value> {
        let (source, module) = (self.translator.context, self.scope.module);
        let name = op.property(property).and_then(|it| source.as_flat_symbol(it));
        Ok(module.address_of(
            name.and_then(|it| module.globals.named(source.text(it)))
                .ok_or("names no function or variable")?,
        ))
    }

    fn element_type(&self, op: OpRef<'_>) -> Translated<Type> {
        self.translator.ty(op.type_property("elem_type").ok_or(NOT_LOWERED)?)
    }

    fn address(&mut self, op: OpRef<'_>, ty: Type) -> Translated<Option<Value>> {
        let (context, mut computed) = (self.scope.context, self.values(op.operands()).into_iter());
        let indices = [COMPUTED_INDEX].iter().chain(op.array_property("rawConstantIndices"));
        let operands: SmallVec<[Value; 4]> = indices
            .filter_map(|&it| {
                if it == COMPUTED_INDEX {
                    computed.next()
                } else {
                    Some(context.int_of(Type::I32, it))
                }
            })
            .collect();
        let flags = op.packed().flags;
        let flags = if flags.contains(Flags::INBOUNDS) { flags | Flags::NUSW } else { flags };
        self.emit(
            NewOp::new(Opcode::Gep, &operands)
                .flags(flags)
                .detail(Detail::Gep(self.element_type(op)?)),
            ty,
        )
    }

    fn access(&mut self, op: OpRef<'_>, kind: Llvm, ty: Type) -> Translated<Option<Value>> {
        let (module, operands) = (self.scope.module, self.values(op.operands()));
        let natural = || Alignment::of(module.store_size(self.body.ty(operands[1])).unwrap_or(1));
        let (opcode, usual) = match kind {
            Llvm::Load => (Opcode::Load, module.abi_alignment(ty)),
            Llvm::Store => (Opcode::Store, module.abi_alignment(self.body.ty(operands[0]))),
            Llvm::AtomicRmw => (Opcode::AtomicRmw, natural()),
            _ => (Opcode::CmpXchg, natural()),
        };
        let (has, ordering) = (
            |name| op.property(name).is_some(),
            |name| ORDERINGS[op.int_property(name).unwrap_or(0) as usize],
        );
        let access = Access {
            alignment: alignment(op)?.unwrap_or(usual),
            volatile: has("volatile_"),
            ordering: ordering(if kind == Llvm::CmpXchg { "success_ordering" } else { "ordering" }),
            scope: self.translator.symbol(op, "syncscope"),
            failure_ordering: ordering("failure_ordering"),
            weak: has("weak"),
            update: op.int_property("bin_op").map(|it| UPDATES[it as usize]),
        };
        let result = self.emit(NewOp::new(opcode, &operands).detail(Detail::Access(access)), ty)?;
        if has("nontemporal") {
            self.attach(AttachmentKind::NonTemporal, [module.int_metadata(Int::one(32))]);
        }
        if has("invariant") {
            self.attach(AttachmentKind::InvariantLoad, []);
        }
        Ok(result)
    }
}
