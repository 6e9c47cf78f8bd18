//! Reading and writing one element, and promises about addresses.

use foldwright_ir::{Op, Position, Type, Value};

use super::super::blocks::{inline_before, split_before};
use super::super::conversion::{Lowered, Lowering, Values, is_lowered};
use crate::dialects::{Llvm, llvm, memref};
use crate::model::Draft;

/// The lowered operands of `op`, and the address of the element that those from `at` on name.
fn addressed(
    lowering: &mut Lowering<'_>,
    op: Op,
    at: usize,
    is_accessed: bool,
) -> Option<(Values, Value)> {
    let (ty, operands) = (lowering.operand_memref(op, at)?, lowering.lowered_operands(op)?);
    let address = lowering.element_address(ty, operands[at], &operands[at + 1..], is_accessed);
    Some((operands, address))
}

/// Gives a load or a store the alignment and the cache hint of `op`.
fn with_hints(lowering: &Lowering<'_>, op: Op, mut draft: Draft) -> Draft {
    let view = lowering.op(op);
    draft.properties.extend(view.property("alignment").map(|it| ("alignment", it)));
    if view.int_property("nontemporal").is_some_and(|truth| truth != 0) {
        draft = draft.property("nontemporal", lowering.context.unit_attr());
    }
    draft
}

pub(super) fn load(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (_, address) = addressed(lowering, op, 0, true)?;
    let draft = Draft::new(Llvm::Load, &[address], &lowering.converted_results(op)?);
    lowering.replace_with(op, with_hints(lowering, op, draft))
}

pub(super) fn store(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (operands, address) = addressed(lowering, op, 1, true)?;
    lowering.replace_with(
        op,
        with_hints(lowering, op, Draft::new(Llvm::Store, &[operands[0], address], &[])),
    )
}

pub(super) fn prefetch(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (_, address) = addressed(lowering, op, 0, false)?;
    let mut draft = Draft::new(Llvm::Prefetch, &[address], &[]);
    for (name, source) in [("rw", "isWrite"), ("hint", "localityHint"), ("cache", "isDataCache")] {
        draft = draft.property(
            name,
            lowering.context.int_attr(Type::I32, lowering.op(op).int_property(source)?.abs()),
        );
    }
    lowering.replace_with(op, draft)
}

/// `atomicrmw`'s word for each kind of `atomic_rmw` that it has.
const ATOMIC_UPDATES: [(&str, &str); 14] = [
    ("addf", "fadd"),
    ("addi", "add"),
    ("andi", "_and"),
    ("assign", "xchg"),
    ("maximumf", "fmaximum"),
    ("maxnumf", "fmax"),
    ("maxs", "max"),
    ("maxu", "umax"),
    ("minimumf", "fminimum"),
    ("minnumf", "fmin"),
    ("mins", "min"),
    ("minu", "umin"),
    ("ori", "_or"),
    ("xori", "_xor"),
];

/// Adds a property that is the position of `word` among `cases`.
fn with_case(
    lowering: &Lowering<'_>,
    draft: Draft,
    name: &'static str,
    cases: &[&str],
    word: &str,
) -> Draft {
    let position = cases.iter().position(|&case| case == word).expect("the word is a case");
    draft.property(name, lowering.context.int_attr(Type::I64, position as i64))
}

/// Declines an atomic operation on a float format that LLVM lacks, or a width that it cannot swap.
fn need_atomic_type(lowering: &Lowering<'_>, op: Op) -> Lowered {
    llvm::is_atomic(lowering.context, lowering.body.result_type(op)).then_some(())
}

pub(super) fn atomic_update(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    need_atomic_type(lowering, op)?;
    let kind = memref::ATOMIC_KINDS[lowering.op(op).int_property("kind")? as usize];
    let &(_, word) = ATOMIC_UPDATES.iter().find(|entry| entry.0 == kind)?;
    let (operands, address) = addressed(lowering, op, 1, false)?;
    let draft = Draft::new(Llvm::AtomicRmw, &[address, operands[0]], &[lowering.ty(operands[0])]);
    let draft = with_case(lowering, draft, "bin_op", llvm::ATOMIC_UPDATES, word);
    lowering.replace_with(op, with_case(lowering, draft, "ordering", llvm::ORDERINGS, "acq_rel"))
}

