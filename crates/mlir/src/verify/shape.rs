//! Checks one operation against its table entry: attributes, counts, types and traits.

use foldwright_ir::{Region, Type};

use super::{Check, Verdict, ensure};
use crate::definition::{
    Arity, Blocks, Group, Presence, SEGMENTS, Slot, Successors, Traits, TypeRule,
};
use crate::model::{AttrData, DYNAMIC, OpRef, Signature, SignatureMap, TypeData};

/// The signatures that have passed.
pub(super) type Signatures = SignatureMap<()>;

/// Checks what rests on nothing but the operation's kind, properties and types.
#[inline(never)]
fn verify_signature(check: &Check<'_>) -> Verdict {
    let (op, info) = (check.view, check.info());
    verify_inherent(op)?;
    if info.traits.contains(Traits::SEGMENTS) {
        verify_segments(op)?;
    } else {
        verify_count("operand", info.operands, op.operands().len())?;
    }
    verify_count("result", info.results, op.body.results(op.op).len())?;
    verify_types(op)?;
    if info.traits.contains(Traits::ELEMENTWISE) {
        verify_elementwise(op)?;
    }
    info.verify_types.map_or(Ok(()), |verify| verify(check))
}

/// After this, the operation's groups, regions and successor operands may be read.
#[inline]
pub(super) fn verify_shape(check: &Check<'_>, signatures: &mut Signatures) -> Verdict {
    let (op, info) = (check.view, check.info());
    let signature = Signature::of(op);
    if signature.as_ref().and_then(|it| signatures.get(it)).is_none() {
        verify_signature(check)?;
        signature.into_iter().for_each(|it| signatures.insert(it, ()));
    }
    verify_regions(check)?;
    verify_successors(op)?;
    if !info.parents.is_empty() && !info.parents.contains(&check.enclosing().kind()) {
        let names: Vec<_> = info.parents.iter().map(|kind| kind.info().name).collect();
        return Err(format!("expects parent op '{}'", names.join(", ")));
    }

    if info.traits.contains(Traits::SYMBOL) {
        verify_symbol(check)?;
    }
    Ok(())
}

fn verify_inherent(op: OpRef<'_>) -> Verdict {
    let (context, info, properties) = (op.context, op.info(), op.properties());
    for entry in properties {
        let name = context.text(entry.name);
        let Some(inherent) = info.find_inherent(name) else {
            return Err(format!("has no property '{}'", name.escape_ascii()));
        };
        let is_valid = inherent.rule.accepts(context, entry.value);
        ensure!(
            is_valid,
            "attribute '{}' failed to satisfy constraint: {}",
            inherent.name,
            inherent.rule.description()
        );
    }
    for inherent in info.inherent.iter().filter(|it| matches!(it.presence, Presence::Required)) {
        let is_given = inherent
            .rule
            .is_set(op.packed())
            .unwrap_or_else(|| context.find(properties, inherent.name).is_some());
        ensure!(is_given, "requires attribute '{}'", inherent.name);
    }
    Ok(())
}

fn verify_segments(op: OpRef<'_>) -> Verdict {
    let (groups, sizes) = (op.info().operands, op.array_property(SEGMENTS));
    ensure!(sizes.len() == groups.len(), "'{SEGMENTS}' must have {} elements", groups.len());
    for (index, (group, &size)) in groups.iter().zip(sizes).enumerate() {
        let is_allowed = match group.arity {
            Arity::One => size == 1,
            Arity::Optional => size == 0 || size == 1,
            Arity::Many => size >= 0,
        };
        ensure!(is_allowed, "operand group #{index} cannot have {size} operands");
    }
    let count = op.operands().len();
    ensure!(
        sizes.iter().sum::<i64>() == count as i64,
        "operand count ({count}) does not match '{SEGMENTS}'"
    );
    Ok(())
}

#[inline]
fn verify_count(what: &str, groups: &[Group], count: usize) -> Verdict {
    let with = |arity| groups.iter().filter(|group| group.arity == arity).count();
    let fixed = with(Arity::One);
    if count == fixed {
        return Ok(());
    }
    let varying = groups.len() - fixed;
    ensure!(varying > 0, "requires {fixed} {what}s, but found {count}");
    ensure!(count > fixed, "requires at least {fixed} {what}s, but found {count}");
    let is_shared = (count - fixed).is_multiple_of(varying)
        && (with(Arity::Optional) == 0 || count == groups.len());
    ensure!(is_shared, "cannot have {count} {what}s");
    Ok(())
}

#[inline]
fn verify_types(op: OpRef<'_>) -> Verdict {
    let info = op.info();
    for (index, group) in info.operands.iter().enumerate() {
        if !matches!(group.rule, TypeRule::Any) {
            op.group_range(index).try_for_each(|at| {
                verify_type(op, group.rule, op.operand_type(at), "operand", at)
            })?;
        }
    }
    for (index, group) in info.results.iter().enumerate() {
        op.result_group(index)
            .try_for_each(|it| verify_type(op, group.rule, op.body.ty(it), "result", index))?;
    }
    Ok(())
}

