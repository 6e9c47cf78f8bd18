//! The records of the module itself: its target, its comdats and its globals.

use foldwright_ir::{Alignment, AttributeList, Symbol, Value};

use super::numbering::{Numbering, Table};
use super::stream::Stream;
use crate::bitcode::codes::{Member, module};
use crate::module::{Function, Global, GlobalKind, Variable};
use crate::text::keywords::{CODE_MODELS, sanitizer_marks};

/// One more than the logarithm, or 0 for none.
pub fn alignment_code(alignment: impl Into<Option<Alignment>>) -> u64 {
    alignment.into().map_or(0, |it| u64::from(it.log2()) + 1)
}

/// Writes the records. What one names by an index is written just before its first use.
struct Writer<'w, 'm> {
    numbering: &'w Numbering<'m>,
    out: &'w mut Stream,
    strings: Vec<u8>,
    sections: Table<Symbol>,
    collectors: Table<Symbol>,
    comdats: Table<u32>,
}

impl Numbering<'_> {
    /// Gives the table of strings that the records point into.
    pub fn write_globals(&self, out: &mut Stream) -> Vec<u8> {
        let module = self.module;
        let texts = [
            (module::TRIPLE, &module.triple),
            (module::LAYOUT, &module.data_layout_text),
            (module::ASM, &module.inline_asm),
        ];
        texts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .for_each(|(code, text)| out.record(code, text));
        out.record(module::SOURCE, &module.source_filename);
        let (strings, sections, collectors, comdats) = Default::default();
        let mut writer = Writer { numbering: self, out, strings, sections, collectors, comdats };
        module.globals.iter().for_each(|(_, global)| writer.global(global));
        writer.strings
    }
}

impl Writer<'_, '_> {
    fn string(&mut self, text: &[u8]) -> [u64; 2] {
        self.strings.extend_from_slice(text);
        [(self.strings.len() - text.len()) as u64, text.len() as u64]
    }

    /// One more than the index of a section or a garbage collector, or 0 for none.
    fn listed(&mut self, code: u32, name: Option<Symbol>) -> u64 {
        let table = if code == module::SECTION { &mut self.sections } else { &mut self.collectors };
        let (Some(name), known) = (name, table.items.len() as u64) else { return 0 };
        let index = table.add(name);
        if index == known {
            self.out.record(code, self.numbering.module.context.text(name));
        }
        index + 1
    }

    fn comdat(&mut self, global: &Global) -> u64 {
        let (Some(own), known) = (global.comdat, self.comdats.items.len() as u64) else { return 0 };
        let index = self.comdats.add(own);
        if index == known {
            let comdat = &self.numbering.module.comdats[own as usize];
            let [start, length] = self.string(&comdat.name);
            self.out.record(module::COMDAT, &[start, length, comdat.selection.code()]);
        }
        index + 1
    }

    fn optional(&self, constant: Option<Value>) -> u64 {
        constant.map_or(0, |it| self.numbering.constant(it) + 1)
    }

    fn global(&mut self, global: &Global) {
        let numbering = self.numbering;
        let (name, ty) = (self.string(&global.name), numbering.ty(global.value_type));
        let partition =
            self.string(global.partition.map_or(&[], |it| numbering.module.context.text(it)));
        let alias = |target| {
            vec![
                global.address_space.into(),
                numbering.constant(target),
                global.linkage.code(),
                global.visibility.code(),
            ]
        };
        let (code, own, last) = match &global.kind {
            GlobalKind::Function(function) => {
                (module::FUNCTION, self.function(global, function), vec![])
            }
            GlobalKind::Variable(variable) => {
                (module::VARIABLE, self.variable(global, variable), self.variable_marks(variable))
            }
            &GlobalKind::IFunc { resolver } => {
                (module::IFUNC, [alias(resolver), vec![global.dso_local.into()]].concat(), vec![])
            }
            &GlobalKind::Alias { aliasee } => {
                let rest = vec![
                    global.dll_storage.code(),
                    global.thread_local.code(),
                    global.unnamed_address.code(),
                    global.dso_local.into(),
                ];
                (module::ALIAS, [alias(aliasee), rest].concat(), vec![])
            }
        };
        self.out.record(code, &[&name[..], &[ty], &own, &partition, &last].concat());
    }

    fn function(&mut self, global: &Global, function: &Function) -> Vec<u64> {
        vec![
            function.convention.into(),
            (!function.has_body).into(),
            global.linkage.code(),
            self.numbering.attributes(function.attributes),
            alignment_code(global.alignment),
            self.listed(module::SECTION, global.section),
            global.visibility.code(),
            self.listed(module::COLLECTOR, function.gc),
            global.unnamed_address.code(),
            self.optional(function.prologue),
            global.dll_storage.code(),
            self.comdat(global),
            self.optional(function.prefix),
            self.optional(function.personality),
            global.dso_local.into(),
            global.address_space.into(),
        ]
    }

    fn variable(&mut self, global: &Global, variable: &Variable) -> Vec<u64> {
        const STATES_TYPE: u64 = 2;
        vec![
            u64::from(global.address_space) << 2 | STATES_TYPE | u64::from(variable.is_constant),
            self.optional(variable.initializer),
            global.linkage.code(),
            alignment_code(global.alignment),
            self.listed(module::SECTION, global.section),
            global.visibility.code(),
            global.thread_local.code(),
            global.unnamed_address.code(),
            variable.externally_initialized.into(),
            global.dll_storage.code(),
            self.comdat(global),
            self.numbering.attributes(variable.attributes.unwrap_or(AttributeList::EMPTY)),
            global.dso_local.into(),
        ]
    }

    fn variable_marks(&self, variable: &Variable) -> Vec<u64> {
        let marks = sanitizer_marks(&mut variable.clone())
            .into_iter()
            .zip(0..)
            .map(|((_, is_set), bit)| u64::from(*is_set) << bit)
            .sum();
        let model = variable.code_model.and_then(|name| {
            CODE_MODELS.iter().position(|&it| it == self.numbering.module.context.text(name))
        });
        vec![marks, model.map_or(0, |index| index as u64 + 1)]
    }
}
