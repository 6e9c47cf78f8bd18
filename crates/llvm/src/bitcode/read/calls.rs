//! `call`, `invoke` and `callbr`, and the debug records that replaced some calls.

use foldwright_ir::{
    Assignment, CallSite, ConstantKind, DebugRecord, Detail, MetadataId, NewOp, Opcode, RecordKind,
    TailCall, Type, TypeKind, Value,
};
use smallvec::{SmallVec, smallvec};

use super::body::BodyReader;
use super::globals::LAST_CONVENTION;
use super::metadata::Local;
use super::stream::Record;
use super::{Result, fail, lookup};
use crate::bitcode::codes::{self, METADATA_MARK, call, function};
use crate::module::Field;
use crate::upgrade::ARGUMENT_LIST;

impl BodyReader<'_, '_> {
    pub fn call(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (context, attributes, bits) = (
            &*self.reader.module.context,
            self.reader.attribute_list(record.number()?)?,
            record.number()?,
        );
        let has = |bit: u32| bits >> bit & 1 != 0;
        let (opcode, convention, successors) = match record.code {
            function::CALL => (Opcode::Call, bits >> 1, 0),
            function::INVOKE => (Opcode::Invoke, bits, 2),
            _ => {
                self.gather_block(record)?;
                (Opcode::CallBr, bits >> 1, record.number()?)
            }
        };
        (0..successors).try_for_each(|_| self.gather_block(record))?;
        let is_call = opcode == Opcode::Call;
        let flags = codes::flags_from_code(
            opcode,
            if is_call && has(call::HAS_FLAGS) { record.number()? } else { 0 },
        );
        let markers = [
            (call::NO_TAIL, TailCall::NoTail),
            (call::MUST_TAIL, TailCall::MustTail),
            (call::TAIL, TailCall::Tail),
        ];
        let tail =
            markers.into_iter().find(|it| is_call && has(it.0)).map_or(TailCall::None, |it| it.1);
        let (signature, callee) = (self.reader.ty(record.number()?)?, self.typed_value(record)?);
        let TypeKind::Function { result, parameters, variadic } = context.kind(signature) else {
            return fail("a call needs a function's type");
        };
        for &ty in parameters {
            if ty == Type::METADATA {
                self.gather_metadata(record)?
            } else {
                self.gather_of(record, ty)?
            }
        }
        while variadic && record.has_more() {
            self.gather_any(record)?;
        }
        let (table, bundled) = &mut self.scratch.bundles;
        let bundles = (!table.is_empty()).then(|| context.index_list(table));
        table.clear();
        self.scratch.operands.append(bundled);
        self.scratch.operands.push(callee);
        let site = CallSite {
            signature,
            attributes,
            bundles,
            convention: (convention & LAST_CONVENTION) as u16,
            tail,
        };
        self.make(NewOp::new(opcode, &[]).flags(flags).detail(Detail::Call(site)), result)
    }

    /// Reads a bundle, which belongs to the next call.
    pub fn bundle(&mut self, record: &mut Record<'_>) -> Result<()> {
        let &tag = lookup(&self.reader.bundle_tags, record.number()?, "tag of a bundle")?;
        while record.has_more() {
            self.gather_any(record)?;
        }
        self.scratch.bundles.0.extend([tag.index(), self.scratch.operands.len() as u32]);
        self.scratch.bundles.1.append(&mut self.scratch.operands);
        Ok(())
    }

    /// Reads a value with its type, or metadata with its mark, as the next operand.
    pub fn gather_any(&mut self, record: &mut Record<'_>) -> Result<()> {
        if record.rest().first() != Some(&METADATA_MARK) {
            return self.gather(record).map(drop);
        }
        record.number()?;
        self.gather_metadata(record)
    }

    /// A local value stands for the metadata that wraps it, and a `!DIArgList` becomes a bundle.
    fn gather_metadata(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (index, module) = (self.index_at(record.number()?), &self.reader.module);
        let operand = match self.metadata.locals.get(&index) {
            Some(&Local::Value(index, ty)) => self.value_at(index, ty)?,
            Some(Local::List(_)) => {
                let (values, _) = self.described_values(index)?;
                self.scratch
                    .bundles
                    .0
                    .extend([module.context.symbol(ARGUMENT_LIST).index(), values.len() as u32]);
                self.scratch.bundles.1.extend(values);
                self.wrapped(module.metadata.tuple([]))
            }
            None => self.wrapped(self.reader.vertex(&self.metadata.ids, index)?),
        };
        self.scratch.operands.push(operand);
        Ok(())
    }

    fn wrapped(&self, id: MetadataId) -> Value {
        self.reader.module.context.intern_constant(Type::METADATA, ConstantKind::Metadata(id))
    }

    /// The value that some metadata wraps, or else that metadata as a value.
    fn described_value(&mut self, index: u64) -> Result<Value> {
        if let Some(&Local::Value(index, ty)) = self.metadata.locals.get(&index) {
            return self.value_at(index, ty);
        }
        let id = self.reader.vertex(&self.metadata.ids, index)?;
        Ok(self
            .reader
            .module
            .metadata
            .constant(Field::Link(id))
            .unwrap_or_else(|| self.wrapped(id)))
    }

    /// The values that a debug record is about, and whether they are a list.
    fn described_values(&mut self, index: u64) -> Result<(SmallVec<[Value; 2]>, bool)> {
        let Some(Local::List(indices)) = self.metadata.locals.get(&index).cloned() else {
            return Ok((smallvec![self.described_value(index)?], false));
        };
        let values: SmallVec<_> =
            indices.into_iter().map(|it| self.described_value(it)).collect::<Result<_>>()?;
        if values.iter().any(|&it| self.body.ty(it) == Type::METADATA) {
            fail("a '!DIArgList' holds only values")
        } else {
            Ok((values, true))
        }
    }

    fn next_node(&self, record: &mut Record<'_>) -> Result<MetadataId> {
        self.reader.node(&self.metadata.ids, record.number()?)
    }

    /// Reads a debug record, which comes before the instruction that was read last.
    pub fn debug_record(&mut self, kind: RecordKind, record: &mut Record<'_>) -> Result<()> {
        let (location, variable) = (self.next_node(record)?, self.next_node(record)?);
        let expression = (kind != RecordKind::Label).then(|| self.next_node(record)).transpose()?;
        let (values, is_list) = match kind {
            RecordKind::Label => (smallvec![], false),
            _ if record.code == function::SIMPLE_VALUE_RECORD => {
                (smallvec![self.typed_value(record)?], false)
            }
            _ => self.described_values(record.number()?)?,
        };
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let (id, address_expression) = (self.next_node(record)?, self.next_node(record)?);
            assignment = Some(Box::new(Assignment {
                id,
                address: self.described_value(record.number()?)?,
                address_expression,
            }));
        }
        self.body.add_record(
            self.last_op()?,
            DebugRecord { kind, values, is_list, variable, expression, assignment, location },
        );
        Ok(())
    }
}
