//! What becomes of each attribute of an operation.

use foldwright_ir::{Alignment, AttributeList};
use foldwright_llvm::module::{Attribute, AttributeKind, AttributeSetId, MemoryEffects};
use foldwright_llvm::text::convention_named;
use foldwright_mlir::model::{Attr, AttrData, NamedAttr, OpRef};

use crate::{Translated, Translator};

/// Dropping one of these can only cost speed.
const HINTS: &str = "access_groups alias_scopes noalias_scopes tbaa loop_annotation dereferenceable invariantGroup \
    dbg_exprs function_entry_count no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math prefer_vector_width \
    reciprocal_estimates";

/// These would change what the program does or how it links, and have no translation here.
const UNTRANSLATED: &str = "comdat target_specific_attrs personality garbageCollector denormal_fp_math denormal_fp_math_f32 \
    fp_contract frame_pointer instrument_function_entry instrument_function_exit intel_reqd_sub_group_size \
    reqd_work_group_size target_features uwtable_kind vec_type_hint vscale_range work_group_size_hint arm_in_za \
    arm_inout_za arm_locally_streaming arm_new_za arm_out_za arm_preserves_za arm_streaming arm_streaming_compatible";

const SWITCHES: [(&str, AttributeKind); 7] = [
    ("always_inline", AttributeKind::AlwaysInline),
    ("no_inline", AttributeKind::NoInline),
    ("inline_hint", AttributeKind::InlineHint),
    ("convergent", AttributeKind::Convergent),
    ("no_unwind", AttributeKind::NoUnwind),
    ("will_return", AttributeKind::WillReturn),
    ("optimize_none", AttributeKind::OptNone),
];

const LOCATIONS: [(&str, MemoryEffects); 6] = [
    ("argMem", MemoryEffects::ARGUMENT),
    ("inaccessibleMem", MemoryEffects::INACCESSIBLE),
    ("errnoMem", MemoryEffects::ERRNO),
    ("other", MemoryEffects::OTHER),
    ("targetMem0", MemoryEffects::TARGET_0),
    ("targetMem1", MemoryEffects::TARGET_1),
];

fn untranslated(name: &[u8]) -> String {
    format!("has the attribute '{}', which cannot be translated", name.escape_ascii())
}

/// `other = none, argMem = read, ...`
fn memory_effects(text: &[u8]) -> Option<MemoryEffects> {
    str::from_utf8(text).ok()?.split(',').try_fold(MemoryEffects::all(), |effects, entry| {
        let (name, access) = entry.split_once('=')?;
        let &(_, location) = LOCATIONS.iter().find(|it| it.0 == name.trim())?;
        let access =
            ["none", "read", "write", "readwrite"].iter().position(|&it| it == access.trim())?;
        Some(
            (effects - location)
                | MemoryEffects::from_bits_truncate(access as u64 * MemoryEffects::READ.bits())
                    & location,
        )
    })
}

pub fn alignment(op: OpRef<'_>) -> Translated<Option<Alignment>> {
    let check = |bytes: i64| {
        Some(Alignment::of(bytes as u64))
            .filter(|it| it.bytes() == bytes as u64)
            .ok_or("has an alignment that is no power of two up to 2^32")
    };
    Ok(op.int_property("alignment").filter(|&it| it != 0).map(check).transpose()?)
}

