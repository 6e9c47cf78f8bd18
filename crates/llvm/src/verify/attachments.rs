//! The metadata that is attached to instructions.

use foldwright_ir::{Alignment, MetadataId, Op, Opcode, Type};
use foldwright_num::{FloatKind, Int};

use super::body::Checker;
use super::{Check, profile, tbaa};
use crate::module::{Attachment, AttachmentKind, Field, Module, NodeKind};

/// Whether a list of ranges may be one that holds every value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RangeKind {
    Proper,
    MayBeFull,
}

impl Checker<'_> {
    pub fn attachments(&mut self, op: Op) -> Check {
        let (module, result) = (self.module, self.body.result_type(op));
        for &attachment in module.attached(self.body.attachments(op)) {
            let Attachment { kind, node } = attachment;
            ensure!(
                self.may_have(op, kind, result),
                "!{} does not apply to this instruction",
                kind.name(self.context).escape_ascii()
            );
            match kind {
                AttachmentKind::Range => {
                    ranges(module, node, self.context.scalar(result), RangeKind::Proper)?
                }
                AttachmentKind::Prof => profile::of_instruction(module, self.body, op, node)?,
                AttachmentKind::Loop | AttachmentKind::AssignId => {}
                _ if self.memo.attachments.insert(attachment) => {
                    contents(module, attachment, &mut self.memo.tbaa)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn may_have(&self, op: Op, kind: AttachmentKind, result: Type) -> bool {
        use AttachmentKind::*;
        let opcode = self.body.opcode(op);
        let is_call = self.body.call_site(op).is_some();
        let is_plain_call = is_call && !opcode.is_terminator();
        let is_access =
            matches!(opcode, Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg);
        match kind {
            Tbaa => is_access || is_plain_call || opcode == Opcode::VaArg,
            NoAliasAddrSpace => is_access || is_plain_call,
            Mmra => is_access || opcode == Opcode::Fence || is_call && self.touches_memory(op),
            FpMath => self.context.scalar(result).is_float(),
            Range => opcode == Opcode::Load || is_call && opcode != Opcode::CallBr,
            InvariantGroup => matches!(opcode, Opcode::Load | Opcode::Store),
            NonNull | Align => opcode == Opcode::Load && result.is_pointer(),
            Dereferenceable | DereferenceableOrNull => {
                matches!(opcode, Opcode::Load | Opcode::IntToPtr) && result.is_pointer()
            }
            NoFree => opcode == Opcode::IntToPtr && result.is_pointer(),
            Captures => opcode == Opcode::Store && self.ty(self.body.operand(op, 0)).is_pointer(),
            Memprof | Callsite | CalleeType | AllocToken => is_call,
            _ => true,
        }
    }

    fn touches_memory(&self, call: Op) -> bool {
        let lists = self.module.call_attribute_lists(self.body, call);
        lists.iter().all(|&list| {
            !self.module.attributes.at(list, crate::module::Slot::Function).memory().is_empty()
        })
    }
}

/// The node that a field refers to.
pub(super) fn node_at(module: &Module, field: Field) -> Option<MetadataId> {
    field.link().filter(|&id| module.metadata.node(id).is_some())
}

/// Checks what an attachment must hold on any instruction.
fn contents(
    module: &Module,
    Attachment { kind, node }: Attachment,
    tbaa_memo: &mut tbaa::Memo,
) -> Check {
    use AttachmentKind::*;
    let (table, name) = (&module.metadata, kind.name(&module.context).escape_ascii());
    let fields = table.fields(node);
    let is_string = |&field: &Field| table.string(field).is_some();
    let is_node_of = |field, has_fields: &dyn Fn(&[Field]) -> bool| {
        node_at(module, field).is_some_and(|node| has_fields(table.fields(node)))
    };
    let only_i64 = || {
        module
            .metadata_int(*fields.first()?)
            .filter(|number| number.width() == 64 && fields.len() == 1)?
            .to_u64()
    };
    let (is_sound, expected) = match kind {
        Tbaa => return tbaa::check_tag(module, node, tbaa_memo),
        AliasScope | NoAlias => return alias_scopes(module, node),
        NoAliasAddrSpace => {
            return ranges(module, node, foldwright_ir::Type::I32, RangeKind::Proper);
        }
        Memprof => return profile::allocation_contexts(module, node),
        Callsite => return profile::call_stack(module, node),
        NonNull | NoFree => (fields.is_empty(), "nothing"),
        Dereferenceable | DereferenceableOrNull => (only_i64().is_some(), "just one i64"),
        Align => (
            only_i64()
                .is_some_and(|bytes| bytes.is_power_of_two() && bytes <= Alignment::MAX.bytes()),
            "just one i64 that is an alignment",
        ),
        FpMath => (
            matches!(*fields, [field] if is_accuracy(module, field)),
            "just one positive, finite float",
        ),
        AccessGroup => (
            fields.iter().all(|field| field.link().is_some_and(|it| is_access_group(module, it))),
            "access groups, which are distinct and empty",
        ),
        Annotation => (
            !fields.is_empty()
                && fields.iter().all(|field| {
                    is_string(field) || is_node_of(*field, &|inner| inner.iter().all(is_string))
                }),
            "strings or tuples of strings",
        ),
        Mmra => {
            let is_tag = |fields: &[Field]| fields.len() == 2 && fields.iter().all(is_string);
            (
                is_tag(fields) || fields.iter().all(|&field| is_node_of(field, &is_tag)),
                "pairs of strings",
            )
        }
        Captures => {
            let is_part = |&field: &Field| {
                matches!(
                    table.string(field),
                    Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance")
                )
            };
            (!fields.is_empty() && fields.iter().all(is_part), "the names of what is captured")
        }
        CalleeType => {
            let is_type = |fields: &[Field]| {
                fields.len() == 2
                    && table.string(fields[1]).is_some_and(|name| name.ends_with(b".generalized"))
            };
            (fields.iter().all(|&field| is_node_of(field, &is_type)), "generalized function types")
        }
        AllocToken => (
            matches!(fields, [name, flag] if is_string(name) && module.metadata_int(*flag).is_some()),
            "a string and an integer",
        ),
        _ => (true, ""),
    };
    ensure!(is_sound, "!{name} must hold {expected}");
    Ok(())
}

fn is_accuracy(module: &Module, field: Field) -> bool {
    let float =
        module.metadata.constant(field).and_then(|constant| module.context.as_float(constant));
    let accuracy = float
        .filter(|float| float.kind() == FloatKind::Single)
        .map(|float| f32::from_bits(float.bits() as u32));
    accuracy.is_some_and(|accuracy| accuracy.is_finite() && accuracy > 0.0)
}

fn is_access_group(module: &Module, id: MetadataId) -> bool {
    module
        .metadata
        .node(id)
        .is_some_and(|node| node.kind == NodeKind::Tuple && node.distinct && node.fields.is_empty())
}

pub(super) fn alias_scopes(module: &Module, list: MetadataId) -> Check {
    let table = &module.metadata;
    let is_identity = |node, field| field == Field::Link(node) || table.string(field).is_some();
    let are_names = |fields: &[Field]| {
        fields.len() <= 1 && fields.iter().all(|&field| table.string(field).is_some())
    };
    for &field in table.fields(list) {
        let scope = node_at(module, field).ok_or("a list of scopes must hold nodes")?;
        let domain = match table.fields(scope) {
            [identity, domain, names @ ..] if is_identity(scope, *identity) && are_names(names) => {
                node_at(module, *domain)
            }
            _ => None,
        };
        let domain =
            domain.ok_or("a scope must hold itself or a string, a domain, and perhaps a name")?;
        ensure!(
            matches!(table.fields(domain), [identity, names @ ..] if is_identity(domain, *identity) && are_names(names)),
            "a domain must hold itself or a string, and perhaps a name"
        );
    }
    Ok(())
}

/// Checks a list of half-open ranges of the integer type `ty`, which may wrap.
pub(super) fn ranges(module: &Module, node: MetadataId, ty: Type, kind: RangeKind) -> Check {
    let (pairs, rest) = module.metadata.fields(node).as_chunks();
    ensure!(!pairs.is_empty() && rest.is_empty(), "a list of ranges must hold pairs of bounds");
    let bound =
        |field| module.metadata_int(field).filter(|number| Some(number.width()) == ty.int_width());
    let bounds = |[low, high]: [Field; 2]| {
        bound(low).zip(bound(high)).ok_or("a range's bounds must be integers of the value's type")
    };
    let mut previous = None;
    for &pair in pairs {
        let range @ (low, high) = bounds(pair)?;
        ensure!(
            low != high || kind == RangeKind::MayBeFull && low.is_all_ones(),
            "a range cannot be empty or hold every value"
        );
        if let Some(earlier @ (earlier_low, _)) = previous.replace(range) {
            ensure!(
                low.signed_cmp(earlier_low).is_gt() && are_apart(earlier, range),
                "ranges must ascend, and neither overlap nor touch"
            );
        }
    }
    if let [first, _, .., last] = *pairs {
        ensure!(
            are_apart(bounds(first)?, bounds(last)?),
            "the last range cannot overlap or touch the first"
        );
    }
    Ok(())
}

fn are_apart(one: (&Int, &Int), other: (&Int, &Int)) -> bool {
    let ends_before = |(low, high): (&Int, &Int), start: &Int| {
        low != high && (high - low).unsigned_cmp(&(start - low)).is_lt()
    };
    ends_before(one, other.0) && ends_before(other, one.0)
}
