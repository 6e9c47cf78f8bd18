//! Computes, or looks up, the constants that the cases of a switch give to phis.

use foldwright_ir::{Access, Block, Detail, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::build;
use super::switch_cases::{TABLE_PERCENT, number};
use crate::Scope;
use crate::edit::cfg::{CfgEditor, Switch, is_dead_end, jump_target};
use crate::module::Slot;

/// With fewer cases, comparisons are as cheap.
const FEWEST_CASES: usize = 3;
/// So short a table may be sparse, as long as it needs no memory.
const SHORT_TABLE: u64 = 64;
/// A join with more phis is left alone.
const MOST_PHIS: usize = 16;

/// The block that a case leads to past an empty one, and the block from which it enters that.
fn way_on(cfg: &CfgEditor<'_>, head: Block, target: Block) -> (Block, Block) {
    let is_empty = cfg.body.first_op(target) == cfg.body.last_op(target);
    jump_target(cfg.body, target).filter(|_| is_empty).map_or((target, head), |it| (it, target))
}

/// `switch %x [1: %a, 2: %b] ... phi [1, %a], [2, %b]  -->  phi [%x, %a], [%x, %b]`
pub(super) fn forward_condition(cfg: &mut CfgEditor<'_>, head: Block) -> Option<()> {
    let switch = Switch::read(cfg.scope, cfg.body, cfg.body.terminator(head));
    (!switch.tested.is_constant()).then_some(())?;
    let mut edges: FxHashMap<Block, usize> = FxHashMap::default();
    cfg.body.successors(head).iter().for_each(|&it| *edges.entry(it).or_default() += 1);
    let mut entries: Vec<(Op, Block)> = Vec::new();
    for case in switch.cases.iter().filter(|case| edges[&case.target] == 1) {
        let (join, source) = way_on(cfg, head, case.target);
        if source == head || cfg.body.predecessor_count(source) == 1 {
            let phis = cfg.body.phis(join).take(MOST_PHIS);
            let matching = phis.filter(|&phi| cfg.incoming(phi, source) == case.constant);
            entries.extend(matching.map(|phi| (phi, source)));
        }
    }
    // An empty arm can only go if another comes to give the same.
    let mut counts: FxHashMap<Op, usize> = FxHashMap::default();
    entries.iter().for_each(|entry| *counts.entry(entry.0).or_default() += 1);
    entries.retain(|&(phi, source)| source == head || counts[&phi] > 1);
    entries.first()?;
    for (phi, source) in entries {
        cfg.set_incoming(phi, source, switch.tested);
        cfg.touched.push(source);
    }
    Some(())
}

/// How an entry is found from its index.
enum Lookup {
    Same(Value),
    /// `first + step * index`
    Line {
        first: Int,
        step: Int,
    },
    /// The entries side by side in one integer, the first lowest.
    Bits(Int),
    Memory(Vec<Value>),
}

impl Lookup {
    /// An entry that is poison may be given any value.
    fn of(scope: Scope<'_>, entries: Vec<Value>) -> Self {
        let mut given = (0..).zip(&entries).filter(|(_, it)| !scope.context.is_poison(**it));
        let first = given.clone().next().map_or(entries[0], |it| *it.1);
        if given.all(|(_, &entry)| entry == first) {
            return Self::Same(first);
        }
        Self::of_integers(scope, &entries).unwrap_or(Self::Memory(entries))
    }

    fn of_integers(scope: Scope<'_>, entries: &[Value]) -> Option<Self> {
        let width = scope.module.constant_type(entries[0]).int_width()?;
        let given = (0u64..).zip(entries).filter(|(_, it)| !scope.context.is_undef_or_poison(**it));
        let given: Vec<(u64, &Int)> =
            given.map(|(at, &it)| Some((at, scope.context.as_int(it)?))).collect::<Option<_>>()?;
        if let Some(&[(at, one), (_, next)]) = given.windows(2).find(|it| it[0].0 + 1 == it[1].0) {
            let step = next - one;
            let first = one - &(&step * &Int::new(width, at));
            if given.iter().all(|&(at, it)| *it == &first + &(&step * &Int::new(width, at))) {
                return Some(Self::Line { first, step });
            }
        }
        let total = u32::try_from(entries.len()).ok()?.checked_mul(width)?;
        (Some(total) <= scope.module.data_layout.largest_legal_integer()).then_some(())?;
        let placed = given.iter().map(|&(at, it)| it.zext_or_trunc(total).shl(at as u32 * width));
        Some(Self::Bits(placed.fold(Int::zero(total), |all, it| all | it)))
    }

    /// The address of a table that is in memory.
    fn address(&self, scope: Scope<'_>) -> Option<Option<Value>> {
        match self {
            Self::Memory(entries) => scope.constant_table(entries).map(Some),
            _ => Some(None),
        }
    }

    fn build(
        self,
        cfg: &mut CfgEditor<'_>,
        next: Op,
        (index, table): (Value, Option<Value>),
        ty: Type,
    ) -> Value {
        let (scope, context) = (cfg.scope, cfg.scope.context);
        match (self, table) {
            (Self::Same(value), _) => value,
            (Self::Line { first, step }, _) => {
                let index = resize(cfg, next, index, ty);
                let scaled = build::binary(cfg, next, Opcode::Mul, index, context.int(step));
                build::binary(cfg, next, Opcode::Add, scaled, context.int(first))
            }
            (Self::Bits(bits), _) => {
                let whole = Type::int(bits.width());
                let width = context.int_of(whole, ty.int_width().unwrap_or(0).into());
                let index = resize(cfg, next, index, whole);
                let amount = build::binary(cfg, next, Opcode::Mul, index, width);
                let shifted = build::binary(cfg, next, Opcode::LShr, context.int(bits), amount);
                resize(cfg, next, shifted, ty)
            }
            (Self::Memory(_), table) => {
                let table = table.expect("a table in memory has an address");
                let index = resize(cfg, next, index, scope.module.index_type(cfg.body.ty(table)));
                let operands = [table, index];
                let step = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(ty));
                let flags = Flags::WITHIN_OBJECT | Flags::NUW;
                let address = cfg.compute(next, step.flags(flags), cfg.body.ty(table));
                let access = Access::plain(scope.module.abi_alignment(ty));
                let load = cfg.before(next).load(ty, address, access);
                cfg.body.result(load)
            }
        }
    }
}