impl Translator<'_> {
    /// Refuses the properties that have no translation, and notes the hints.
    pub fn screen(&self, op: OpRef<'_>) -> Translated<()> {
        let is_kept_only = |entry: &&NamedAttr| {
            !matches!(
                self.context.attr_data(entry.value),
                AttrData::Type(_) | AttrData::DenseArray { .. }
            )
        };
        for &NamedAttr { name: symbol, .. } in op.properties().iter().filter(is_kept_only) {
            let name = self.context.text(symbol);
            let is_in = |list: &str| list.split(' ').any(|it| it.as_bytes() == name);
            if name == b"value" {
                continue;
            } else if is_in(UNTRANSLATED) {
                return Err(untranslated(name));
            } else if is_in(HINTS) && self.dropped.borrow().iter().all(|it| it.0 != symbol) {
                self.dropped.borrow_mut().push((symbol, op.location()));
            }
        }
        Ok(())
    }

    pub fn convention(&self, op: OpRef<'_>) -> Translated<u16> {
        let word = self.keyword(op, "CConv", "cconv").unwrap_or(b"ccc");
        let numbered = || str::from_utf8(word.strip_prefix(b"cc_")?).ok()?.parse().ok();
        convention_named(word)
            .or_else(|| convention_named(word.strip_suffix(b"cc")?))
            .or_else(numbered)
            .ok_or_else(|| untranslated(word))
    }

    /// The attributes of a function or a call, with those of its result and its parameters.
    pub fn attribute_list(&self, op: OpRef<'_>) -> Translated<AttributeList> {
        let dictionaries =
            |name| op.property(name).and_then(|it| self.context.as_array(it)).unwrap_or_default();
        let result = dictionaries("res_attrs")
            .first()
            .map_or(Ok(AttributeSetId::EMPTY), |&it| self.value_attributes(it));
        let parameters = dictionaries("arg_attrs").iter().map(|&it| self.value_attributes(it));
        let sets: Vec<_> = [self.function_attributes(op), result]
            .into_iter()
            .chain(parameters)
            .collect::<Translated<_>>()?;
        Ok(self.module.attributes.list(&sets))
    }

    fn function_attributes(&self, op: OpRef<'_>) -> Translated<AttributeSetId> {
        let target = &*self.module.context;
        let mut all = Vec::from_iter(
            SWITCHES
                .iter()
                .filter(|it| op.property(it.0).is_some())
                .map(|it| Attribute::Flag(it.1)),
        );
        for (name, key) in [("target_cpu", "target-cpu"), ("tune_cpu", "tune-cpu")] {
            all.extend(
                self.symbol(op, name)
                    .map(|value| Attribute::Text(target.symbol(key.as_bytes()), value)),
            );
        }
        if op.property("memory_effects").is_some() {
            let effects = self
                .keyword(op, "memory_effects", "memory_effects")
                .and_then(memory_effects)
                .ok_or_else(|| untranslated(b"memory_effects"))?;
            all.extend(
                (!effects.is_all())
                    .then_some(Attribute::Number(AttributeKind::Memory, effects.bits())),
            );
        }
        for &entry in
            op.property("passthrough").and_then(|it| self.context.as_array(it)).unwrap_or_default()
        {
            all.push(self.passed_through(entry).ok_or_else(|| untranslated(b"passthrough"))?);
        }
        Ok(self.module.attribute_set(&all))
    }

    /// `"key"` or `["key", "value"]`.
    fn passed_through(&self, entry: Attr) -> Option<Attribute> {
        let text = |attr| Some(self.context.text(self.context.as_string(attr)?));
        let (key, value) = match self.context.as_array(entry) {
            Some(&[key, value]) => (text(key)?, text(value)?),
            _ => (text(entry)?, &[][..]),
        };
        match AttributeKind::from_keyword(key) {
            Some(kind) => {
                (value.is_empty() && kind < AttributeKind::ByRef).then_some(Attribute::Flag(kind))
            }
            None => Some(Attribute::Text(
                self.module.context.symbol(key),
                self.module.context.symbol(value),
            )),
        }
    }

    /// The entries of other dialects say nothing to LLVM.
    fn value_attributes(&self, dictionary: Attr) -> Translated<AttributeSetId> {
        use AttributeKind::{
            Align, AlignStack, ByRef, Captures, Dereferenceable, DereferenceableOrNull,
        };
        let mut all = Vec::new();
        for entry in self.context.entries(Some(dictionary)) {
            let Some(name) = self.context.text(entry.name).strip_prefix(b"llvm.") else { continue };
            let number = self.context.as_i64(entry.value).map(|it| it as u64).filter(|&it| it > 0);
            all.push(
                match (
                    AttributeKind::from_keyword(name),
                    self.context.attr_data(entry.value),
                    number,
                ) {
                    (None, AttrData::Unit, _) if name == b"nocapture" => {
                        Attribute::Number(Captures, 0)
                    }
                    (Some(kind), AttrData::Unit, _) if kind < ByRef => Attribute::Flag(kind),
                    (Some(kind), &AttrData::Type(ty), _) if kind.takes_type() => {
                        Attribute::Type(kind, self.ty(ty)?)
                    }
                    (Some(kind @ (Align | AlignStack)), _, Some(bytes))
                        if Alignment::of(bytes).bytes() == bytes =>
                    {
                        Attribute::Number(kind, bytes)
                    }
                    (Some(kind @ (Dereferenceable | DereferenceableOrNull)), _, Some(bytes)) => {
                        Attribute::Number(kind, bytes)
                    }
                    _ => return Err(untranslated(self.context.text(entry.name))),
                },
            );
        }
        Ok(self.module.attribute_set(&all))
    }
}
