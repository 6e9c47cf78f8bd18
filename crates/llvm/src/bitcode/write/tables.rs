//! The blocks of types and of attributes.

use foldwright_ir::{StructBody, Type, TypeKind};

use super::numbering::{Numbering, Table};
use super::stream::{Stream, letters, range};
use crate::bitcode::codes::{
    FUNCTION_PLACE, MEMORY_VERSION_SHIFT, Member, attribute, block, folded, minor, types,
};
use crate::module::{Attribute, AttributeKind, AttributeSetId};

/// The layout of `memory(...)` that has a place for `errno`.
const MEMORY_VERSION: u64 = 1;

impl Numbering<'_> {
    pub fn write_types(&self, out: &mut Stream) {
        out.block(block::TYPES, |out| {
            out.record(types::COUNT, &[self.types.items.len() as u64]);
            self.types.items.iter().for_each(|&ty| self.write_type(out, ty));
        });
    }

    fn write_type(&self, out: &mut Stream, ty: Type) {
        let context = &*self.module.context;
        let after = |first: &[u64], parts: &[Type]| {
            Vec::from_iter(first.iter().copied().chain(parts.iter().map(|&it| self.ty(it))))
        };
        let fields = |body: StructBody<'_>| after(&[body.packed.into()], body.fields);
        if let TypeKind::Named { name: Some(name), .. } | TypeKind::Target { name, .. } =
            context.kind(ty)
        {
            out.record(types::NAME, context.text(name));
        }
        let (code, numbers) = match context.kind(ty) {
            TypeKind::Int(width) => (types::INTEGER, vec![width.into()]),
            TypeKind::Float(kind) => (kind.code() as u32, vec![]),
            TypeKind::Keyword(keyword) => (keyword.code() as u32, vec![]),
            TypeKind::Pointer(space) => (types::POINTER, vec![space.into()]),
            TypeKind::Array { element, length } => (types::ARRAY, vec![length, self.ty(element)]),
            TypeKind::Vector { element, lanes, scalable } => {
                (types::VECTOR, vec![lanes.into(), self.ty(element), scalable.into()])
            }
            TypeKind::Struct(body) => (types::STRUCT, fields(body)),
            TypeKind::Named { body: Some(body), .. } => (types::NAMED_STRUCT, fields(body)),
            TypeKind::Named { body: None, .. } => (types::OPAQUE, vec![0]),
            TypeKind::Function { result, parameters, variadic } => {
                (types::FUNCTION, after(&[variadic.into(), self.ty(result)], parameters))
            }
            TypeKind::Target { types, numbers, .. } => {
                let numbers = context.indices(numbers).iter().map(|&it| it.into());
                (
                    types::TARGET,
                    after(&[types.len() as u64], types).into_iter().chain(numbers).collect(),
                )
            }
            TypeKind::Dialect { .. } => unreachable!("LLVM IR has none of MLIR's types"),
        };
        out.record(code, &numbers);
    }

    /// A group is one set at one place, and a list names its groups.
    pub fn write_attributes(&self, out: &mut Stream) {
        let (table, mut groups) = (&self.module.attributes, Table::default());
        let mut number = |list| {
            let filled =
                table.sets_of(list).iter().zip(0u64..).filter(|it| *it.0 != AttributeSetId::EMPTY);
            filled.map(|(&set, place)| groups.add((set, place)) + 1).collect::<Vec<_>>()
        };
        let lists: Vec<_> = self.attribute_lists.items.iter().map(|&list| number(list)).collect();
        out.block(block::ATTRIBUTE_GROUPS, |out| {
            for (&(set, place), id) in groups.items.iter().zip(1..) {
                let mut numbers = vec![id, place.checked_sub(1).unwrap_or(FUNCTION_PLACE)];
                table
                    .set(set)
                    .as_slice()
                    .iter()
                    .for_each(|it| self.push_attribute(&mut numbers, it));
                out.record(minor::ATTRIBUTE_GROUP, &numbers);
            }
        });
        out.block(block::ATTRIBUTE_LISTS, |out| {
            lists.iter().for_each(|list| out.record(minor::ATTRIBUTE_LIST, list))
        });
    }

    fn push_attribute(&self, numbers: &mut Vec<u64>, attribute: &Attribute) {
        let terminated =
            |symbol| Vec::from_iter(letters(self.module.context.text(symbol)).chain([0]));
        let (form, rest) = match *attribute {
            Attribute::Flag(_) => (attribute::FLAG, vec![]),
            Attribute::Type(_, ty) => (attribute::TYPE, vec![self.ty(ty)]),
            Attribute::Number(AttributeKind::Memory, bits) => {
                (attribute::NUMBER, vec![MEMORY_VERSION << MEMORY_VERSION_SHIFT | bits])
            }
            Attribute::Number(AttributeKind::Captures, bits) => {
                (attribute::NUMBER, vec![(bits as u8).rotate_left(4).into()])
            }
            Attribute::Number(_, number) => (attribute::NUMBER, vec![number]),
            Attribute::Range(ref lower, ref upper) => (attribute::RANGE, range(lower, upper)),
            Attribute::Initializes(ref ranges) => {
                let bounds =
                    ranges.iter().flat_map(|&(lower, upper)| [folded(lower), folded(upper)]);
                (attribute::RANGES, [ranges.len() as u64, 64].into_iter().chain(bounds).collect())
            }
            Attribute::Text(key, value) if self.module.context.text(value).is_empty() => {
                (attribute::KEY, terminated(key))
            }
            Attribute::Text(key, value) => {
                (attribute::KEY_AND_VALUE, [terminated(key), terminated(value)].concat())
            }
        };
        numbers.push(form.into());
        numbers.extend(attribute.kind().map(AttributeKind::code));
        numbers.extend(rest);
    }
}