/// `generic_atomic_rmw` --> a loop that runs the region until a `cmpxchg` of its result succeeds
pub(super) fn atomic_loop(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    need_atomic_type(lowering, op)?;
    let (view, dialects) = (lowering.op(op), lowering.target.settings.dialects);
    let (region, attempt, end) = (view.region(0), view.entry(0)?, view.region_terminator(0)?.op);
    let will_be_lowered = |inner: Op| {
        let kind = view.at(inner).kind();
        dialects.covers(kind) || is_lowered(kind)
    };
    view.body.block_ops(attempt).all(will_be_lowered).then_some(())?;
    lowering.need_blocks(op)?;

    let (_, address) = addressed(lowering, op, 0, false)?;
    let seen = lowering.body.arguments(attempt)[0];
    let first = lowering.load(address, lowering.ty(seen));
    lowering.jump(attempt, &[first]);
    let (_, done) = split_before(lowering.body, op);
    inline_before(lowering.body, region, done);

    lowering.position = Position::Before(end);
    let (found, is_swapped) =
        compare_and_swap(lowering, address, seen, lowering.body.operand(end, 0))?;
    lowering.branch(is_swapped, [done, attempt], &[found]);
    lowering.body.erase(end);
    lowering.replace(op, &[found])
}

/// What was at `address`, and whether that was `expected`. Floats are compared by their bits.
fn compare_and_swap(
    lowering: &mut Lowering<'_>,
    address: Value,
    expected: Value,
    new: Value,
) -> Option<(Value, Value)> {
    let ty = lowering.ty(expected);
    let bits = Type::int(lowering.context.scalar_width(ty)?);
    let recast = |lowering: &mut Lowering<'_>, value, to| {
        if ty == bits { value } else { lowering.cast(Llvm::Bitcast, value, to) }
    };
    let operands = [address, recast(lowering, expected, bits), recast(lowering, new, bits)];
    let draft =
        Draft::new(Llvm::CmpXchg, &operands, &[lowering.context.struct_type(&[bits, Type::I1])]);
    let draft = with_case(lowering, draft, "success_ordering", llvm::ORDERINGS, "acq_rel");
    let pair = lowering.value(with_case(
        lowering,
        draft,
        "failure_ordering",
        llvm::ORDERINGS,
        "monotonic",
    ));
    let fields = lowering.fields(pair, 2);
    Some((recast(lowering, fields[0], ty), fields[1]))
}

/// `llvm.intr.assume true ["tag"(operands)]`
fn assume(lowering: &mut Lowering<'_>, truth: Value, tag: &str, [first, second]: [Value; 2]) {
    let context = lowering.context;
    let draft = Draft::new(Llvm::Assume, &[truth, first, second], &[])
        .property("op_bundle_sizes", context.dense_array(Type::I32, &[2]))
        .property("op_bundle_tags", context.array_attr(&[context.string_attr(tag.as_bytes())]));
    lowering.insert(draft);
}

pub(super) fn assume_alignment(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let (operands, first) = addressed(lowering, op, 0, false)?;
    let truth = lowering.int_constant(Type::I1, 1);
    let alignment = lowering.index_constant(lowering.op(op).int_property("alignment")?);
    assume(lowering, truth, "align", [first, alignment]);
    lowering.replace(op, &operands)
}

/// The most memrefs whose pairs are spelled out. Beyond that the promise is dropped.
const DISTINCT_LIMIT: usize = 64;

pub(super) fn assume_distinct(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    let descriptors = lowering.lowered_operands(op)?;
    if (2..=DISTINCT_LIMIT).contains(&descriptors.len()) {
        let mut pointers = Values::new();
        for (index, &descriptor) in descriptors.iter().enumerate() {
            let ty = lowering.operand_memref(op, index)?;
            pointers.push(lowering.element_address(ty, descriptor, &[], false));
        }
        let truth = lowering.int_constant(Type::I1, 1);
        for (index, &first) in pointers.iter().enumerate() {
            pointers[index + 1..]
                .iter()
                .for_each(|&second| assume(lowering, truth, "separate_storage", [first, second]));
        }
    }
    lowering.replace(op, &descriptors)
}
