//! Keeps debug records true when the value that they name is erased.

use foldwright_ir::{Body, DebugRecord, MetadataId, Op, Opcode, RecordKind, Value};

use super::debug_expression::{DebugExpression, Program, adding};
use crate::Scope;
use crate::module::dwarf;

/// An expression that would grow longer than this is given up.
const LONGEST_PROGRAM: usize = 64;
/// The records of a value that has more are given up, or a chain of casts would take square time.
const MOST_RECORDS: usize = 128;

impl Scope<'_> {
    /// Puts the debug records of an instruction's result in terms of its first operand, if a
    /// debugger can compute the one from the other.
    pub fn salvage_records(&self, body: &mut Body, op: Op) {
        let Some(result) = body.first_result(op) else { return };
        let records = body.records_of(result);
        if records.is_empty() || records.len() > MOST_RECORDS {
            return;
        }
        let Some(prefix) = self.program_of(body, op) else { return };
        let source = body.operand(op, 0);
        for record in records {
            let salvaged =
                body.record(record).and_then(|it| self.salvaged(it, result, source, &prefix));
            if let Some(contents) = salvaged {
                body.set_record(record, contents);
            }
        }
    }

    fn salvaged(
        &self,
        record: &DebugRecord,
        result: Value,
        source: Value,
        prefix: &[u64],
    ) -> Option<DebugRecord> {
        let mut record = record.clone();
        let is_value = matches!(record.kind, RecordKind::Value | RecordKind::Assign);
        for (index, value) in record.values.iter_mut().enumerate().filter(|it| *it.1 == result) {
            *value = source;
            record.expression = Some(self.extended(record.expression?, index, prefix, is_value)?);
        }
        if let Some(assignment) = record.assignment.as_mut().filter(|it| it.address == result) {
            assignment.address = source;
            assignment.address_expression =
                self.extended(assignment.address_expression, 0, prefix, false)?;
        }
        Some(record)
    }

    fn extended(
        &self,
        node: MetadataId,
        argument: usize,
        prefix: &[u64],
        is_value: bool,
    ) -> Option<MetadataId> {
        let mut expression = DebugExpression::read(self.module, node)?;
        // Nothing may come before an entry value.
        if expression.program.first() == Some(&dwarf::OP_ENTRY_VALUE) {
            return None;
        }
        expression.prepend(argument, prefix);
        expression.is_value |= is_value && !prefix.is_empty();
        (expression.program.len() <= LONGEST_PROGRAM).then(|| expression.intern(self.module))
    }

    /// The program that computes an instruction's result from its first operand.
    fn program_of(&self, body: &Body, op: Op) -> Option<Program> {
        if self.context.is_vector(body.result_type(op)) {
            return None;
        }
        match body.opcode(op) {
            Opcode::Gep => {
                self.gep_constant_offset(body, self.as_gep(body, body.result(op))?).map(adding)
            }
            opcode if opcode.is_cast() => self.program_of_cast(body, op),
            opcode if opcode.is_binary() => {
                program_with_constant(opcode, self.context.as_int(body.operand(op, 1))?.to_i64()?)
            }
            _ => None,
        }
    }

    fn program_of_cast(&self, body: &Body, cast: Op) -> Option<Program> {
        let encoding = match body.opcode(cast) {
            Opcode::Bitcast => return Some(Program::new()),
            Opcode::SExt => dwarf::ATE_SIGNED,
            Opcode::ZExt | Opcode::Trunc | Opcode::PtrToInt | Opcode::IntToPtr => {
                dwarf::ATE_UNSIGNED
            }
            _ => return None,
        };
        let from = self.module.layout_of(body.ty(body.operand(cast, 0)))?.bits;
        let to = self.module.layout_of(body.result_type(cast))?.bits;
        let conversion = [dwarf::OP_CONVERT, from, encoding, dwarf::OP_CONVERT, to, encoding];
        Some(if from == to { Program::new() } else { Program::from_slice(&conversion) })
    }
}

fn program_with_constant(opcode: Opcode, constant: i64) -> Option<Program> {
    let operation = match opcode {
        Opcode::Add => return Some(adding(constant)),
        Opcode::Sub => return Some(adding(constant.wrapping_neg())),
        Opcode::Mul => dwarf::OP_MUL,
        Opcode::SDiv => dwarf::OP_DIV,
        Opcode::SRem => dwarf::OP_MOD,
        Opcode::And => dwarf::OP_AND,
        Opcode::Or => dwarf::OP_OR,
        Opcode::Xor => dwarf::OP_XOR,
        Opcode::Shl => dwarf::OP_SHL,
        Opcode::LShr => dwarf::OP_SHR,
        Opcode::AShr => dwarf::OP_SHRA,
        _ => return None,
    };
    Some(Program::from_slice(&[dwarf::OP_CONSTU, constant as u64, operation]))
}
