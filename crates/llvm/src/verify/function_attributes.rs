//! The attributes of a function or a call as a whole.

use super::types::Signature;
use super::{Check, attributes};
use crate::module::AttributeKind::{self, *};
use crate::module::{Attribute, AttributeSet, Module, Slot};

const CONFLICTS: [(AttributeKind, AttributeKind); 7] = [
    (NoInline, AlwaysInline),
    (OptNone, OptSize),
    (OptNone, MinSize),
    (OptNone, OptDebug),
    (OptDebug, OptSize),
    (OptDebug, MinSize),
    (SanitizeRealtime, SanitizeRealtimeBlocking),
];

/// A function has at most one string attribute of each group. Keys lack their `aarch64_`.
const EXCLUSIVE_AARCH64_KEYS: [&[&str]; 3] = [
    &["pstate_sm_enabled", "pstate_sm_compatible"],
    &["new_za", "in_za", "inout_za", "out_za", "preserves_za", "za_state_agnostic"],
    &["new_zt0", "in_zt0", "inout_zt0", "out_zt0", "preserves_zt0", "za_state_agnostic"],
];

// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const REALLOCATES: u64 = 2;
const FREES: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ZEROED: u64 = 16;
const ALIGNED: u64 = 32;

#[inline]
pub(super) fn check(module: &Module, set: &AttributeSet, signature: Signature<'_>) -> Check {
    if set.as_slice().is_empty() {
        return Ok(());
    }
    attributes::check_pairs(set, &CONFLICTS)?;
    ensure!(!set.has(OptNone) || set.has(NoInline), "'optnone' needs 'noinline'");
    for attribute in set.as_slice() {
        if let Some(kind) = attribute.kind() {
            ensure!(
                attributes::fits_function(kind),
                "'{}' does not apply to a function",
                kind.keyword()
            );
        }
        match *attribute {
            Attribute::Number(AllocSize, packed) => alloc_size(packed, signature)?,
            Attribute::Number(AllocKind, bits) => alloc_kind(bits)?,
            // Two zeros bound nothing.
            Attribute::Number(VScaleRange, packed @ 1..) => vscale_range(packed)?,
            Attribute::Text(key, value) => {
                text(module, set, module.context.text(key), module.context.text(value), signature)?
            }
            _ => {}
        }
    }
    Ok(())
}

fn halves(packed: u64) -> [u32; 2] {
    [(packed >> 32) as u32, packed as u32]
}

fn alloc_size(packed: u64, signature: Signature<'_>) -> Check {
    let [size, count] = halves(packed);
    let is_integer =
        |index: u32| signature.parameters.get(index as usize).is_some_and(|ty| ty.is_int());
    ensure!(
        is_integer(size) && (count == u32::MAX || is_integer(count)),
        "'allocsize' must name integer parameters"
    );
    Ok(())
}

fn alloc_kind(bits: u64) -> Check {
    ensure!(
        (bits & (ALLOCATES | REALLOCATES | FREES)).is_power_of_two(),
        "'allockind' needs just one of alloc, realloc and free"
    );
    ensure!(
        bits & FREES == 0 || bits & (UNINITIALIZED | ZEROED | ALIGNED) == 0,
        "'allockind' cannot qualify free"
    );
    ensure!(
        bits & UNINITIALIZED == 0 || bits & ZEROED == 0,
        "'allockind' cannot be both zeroed and uninitialized"
    );
    Ok(())
}

fn vscale_range(packed: u64) -> Check {
    let [least, most] = halves(packed);
    ensure!(
        least.is_power_of_two() && (most == 0 || most.is_power_of_two() && least <= most),
        "the bounds of 'vscale_range' must be powers of two, in order"
    );
    Ok(())
}