#[inline]
fn verify_type(op: OpRef<'_>, rule: TypeRule, ty: Type, what: &str, index: usize) -> Verdict {
    let context = op.context;
    let type_of = |slot| match slot {
        Slot::Operand(group) => op.group(group).first().map(|&value| op.body.ty(value)),
        Slot::Result(group) => op.result_group(group).next().map(|value| op.body.ty(value)),
    };
    let wanted = match rule {
        TypeRule::Any => return Ok(()),
        TypeRule::Is(class) if (class.accepts)(context, ty) => return Ok(()),
        TypeRule::Is(class) => class.description.to_owned(),
        _ => match rule.required(context, type_of, |name| op.property(name)) {
            Some(required) if required != ty => format!("'{}'", context.type_text(required)),
            // What the rule rests on has a rule of its own.
            _ => return Ok(()),
        },
    };
    Err(format!("{what} #{index} must be {wanted}, but got '{}'", context.type_text(ty)))
}

#[inline]
fn verify_regions(check: &Check<'_>) -> Verdict {
    let (info, own) =
        (check.info(), check.nested_body().map(|id| (check.module.body(id), Region::ROOT)));
    let regions = check.body.regions_of(check.op);
    let count = regions.len() + usize::from(own.is_some());
    if count == 0 && info.regions.is_empty() {
        return Ok(());
    }
    ensure!(
        count >= info.regions.len(),
        "requires {} regions, but found {count}",
        info.regions.len()
    );
    for (index, (body, region)) in regions.map(|region| (check.body, region)).chain(own).enumerate()
    {
        let Some(blocks) = info.blocks_of(index) else {
            return Err(format!("cannot have {count} regions"));
        };
        let first = body.first_block(region);
        ensure!(blocks != Blocks::One || first.is_some(), "region #{index} must have one block");
        ensure!(
            blocks == Blocks::Any || first == body.last_block(region),
            "expects region #{index} to have 0 or 1 blocks"
        );
        if let Some((terminator, block)) = info.terminator.zip(first) {
            let is_ended = body
                .last_op(block)
                .is_some_and(|last| check.context.op(body, last).kind() == terminator);
            ensure!(is_ended, "expects regions to end with '{}'", terminator.info().name);
        }
    }
    Ok(())
}

#[inline]
fn verify_successors(op: OpRef<'_>) -> Verdict {
    let wanted = match op.info().successors {
        Successors::None if op.successors().is_empty() => return Ok(()),
        Successors::None => 0,
        Successors::Groups(groups) => groups.len(),
        Successors::Cases => {
            let sizes = op.array_property(Successors::CASE_SIZES);
            let adds_up = sizes.iter().all(|&size| size >= 0)
                && sizes.iter().sum::<i64>() == op.group(2).len() as i64;
            ensure!(adds_up, "'{}' does not match the operands", Successors::CASE_SIZES);
            1 + sizes.len()
        }
    };
    ensure!(
        op.successors().len() == wanted,
        "requires {wanted} successors, but found {}",
        op.successors().len()
    );
    for (index, (block, operands)) in op.successor_operands().enumerate() {
        let matches = op.types(operands).eq(op.types(op.body.arguments(block)));
        ensure!(
            matches,
            "has operands for successor #{index} that do not match that block's arguments"
        );
    }
    Ok(())
}

#[inline]
fn verify_elementwise(op: OpRef<'_>) -> Verdict {
    let context = op.context;
    let mut shaped = op.operand_types().filter(|&ty| context.is_vector(ty));
    let Some(first) = shaped.next() else {
        ensure!(
            !op.result_types().any(|ty| context.is_vector(ty)),
            "has a non-scalar result, but only scalar operands"
        );
        return Ok(());
    };
    let are_compatible = |one: &[i64], other: &[i64]| {
        one.len() == other.len()
            && one.iter().zip(other).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
    };
    let agrees = |ty| match (context.type_data(first), context.type_data(ty)) {
        (
            TypeData::Vector { shape, scalable, .. },
            TypeData::Vector { shape: sizes, scalable: marks, .. },
        ) => (shape, scalable) == (sizes, marks),
        (
            TypeData::Tensor { shape: Some(one), .. },
            TypeData::Tensor { shape: Some(other), .. },
        ) => are_compatible(one, other),
        (TypeData::Tensor { .. }, TypeData::Tensor { .. }) => true,
        _ => false,
    };
    ensure!(
        shaped.chain(op.result_types()).all(agrees),
        "requires the same shape for all non-scalar operands and results"
    );
    Ok(())
}

fn verify_symbol(check: &Check<'_>) -> Verdict {
    let context = check.context;
    if let Some(visibility) =
        check.property("sym_visibility").or_else(|| check.attribute("sym_visibility"))
    {
        let is_known = |text: &[u8]| matches!(text, b"public" | b"private" | b"nested");
        let is_valid = matches!(*context.attr_data(visibility), AttrData::String { text, .. } if is_known(context.text(text)));
        ensure!(is_valid, "visibility expected to be one of [\"public\", \"private\", \"nested\"]");
    }
    let parent = check.enclosing();
    let is_placed_well = check.symbol_name().is_none()
        || parent.kind().is_unknown()
        || parent.has(Traits::SYMBOL_TABLE);
    ensure!(is_placed_well, "symbol's parent must have the SymbolTable trait");
    Ok(())
}