fn resize(cfg: &mut CfgEditor<'_>, next: Op, value: Value, ty: Type) -> Value {
    let is_wider = ty.int_width() > cfg.body.ty(value).int_width();
    cfg.before(next).cast(if is_wider { Opcode::ZExt } else { Opcode::Trunc }, value, ty)
}

/// What `phi` takes for each of `size` values from `least` on.
fn entries_of(
    cfg: &CfgEditor<'_>,
    (head, switch): (Block, &Switch),
    phi: Op,
    (least, size): (&Int, u64),
) -> Option<Vec<Value>> {
    let join = cfg.body.block_of(phi);
    let value_via = |target| {
        let (reached, source) =
            if target == join { (join, head) } else { way_on(cfg, head, target) };
        (reached == join).then(|| cfg.incoming(phi, source))
    };
    let filler = match is_dead_end(cfg.body, switch.default) || size == switch.cases.len() as u64 {
        true => cfg.scope.context.poison(cfg.body.result_type(phi)),
        false => value_via(switch.default).filter(|it| it.is_constant())?,
    };
    let mut entries = vec![filler; size as usize];
    for case in &switch.cases {
        let value = value_via(case.target)?;
        let value = if value == switch.tested { case.constant } else { value };
        entries[(number(cfg, case) - least).low_u64() as usize] = value;
    }
    entries.iter().all(|entry| entry.is_constant()).then_some(entries)
}