fn text(
    module: &Module,
    set: &AttributeSet,
    key: &[u8],
    value: &[u8],
    signature: Signature<'_>,
) -> Check {
    let is_valid = match key {
        b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"no-jump-tables"
        | b"no-inline-line-tables"
        | b"profile-sample-accurate"
        | b"use-sample-profile"
        | b"loader-replaceable"
        | b"marked_for_windows_hot_patching"
        | b"allow_direct_access_in_hot_patch_function" => matches!(value, b"" | b"true" | b"false"),
        b"branch-target-enforcement" | b"branch-protection-pauth-lr" | b"guarded-control-stack" => {
            matches!(value, b"" | b"true" | b"false")
        }
        b"frame-pointer" => {
            matches!(value, b"all" | b"non-leaf" | b"none" | b"reserved" | b"non-leaf-no-reserve")
        }
        b"patchable-function-prefix" | b"patchable-function-entry" | b"warn-stack-size" => {
            unsigned(value).is_some()
        }
        b"patchable-function-entry-section" => !value.is_empty(),
        b"sign-return-address" => matches!(value, b"none" | b"all" | b"non-leaf"),
        b"sign-return-address-key" => {
            ensure!(
                value_of(module, set, b"sign-return-address").is_some(),
                "\"sign-return-address-key\" needs \"sign-return-address\""
            );
            matches!(value, b"a_key" | b"b_key")
        }
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            value.splitn(2, |&byte| byte == b',').all(|mode| {
                matches!(mode, b"" | b"ieee" | b"preserve-sign" | b"positive-zero" | b"dynamic")
            })
        }
        b"vector-function-abi-variant" => value
            .split(|&byte| byte == b',')
            .all(|name| vector_variant_arity(name) == Some(signature.parameters.len())),
        b"modular-format" => is_modular_format(value, signature),
        b"alloc-variant-zeroed" => return zeroed_variant(module, set, value, signature),
        _ if key.starts_with(b"aarch64_") => return aarch64_state(module, set),
        _ => true,
    };
    ensure!(is_valid, "\"{}\" cannot be \"{}\"", key.escape_ascii(), value.escape_ascii());
    Ok(())
}

fn unsigned(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok().filter(|text| !text.starts_with('+'))?.parse().ok()
}

pub(super) fn value_of<'m>(module: &'m Module, set: &AttributeSet, key: &[u8]) -> Option<&'m [u8]> {
    set.text(module.context.symbol(key)).map(|value| module.context.text(value))
}

fn aarch64_state(module: &Module, set: &AttributeSet) -> Check {
    for group in EXCLUSIVE_AARCH64_KEYS {
        let mut present = group
            .iter()
            .filter(|key| value_of(module, set, format!("aarch64_{key}").as_bytes()).is_some());
        if let (Some(one), Some(other)) = (present.next(), present.next()) {
            refuse!("\"aarch64_{one}\" and \"aarch64_{other}\" exclude each other");
        }
    }
    Ok(())
}

fn zeroed_variant(
    module: &Module,
    set: &AttributeSet,
    name: &[u8],
    signature: Signature<'_>,
) -> Check {
    ensure!(!name.is_empty(), "\"alloc-variant-zeroed\" needs a function's name");
    let Some(variant) = module.globals.named(name).map(|id| &module.globals[id]) else {
        return Ok(());
    };
    let Some(function) = variant.as_function() else { return Ok(()) };
    let theirs = module.attributes.at(function.attributes, Slot::Function);
    let family = value_of(module, set, b"alloc-family");
    ensure!(
        family.is_none() || family == value_of(module, theirs, b"alloc-family"),
        "a zeroed variant must be of the same \"alloc-family\""
    );
    ensure!(
        theirs.number(AllocKind).is_some_and(|bits| bits & ZEROED != 0),
        "a zeroed variant needs allockind(\"zeroed\")"
    );
    ensure!(
        super::types::signature(&module.context, variant.value_type)? == signature,
        "a zeroed variant must have the same type"
    );
    Ok(())
}

/// `kind,format index,first argument index,implementation,name[,aspect...]`
fn is_modular_format(value: &[u8], signature: Signature<'_>) -> bool {
    let fields: Vec<&[u8]> = value.split(|&byte| byte == b',').collect();
    let limit = signature.parameters.len() + usize::from(signature.variadic);
    fields.len() >= 5 && unsigned(fields[2]).is_some_and(|first| first as usize <= limit)
}

/// The number of parameters in a name of the form `_ZGV<isa><mask><lanes><parameters>_<name>`.
fn vector_variant_arity(name: &[u8]) -> Option<usize> {
    let rest = name.strip_prefix(b"_ZGV")?;
    let rest = rest.strip_prefix(b"_LLVM_").or_else(|| rest.get(1..))?;
    let [b'M' | b'N', b'x' | b'1'..=b'9', rest @ ..] = rest else { return None };
    let parameters = &rest[..memchr::memchr(b'_', rest)?];
    let count = parameters.iter().filter(|letter| b"vlRLUu".contains(letter)).count();
    (count > 0).then_some(count)
}
