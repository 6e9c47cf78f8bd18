//! The `llvm` dialect, as far as the lowerings produce it. Its other operations can be read in
//! generic form, as unknown ones.

mod attributes;
mod calls;
mod checks;
pub(crate) mod folds;
mod shapes;
mod symbols;
mod syntax;
mod types;

use foldwright_ir::{Flags, Type};

use self::attributes::*;
pub use self::attributes::{
    ATOMIC_UPDATES, LINKAGE, LOOP_ANNOTATION, NO_MEMORY_EFFECTS, ORDERINGS,
};
use self::shapes::*;
pub use self::symbols::{function_draft, global_draft, suits_function};
pub use self::syntax::COMPUTED_INDEX;
pub use self::types::{field_type, is_atomic, is_compatible, is_float};
use super::cf::{self, switch};
use super::func::FUNCTION_TRAITS;
use super::operations;
use crate::definition::Slot::Operand;
use crate::definition::TypeRule::{Any, ElementOf, Exactly, Like};
use crate::definition::{
    AttrRule, Blocks, Inherent, OpInfo, Successors, Traits, many, one, optional,
};

operations! {
    /// The operations of the `llvm` dialect.
    Llvm "llvm" {
        Add "add" => WRAPPING.with(Traits::COMMUTATIVE);
        Sub "sub" => WRAPPING;
        Mul "mul" => WRAPPING.with(Traits::COMMUTATIVE);
        Shl "shl" => WRAPPING;
        UDiv "udiv" => EXACT.without(Traits::SPECULATABLE);
        SDiv "sdiv" => EXACT.without(Traits::SPECULATABLE);
        URem "urem" => BINARY.without(Traits::SPECULATABLE);
        SRem "srem" => BINARY.without(Traits::SPECULATABLE);
        LShr "lshr" => EXACT;
        AShr "ashr" => EXACT;
        And "and" => BINARY;
        Or "or" => BINARY
            .inherent(&[Inherent::optional("isDisjoint", AttrRule::Flag(Flags::DISJOINT))])
            .syntax("{ disjoint$isDisjoint} $0, $1$attrs : $r0");
        Xor "xor" => BINARY;
        FNeg "fneg" => FLOAT_BINARY.operands(&[LIKE_RESULT]).syntax(" $0$attrs : $r0");
        FAdd "fadd" => FLOAT_BINARY;
        FSub "fsub" => FLOAT_BINARY;
        FMul "fmul" => FLOAT_BINARY;
        FDiv "fdiv" => FLOAT_BINARY;
        FRem "frem" => FLOAT_BINARY;
        ICmp "icmp" => COMPARISON.operands(&[INTEGERS_OR_POINTERS, LIKE_FIRST]).inherent(&[INT_PREDICATE]);
        FCmp "fcmp" => COMPARISON.operands(&[FLOATS, LIKE_FIRST]).inherent(&[FLOAT_PREDICATE, FAST_MATH]);
        Select "select" => PURE
            .operands(&[BOOLS, LIKE_RESULT, LIKE_RESULT])
            .results(&[VALUE])
            .inherent(&[FAST_MATH])
            .syntax(" $0, $1, $2$attrs : $t0, $r0");
        Freeze "freeze" => PURE.operands(&[LIKE_RESULT]).results(&[VALUE]).syntax(" $0$attrs : $r0");

        Trunc "trunc" => INT_CAST.inherent(&[OVERFLOW]).syntax(" $0{ overflow<$overflowFlags>}$attrs : $t0 to $r0");
        ZExt "zext" => NOT_NEGATIVE_CAST.verify_types(checks::extension);
        SExt "sext" => INT_CAST.verify_types(checks::extension);
        UiToFp "uitofp" => NOT_NEGATIVE_CAST.results(&[FLOATS]);
        SiToFp "sitofp" => INT_CAST.results(&[FLOATS]);
        FpToUi "fptoui" => INT_CAST.operands(&[FLOATS]);
        FpToSi "fptosi" => INT_CAST.operands(&[FLOATS]);
        FpTrunc "fptrunc" => FLOAT_CAST;
        FpExt "fpext" => FLOAT_CAST;
        PtrToInt "ptrtoint" => INT_CAST.operands(&[POINTERS]);
        IntToPtr "inttoptr" => INT_CAST.results(&[POINTERS]).inherent(&[kept("dereferenceable")]);
        AddrSpaceCast "addrspacecast" => INT_CAST.operands(&[POINTERS]).results(&[POINTERS]);
        Bitcast "bitcast" => INT_CAST.operands(&[VALUE]).results(&[VALUE]).verify_types(checks::bitcast);

        Constant "mlir.constant" => NULLARY
            .inherent(&[Inherent::required("value", AttrRule::Any)])
            .syntax("($value)$attrs : $r0")
            .verify_types(checks::constant);
        Undef "mlir.undef" => NULLARY;
        Poison "mlir.poison" => NULLARY;
        Zero "mlir.zero" => NULLARY;
        AddressOf "mlir.addressof" => NULLARY
            .results(&[POINTER])
            .inherent(&[Inherent::required("global_name", AttrRule::FlatSymbol)])
            .syntax(" $global_name$attrs : $r0")
            .verify(symbols::verify_address);

        ExtractValue "extractvalue" => FIELD_ACCESS
            .operands(&[VALUE])
            .results(&[VALUE])
            .syntax(" $0$position$attrs : $t0 $&0")
            .hooks(&[syntax::EXTRACTED_TYPE])
            .verify_types(|check| checks::field(check, check.result_type()));
        InsertValue "insertvalue" => FIELD_ACCESS
            .operands(&[VALUE, VALUE])
            .results(&[LIKE_FIRST])
            .syntax(" $1, $0$position$attrs : $t0 $&0")
            .hooks(&[syntax::INSERTED_TYPE])
            .verify_types(|check| checks::field(check, check.operand_type(1)));
        ExtractElement "extractelement" => PURE
            .operands(&[VECTOR, INTEGER])
            .results(&[one(ElementOf(Operand(0)))])
            .syntax(" $0[$1 : $t1]$attrs : $t0");
        InsertElement "insertelement" => PURE
            .operands(&[VECTOR, one(ElementOf(Operand(0))), INTEGER])
            .results(&[LIKE_FIRST])
            .syntax(" $1, $0[$2 : $t2]$attrs : $t0");

        Alloca "alloca" => OpInfo::new(Traits::ALLOCATES)
            .operands(&[INTEGER])
            .results(&[POINTER])
            .inherent(&[ELEMENT_TYPE, ALIGNMENT, switched("inalloca")])
            .syntax("{ inalloca$inalloca} $0 x $elem_type$attrs : $fn0");
        Gep "getelementptr" => PURE
            .operands(&[many(Any)])
            .results(&[POINTERS])
            .inherent(ADDRESS_ATTRIBUTES)
            .syntax("$&0$attrs : $fn0, $elem_type")
            .hooks(&[syntax::ADDRESS])
            .verify_types(checks::address);
        // A load may be volatile or atomic, so it is not known to do nothing but read.
        Load "load" => EFFECTFUL
            .operands(&[POINTER])
            .results(&[VALUE])
            .inherent(LOAD_ATTRIBUTES)
            .syntax(concat!(
                "{ volatile$volatile_} $0$&0{ invariant$invariant}",
                "{ invariant_group$invariantGroup}$attrs : $t0 -> $r0"
            ))
            .hooks(&[syntax::ATOMICITY]);
        Store "store" => EFFECTFUL
            .operands(&[VALUE, POINTER])
            .inherent(STORE_ATTRIBUTES)
            .syntax("{ volatile$volatile_} $0, $1$&0{ invariant_group$invariantGroup}$attrs : $t0, $t1")
            .hooks(&[syntax::ATOMICITY]);
        AtomicRmw "atomicrmw" => EFFECTFUL
            .operands(&[POINTER, VALUE])
            .results(&[one(Like(Operand(1)))])
            .inherent(UPDATE_ATTRIBUTES)
            .syntax("{ volatile$volatile_} $bin_op $0, $1{ syncscope($syncscope)} $ordering$attrs : $t0, $t1");
        CmpXchg "cmpxchg" => EFFECTFUL
            .operands(&[POINTER, one(Like(Operand(2))), INTEGERS_OR_POINTERS])
            .results(&[VALUE])
            .inherent(EXCHANGE_ATTRIBUTES)
            .syntax(concat!(
                "{ weak$weak}{ volatile$volatile_} $0, $1, $2{ syncscope($syncscope)}",
                " $success_ordering $failure_ordering$attrs : $t0, $t2$&0"
            ))
            .hooks(&[syntax::EXCHANGED_TYPE])
            .verify_types(|check| checks::with_flag(check, check.operand_type(2)));

        Func "func" => OpInfo::new(FUNCTION_TRAITS)
            .regions(&[Blocks::Any])
            .inherent(FUNCTION_ATTRIBUTES)
            .custom(symbols::parse_function, symbols::print_function)
            .verify(symbols::verify_function);
        Global "mlir.global" => OpInfo::new(Traits::ISOLATED.union(Traits::SYMBOL))
            .regions(&[Blocks::AtMostOne])
            .inherent(GLOBAL_ATTRIBUTES)
            .custom(symbols::parse_global, symbols::print_global)
            .verify(symbols::verify_global);
        Call "call" => EFFECTFUL
            .with(Traits::SEGMENTS)
            .operands(&[VALUES, VALUES])
            .results(&[optional(VALUE.rule)])
            .inherent(CALL_ATTRIBUTES)
            .syntax("$&0{ vararg($var_callee_type)}$&1$attrs : $&2")
            .hooks(&[calls::CALLEE, calls::BUNDLES, calls::TYPES])
            .verify(calls::verify_call);
        Return "return" => PURE
            .with(Traits::TERMINATOR)
            .operands(&[optional(VALUE.rule)])
            .syntax("$attrs{ $0 : $t0}")
            .verify(symbols::verify_return);
        Unreachable "unreachable" => OpInfo::new(Traits::TERMINATOR).syntax("$attrs");
        Br "br" => cf::BRANCH.operands(&[VALUES]).inherent(&[LOOP_ANNOTATION]);
        CondBr "cond_br" => cf::CONDITIONAL_BRANCH.inherent(&[cf::BRANCH_WEIGHTS, LOOP_ANNOTATION]);
        Switch "switch" => PURE
            .with(Traits::TERMINATOR.union(Traits::SEGMENTS))
            .operands(&[INTEGER, many(Any), many(Any)])
            .successors(Successors::Cases)
            .inherent(&[switch::CASE_VALUES, switch::CASE_SIZES, cf::BRANCH_WEIGHTS])
            .syntax(" $0 : $t0, $^0{($1 : $t1)} $&0$attrs")
            .hooks(&[syntax::CASES])
            .verify(|check| switch::verify(check).and_then(|()| cf::verify_weights(check)));

        SMin "intr.smin" => INT_INTRINSIC;
        SMax "intr.smax" => INT_INTRINSIC;
        UMin "intr.umin" => INT_INTRINSIC;
        UMax "intr.umax" => INT_INTRINSIC;
        Ctpop "intr.ctpop" => INT_INTRINSIC.verify_types(checks::uniform::<1>);
        Abs "intr.abs" => GENERIC_UNARY.inherent(&[Inherent::required("is_int_min_poison", AttrRule::Bool)]);
        Ctlz "intr.ctlz" => COUNT_ZEROS;
        Cttz "intr.cttz" => COUNT_ZEROS;
        UAddWithOverflow "intr.uadd.with.overflow" => PURE
            .operands(&[INTEGERS, LIKE_FIRST])
            .results(&[VALUE])
            .verify_types(|check| checks::with_flag(check, check.operand_type(0)));
        Acos "intr.acos" => UNARY_MATH;
        Asin "intr.asin" => UNARY_MATH;
        Atan "intr.atan" => UNARY_MATH;
        Ceil "intr.ceil" => UNARY_MATH;
        Cos "intr.cos" => UNARY_MATH;
        Cosh "intr.cosh" => UNARY_MATH;
        Exp "intr.exp" => UNARY_MATH;
        Exp2 "intr.exp2" => UNARY_MATH;
        FAbs "intr.fabs" => UNARY_MATH;
        Floor "intr.floor" => UNARY_MATH;
        Log "intr.log" => UNARY_MATH;
        Log10 "intr.log10" => UNARY_MATH;
        Log2 "intr.log2" => UNARY_MATH;
        Round "intr.round" => UNARY_MATH;
        RoundEven "intr.roundeven" => UNARY_MATH;
        Sin "intr.sin" => UNARY_MATH;
        Sinh "intr.sinh" => UNARY_MATH;
        Sqrt "intr.sqrt" => UNARY_MATH;
        Tan "intr.tan" => UNARY_MATH;
        Tanh "intr.tanh" => UNARY_MATH;
        FTrunc "intr.trunc" => UNARY_MATH;
        Atan2 "intr.atan2" => BINARY_MATH;
        CopySign "intr.copysign" => BINARY_MATH;
        Maximum "intr.maximum" => BINARY_MATH;
        Minimum "intr.minimum" => BINARY_MATH;
        MaxNum "intr.maxnum" => BINARY_MATH;
        MinNum "intr.minnum" => BINARY_MATH;
        Pow "intr.pow" => BINARY_MATH;
        Fma "intr.fma" => UNARY_MATH.verify_types(checks::uniform::<3>);
        Powi "intr.powi" => UNARY_MATH.verify_types(checks::integer_power);
        SinCos "intr.sincos" => UNARY_MATH.results(&[VALUE]).verify_types(checks::sine_and_cosine);
        IsFpClass "intr.is.fpclass" => PURE
            .operands(&[FLOATS])
            .results(&[BOOLS])
            .inherent(&[Inherent::required("bit", WORD)]);
        ConstrainedFpTrunc "intr.experimental.constrained.fptrunc" => FLOAT_CAST
            .inherent(CONSTRAINTS)
            .syntax(" $0 $roundingmode $fpExceptionBehavior$attrs : $t0 to $r0");

        Memcpy "intr.memcpy" => EFFECTFUL.operands(&[POINTER, POINTER, INTEGER]).inherent(COPY_ATTRIBUTES);
        Prefetch "intr.prefetch" => EFFECTFUL.operands(&[POINTER]).inherent(&[
            Inherent::required("rw", WORD),
            Inherent::required("hint", WORD),
            Inherent::required("cache", WORD),
        ]);
        Assume "intr.assume" => EFFECTFUL
            .operands(&[one(Exactly(Type::I1)), VALUES])
            .inherent(&[BUNDLE_SIZES, BUNDLE_TAGS])
            .syntax(" $0$&0 : $t0$attrs")
            .hooks(&[calls::BUNDLES])
            .verify(calls::verify_bundles);
        StackSave "intr.stacksave" => EFFECTFUL.results(&[POINTER]).syntax("$attrs : $r0");
        StackRestore "intr.stackrestore" => EFFECTFUL.operands(&[POINTER]).syntax(" $0$attrs : $t0");
    }
}

/// The flags that an operation can carry.
pub fn allowed_flags(kind: Llvm) -> Flags {
    let flags_of = |inherent: &Inherent| match inherent.rule {
        AttrRule::Flag(flag) => flag,
        AttrRule::Flags(spelling) => spelling.mask(),
        _ => Flags::empty(),
    };
    kind.info().inherent.iter().map(flags_of).collect()
}
