//! What a proof for scalars with poison does not cover: `undef`, vectors, and fast-math licences.

use foldwright_ir::{Flags, Opcode};

use crate::rule::{ExprId, ExprKind, PatternKind, Query, Register, Rule};

/// The register that first holds the value in `register`.
fn origin(rule: &Rule, register: Register) -> Register {
    match rule.patterns[register].kind {
        PatternKind::Same(first) => first,
        _ => register,
    }
}

/// The operands of an expression that are computed at run time.
fn value_operands(rule: &Rule, expr: ExprId) -> impl Iterator<Item = (usize, ExprId)> {
    let operands = match &rule.exprs[expr].kind {
        ExprKind::Apply { operands, .. } => operands.as_slice(),
        ExprKind::Resize { operand, .. } => std::slice::from_ref(operand),
        _ => &[],
    };
    operands.iter().copied().enumerate().filter(|&(_, operand)| !rule.exprs[operand].is_constant)
}

fn is_freeze(rule: &Rule, expr: ExprId) -> bool {
    matches!(rule.exprs[expr].kind, ExprKind::Apply { opcode: Opcode::Freeze, .. })
}

/// The matched values that a condition shows are not `undef`, as a set of registers.
fn guarded(rule: &Rule) -> u64 {
    let (mut registers, mut pending) = (0, rule.conditions.clone());
    while let Some(condition) = pending.pop() {
        match rule.exprs[condition].kind {
            ExprKind::And(left, right) => pending.extend([left, right]),
            ExprKind::Ask(Query::IsNeverUndef, [register, _]) => registers |= 1 << register,
            _ => {}
        }
    }
    registers
}

/// For each register, the inputs whose being `undef` would let its value vary from use to use.
fn undef_sources(rule: &Rule, guarded: u64) -> Vec<u64> {
    let mut sources = vec![0; rule.patterns.len()];
    // A repeated name refers backwards and an operation forwards, so each round settles one more
    // level of repeated names.
    for _ in 0..rule.patterns.len() {
        let before = sources.clone();
        for (register, pattern) in rule.patterns.iter().enumerate().rev() {
            sources[register] = match pattern.kind {
                _ if guarded >> register & 1 == 1 => 0,
                PatternKind::Any => 1 << register,
                PatternKind::Same(first) => sources[first],
                PatternKind::Constant { .. }
                | PatternKind::Operation { opcode: Opcode::Freeze, .. } => 0,
                PatternKind::Operation { .. } => {
                    rule.operands_of(register).fold(0, |all, operand| all | sources[operand])
                }
            };
        }
        if sources == before {
            break;
        }
    }
    sources
}

/// Each use of `undef` may see another value, so the right side may use an input only once, and
/// may not use bare what the left side had frozen.
pub fn check_undef(rule: &Rule) -> Result<(), &'static str> {
    let sources = undef_sources(rule, guarded(rule));
    let frozen = (1..rule.patterns.len())
        .filter(|&register| {
            let parent = &rule.patterns[rule.patterns[register].parent];
            matches!(parent.kind, PatternKind::Operation { opcode: Opcode::Freeze, .. })
        })
        .fold(0, |all, register| all | sources[register]);
    let (mut used, mut freezes_seen) = (0, Vec::new());
    let mut pending = vec![(rule.result, false)];
    while let Some((expr, mut is_frozen)) = pending.pop() {
        if let ExprKind::Matched(register) = rule.exprs[expr].kind {
            if sources[register] & (used | if is_frozen { 0 } else { frozen }) != 0 {
                return Err("a value that may be undef is used twice, or loses its freeze; \
                    freeze it, or require is_never_undef");
            }
            used |= sources[register];
        } else if is_freeze(rule, expr) {
            if freezes_seen.contains(&expr) {
                continue;
            }
            freezes_seen.push(expr);
            is_frozen = true;
        }
        pending.extend(value_operands(rule, expr).map(|(_, operand)| (operand, is_frozen)));
    }
    Ok(())
}

/// An algebraic rule must have one licence from every operation whose rounding it does away with.
pub fn check_licences(rule: &Rule) -> Result<(), &'static str> {
    let rounds = |opcode: Opcode| {
        opcode.allowed_flags() == Flags::FAST
            && !matches!(opcode, Opcode::FNeg | Opcode::FAbs | Opcode::Select)
    };
    let required = rule.patterns.iter().filter_map(|pattern| match pattern.kind {
        PatternKind::Operation { opcode, flags, .. } if rounds(opcode) => Some(flags),
        _ => None,
    });
    let shared = required.reduce(|all, flags| all & flags).unwrap_or_default();
    if rule.is_algebraic && !shared.intersects(Flags::LICENCES - Flags::NSZ) {
        return Err("an algebraic rule must require one of reassoc, arcp, contract and afn \
            on every float operation that it matches");
    }
    Ok(())
}

/// Marks each `select` whose condition is a plain name that both sides use only as a condition.
pub fn allow_scalar_conditions(rule: &mut Rule) {
    let is_select = |register: Register| {
        matches!(
            rule.patterns[register].kind,
            PatternKind::Operation { opcode: Opcode::Select, .. }
        )
    };
    let mut used_as_value = 0u64;
    for (register, pattern) in rule.patterns.iter().enumerate() {
        let is_name = matches!(pattern.kind, PatternKind::Any | PatternKind::Same(_));
        if !(is_name && is_select(pattern.parent) && pattern.operand == 0) {
            used_as_value |= 1 << origin(rule, register);
        }
    }
    let mut note_use = |expr: ExprId| {
        if let ExprKind::Matched(register) = rule.exprs[expr].kind {
            used_as_value |= 1 << register;
        }
    };
    note_use(rule.result);
    for (expr, user) in rule.exprs.iter().enumerate() {
        let is_select = matches!(user.kind, ExprKind::Apply { opcode: Opcode::Select, .. });
        for (index, operand) in value_operands(rule, expr) {
            if !(is_select && index == 0) {
                note_use(operand);
            }
        }
    }
    for register in 0..rule.patterns.len() - 1 {
        let is_only_condition = used_as_value >> origin(rule, register + 1) & 1 == 0;
        if let PatternKind::Operation { allows_scalar_condition, .. } =
            &mut rule.patterns[register].kind
        {
            *allows_scalar_condition = is_only_condition;
        }
    }
}
