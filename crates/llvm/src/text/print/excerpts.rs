//! Spells single values, blocks and instructions as the text of their module does.

use foldwright_ir::{Block, Body, GlobalId, Op, Type, TypeKind, Value};
use foldwright_rewrite::Numbers;

use super::printer::Printer;
use super::survey::Survey;
use crate::module::Module;

/// The numbers that a module's text gives to globals, types, attribute groups and metadata.
pub(crate) struct Numbering(Survey);

impl Numbering {
    pub fn of(module: &Module) -> Self {
        Self(Survey::of(module))
    }
}

/// Spells the parts of one function.
pub(crate) struct Excerpts<'m> {
    printer: Printer<'m>,
    id: GlobalId,
    body: &'m Body,
}

impl<'m> Excerpts<'m> {
    pub fn new(module: &'m Module, numbering: &'m Numbering, id: GlobalId, body: &'m Body) -> Self {
        let mut printer = Printer::new(module, &numbering.0);
        printer.locals.assign(body);
        Self { printer, id, body }
    }

    fn spell(&mut self, print: impl FnOnce(&mut Printer<'m>)) -> String {
        self.printer.out.clear();
        print(&mut self.printer);
        String::from_utf8_lossy(&self.printer.out).into_owned()
    }

    /// The function's name, with its `@`.
    pub fn function(&mut self) -> String {
        let id = self.id;
        self.spell(|printer| printer.global_name("", id))
    }

    pub fn ty(&mut self, ty: Type) -> String {
        self.spell(|printer| printer.ty(ty))
    }

    pub fn value(&mut self, value: Value) -> String {
        self.spell(|printer| printer.value(value))
    }

    /// The block's name, with its `%`.
    pub fn block(&mut self, block: Block) -> String {
        self.spell(|printer| printer.block_name(block))
    }

    /// The whole line of an instruction.
    pub fn instruction(&mut self, op: Op) -> String {
        let (body, signature) = (self.body, self.printer.module.globals[self.id].value_type);
        let is_variadic =
            matches!(body.context().kind(signature), TypeKind::Function { variadic: true, .. });
        self.spell(|printer| printer.statement(body, op, is_variadic))
    }
}

/// An instruction of a function that is being edited, without its metadata.
pub(crate) fn spell_instruction(module: &Module, body: &Body, op: Op, numbers: &Numbers) -> String {
    let survey = Survey::default();
    let mut printer = Printer::new(module, &survey);
    let values = body.operands(op).iter().copied().chain(body.results(op));
    for value in values.filter(|it| !it.is_constant()) {
        printer.locals.spell_value(value, &numbers.value(body, value));
    }
    for &block in body.op_blocks(op) {
        printer.locals.spell_block(block, &numbers.block(body, block));
    }
    printer.statement(body, op, false);
    let text = String::from_utf8_lossy(&printer.out);
    let words: Vec<_> = text.split(", !").next().unwrap_or_default().split_whitespace().collect();
    words.join(" ")
}
