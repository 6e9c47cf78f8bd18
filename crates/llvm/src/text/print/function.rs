//! Functions: their headers, blocks and debug records.

use foldwright_ir::{Block, Body, DebugRecord, GlobalId, Op, Opcode, Type, TypeKind, Value};

use super::printer::{Memo, Printer};
use super::types::parameter_list_end;
use crate::intrinsics;
use crate::module::{Function, Slot};
use crate::text::keywords::{Convention, Keyword};

/// The column of the comment that lists a block's predecessors.
const COMMENT_COLUMN: usize = 50;

impl Printer<'_> {
    pub fn function(&mut self, id: GlobalId, function: &Function) {
        let (global, body) = (&self.module.globals[id], self.module.body(id));
        let own_set = self.module.attributes.id_at(function.attributes, Slot::Function);
        self.attribute_comment(own_set);
        self.put_if(
            global.is_intrinsic() && intrinsics::is_unknown(&global.name),
            "; Unknown intrinsic\n",
        );
        match body {
            Some(body) => {
                self.locals.assign(body);
                self.put("define ");
            }
            None => {
                self.put("declare");
                self.attachments(" ", global.attachments);
                self.put(" ");
            }
        }
        self.linkage(global);
        // What follows puts a space before each word, and not after it.
        self.out.pop();
        let is_variadic = self.signature(id, function, body);
        if let Some(unnamed) = global.unnamed_address {
            self.put(" ");
            self.put(unnamed.keyword());
        }
        self.program_address_space(global.address_space);
        self.group_reference(own_set);
        self.labelled_string(" section ", global.section);
        self.labelled_string(" partition ", global.partition);
        self.comdat_reference(" comdat", global);
        self.alignment(" align ", global.alignment);
        self.labelled_string(" gc ", function.gc);
        self.labelled_constant(" prefix ", function.prefix);
        self.labelled_constant(" prologue ", function.prologue);
        self.labelled_constant(" personality ", function.personality);
        if let Some(body) = body {
            self.attachments(" ", global.attachments);
            self.put(" {");
            body.blocks().for_each(|block| self.block(body, block, is_variadic));
            self.put("}");
        }
        self.put("\n");
    }

    fn labelled_constant(&mut self, before: &str, value: Option<Value>) {
        if let Some(value) = value {
            self.put(before);
            self.typed_constant(value);
        }
    }

    /// Prints the address space of a function or a callee, unless that goes without saying.
    #[inline]
    pub fn program_address_space(&mut self, space: u32) {
        self.address_space(" ", space, self.module.data_layout.program_address_space() != 0);
    }

    /// Prints a calling convention after a space, unless it is C's.
    #[inline]
    pub fn convention(&mut self, number: u16) {
        match number {
            0 => {}
            Convention::FIRST_RISCV_VLS..=Convention::LAST_RISCV_VLS => {
                let doublings = number - Convention::FIRST_RISCV_VLS;
                self.parenthesized(
                    " riscv_vls_cc(",
                    Convention::LEAST_RISCV_VECTOR_BITS << doublings,
                );
            }
            _ => match Convention(number).keyword() {
                "" => {
                    self.put(" cc");
                    self.number(number);
                }
                word => {
                    self.put(" ");
                    self.put(word);
                    // LLVM's spelling of AVR's conventions ends in a space.
                    self.put_if(word.starts_with("avr_"), " ");
                }
            },
        }
    }

    /// Prints from the convention to the end of the parameters. Returns whether they end in `...`.
    fn signature(&mut self, id: GlobalId, function: &Function, body: Option<&Body>) -> bool {
        let (table, signature) = (&self.module.attributes, self.module.globals[id].value_type);
        let TypeKind::Function { result, parameters, variadic } = self.context.kind(signature)
        else {
            unreachable!("a function has a function type");
        };
        self.convention(function.convention);
        self.value_attributes(table.id_at(function.attributes, Slot::Result));
        self.put(" ");
        self.ty(result);
        self.global_name(" ", id);
        self.put("(");
        self.separated(", ", parameters.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            printer.value_attributes(table.id_at(function.attributes, Slot::Parameter(index)));
            if let Some(body) = body {
                printer.put(" ");
                printer.value(body.arguments(body.entry())[index]);
            }
        });
        self.put(parameter_list_end(parameters.len(), variadic));
        variadic
    }

    fn block(&mut self, body: &Body, block: Block, is_variadic: bool) {
        let is_entry = block == body.entry();
        if !is_entry || body.block_name(block).is_some() {
            // The line end takes the place of the name's sigil.
            let line_end = self.out.len();
            self.block_name(block);
            self.out[line_end] = b'\n';
            self.put(":");
            if !is_entry {
                self.out.resize((line_end + 1 + COMMENT_COLUMN).max(self.out.len() + 1), b' ');
                self.predecessors(body, block);
            }
        }
        self.put("\n");
        for op in body.block_ops(block) {
            if body.has_records() {
                body.records_before(op).for_each(|(_, record)| self.record(body, record));
            }
            self.statement(body, op, is_variadic);
        }
    }

    fn predecessors(&mut self, body: &Body, block: Block) {
        let predecessors = body.ordered_predecessors(block);
        self.put(if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " });
        self.separated(", ", predecessors, Self::block_name);
    }

    #[inline(always)]
    pub fn statement(&mut self, body: &Body, op: Op, is_variadic: bool) {
        self.put("  ");
        if let Some(result) = body.first_result(op) {
            self.locals.write_value(&mut self.out, result);
            self.put(" = ");
        }
        self.instruction(body, op, is_variadic);
        if let Some(location) = body.location(op) {
            self.put(", !dbg ");
            self.metadata(location.into());
        }
        if let Some(list) = body.attachments(op) {
            self.memoized(Memo::Attachments, list.index(), |it| it.attachments(", ", Some(list)));
        }
        if body.opcode(op) == Opcode::Call {
            self.relocation_comment(body, op);
        }
        self.put("\n");
    }

    fn record(&mut self, body: &Body, record: &DebugRecord) {
        self.put("    #");
        self.put(record.kind.keyword());
        self.put(if record.is_list { "(!DIArgList(" } else { "(" });
        self.separated(", ", &record.values, |it, &value| it.record_value(body, value));
        self.put_if(record.is_list, ")");
        self.put_if(record.is_list || !record.values.is_empty(), ", ");
        self.separated(
            ", ",
            [Some(record.variable), record.expression].into_iter().flatten(),
            Self::metadata,
        );
        if let Some(assignment) = &record.assignment {
            self.put(", ");
            self.metadata(assignment.id);
            self.put(", ");
            self.record_value(body, assignment.address);
            self.put(", ");
            self.metadata(assignment.address_expression);
        }
        self.put(", ");
        self.metadata(record.location);
        self.put(")\n");
    }

    fn record_value(&mut self, body: &Body, value: Value) {
        match body.ty(value) {
            Type::METADATA => self.value(value),
            _ => self.typed_value(body, value),
        }
    }
}