/// `switch %x [1: %a, 2: %b, 3: %c] ... phi [5, %a], [7, %b], [9, %c]  -->  2 * (%x - 1) + 5`,
/// behind a test of the range. Values with no such pattern are read from a table.
pub(super) fn to_lookup(cfg: &mut CfgEditor<'_>, head: Block, may_use_memory: bool) -> Option<()> {
    let (scope, terminator) = (cfg.scope, cfg.body.terminator(head));
    let targets = cfg.body.op_blocks(terminator);
    let first = *targets.get(1).filter(|_| targets.len() > FEWEST_CASES)?;
    let join = way_on(cfg, head, first).0;
    let phis = Some(cfg.phis(join)).filter(|it| (1..=MOST_PHIS).contains(&it.len()))?;
    let switch = Switch::read(scope, cfg.body, terminator);
    let numbers = || switch.cases.iter().map(|case| number(cfg, case));
    let least = numbers().min_by(|one, other| one.signed_cmp(other))?;
    let last = numbers().max_by(|one, other| one.signed_cmp(other))? - least;
    let size = last.to_u64()?.checked_add(1)?;
    let is_dense = switch.cases.len() as u128 * 100 >= u128::from(size) * TABLE_PERCENT;
    (is_dense || size <= SHORT_TABLE).then_some(())?;
    let lookup_for =
        |&phi: &Op| Some(Lookup::of(scope, entries_of(cfg, (head, &switch), phi, (least, size))?));
    let lookups: SmallVec<[Lookup; 2]> = phis.iter().map(lookup_for).collect::<Option<_>>()?;
    let is_allowed = |lookup: &Lookup| match lookup {
        Lookup::Memory(entries) => {
            may_use_memory && is_dense && allows_tables(scope) && fit_memory(scope, entries)
        }
        _ => true,
    };
    lookups.iter().all(is_allowed).then_some(())?;
    let tables: SmallVec<[Option<Value>; 2]> =
        lookups.iter().map(|it| it.address(scope)).collect::<Option<_>>()?;

    let least = scope.context.int(-least);
    let index = build::binary(cfg, terminator, Opcode::Add, switch.tested, least);
    let block = cfg.new_jump_to(join, ".lookup");
    let jump = cfg.body.terminator(block);
    cfg.body.set_location(jump, cfg.body.location(terminator));
    for ((phi, lookup), table) in phis.into_iter().zip(lookups).zip(tables) {
        let value = lookup.build(cfg, jump, (index, table), cfg.body.result_type(phi));
        cfg.add_incoming(phi, value, block);
    }
    if last.is_all_ones() || is_dead_end(cfg.body, switch.default) {
        cfg.jump(head, block);
        return Some(());
    }
    let bound = scope.context.int(last.successor());
    let is_within = build::compare(cfg, terminator, IntPredicate::Ult, [index, bound]);
    let branch = cfg.branch(head, is_within, [block, switch.default]);
    if switch.is_weighted {
        let inside = switch.cases.iter().map(|case| case.weight).sum();
        scope.set_branch_weights(cfg.body, branch, &[inside, switch.default_weight]);
    }
    Some(())
}

fn allows_tables(scope: Scope<'_>) -> bool {
    let stated = scope.attributes(Slot::Function).text(scope.context.symbol(b"no-jump-tables"));
    stated.is_none_or(|value| scope.context.text(value) != b"true")
}

/// Whether one instruction loads an entry.
fn fit_memory(scope: Scope<'_>, entries: &[Value]) -> bool {
    let widest = scope.module.data_layout.largest_legal_integer();
    let width = scope.module.constant_type(entries[0]).int_width();
    width.is_none_or(|width| width >= 8 && width.is_power_of_two() && Some(width) <= widest)
        && entries.iter().all(|&entry| scope.fits_table(entry))
}
