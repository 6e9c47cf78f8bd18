//! The lines about the module as a whole, and its variables, aliases and ifuncs.

use foldwright_ir::{Alignment, GlobalId, Value};

use super::printer::Printer;
use crate::module::{Global, GlobalKind, Linkage, Slot, ThreadLocal, Variable, Visibility};
use crate::text::keywords::{Keyword, sanitizer_marks};

impl Printer<'_> {
    /// Prints all that precedes the first global.
    pub fn preamble(&mut self) {
        let (module, survey) = (self.module, self.survey);
        if !module.identifier.is_empty() && !module.identifier.contains(&b'\n') {
            self.put("; ModuleID = '");
            self.out.extend_from_slice(&module.identifier);
            self.put("'\n");
        }
        let settings = [
            ("source_filename = ", &module.source_filename),
            ("target datalayout = ", &module.data_layout_text),
            ("target triple = ", &module.triple),
        ];
        for (before, text) in settings.into_iter().filter(|(_, text)| !text.is_empty()) {
            self.string_line(before, text);
        }
        if let Some(lines) = module.inline_asm.strip_suffix(b"\n") {
            self.put("\n");
            lines
                .split(|&byte| byte == b'\n')
                .for_each(|line| self.string_line("module asm ", line));
        }
        self.put_if(!survey.structs.is_empty(), "\n");
        survey.structs.iter().for_each(|&ty| self.struct_definition(ty));
        for comdat in survey.comdats.iter().map(|&index| &module.comdats[index as usize]) {
            self.name("\n$", &comdat.name);
            self.put(" = comdat ");
            self.put(comdat.selection.keyword());
            self.put("\n");
        }
    }

    fn string_line(&mut self, before: &str, text: &[u8]) {
        self.put(before);
        self.string(text);
        self.put("\n");
    }

    /// Prints any global; `is_first` says whether it is the first of its kind.
    pub fn global(&mut self, id: GlobalId, is_first: bool) {
        let global = &self.module.globals[id];
        self.put_if(is_first || global.as_function().is_some(), "\n");
        match &global.kind {
            GlobalKind::Function(function) => return self.function(id, function),
            GlobalKind::Variable(variable) => self.variable(id, variable),
            GlobalKind::Alias { aliasee } => self.alias(id, "alias ", *aliasee),
            GlobalKind::IFunc { resolver } => self.alias(id, "ifunc ", *resolver),
        }
        self.put("\n");
    }

    /// Prints the linkage and what goes with it, each word with a space after it.
    pub fn linkage(&mut self, global: &Global) {
        self.keyword(Some(global.linkage).filter(|&linkage| linkage != Linkage::External));
        self.put_if(global.dso_local && !global.is_implicitly_dso_local(), "dso_local ");
        self.keyword(Some(global.visibility).filter(|&it| it != Visibility::Default));
        self.keyword(global.dll_storage);
    }

    fn data_start(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        self.global_name("", id);
        self.put(" = ");
        self.put_if(global.is_declaration() && global.linkage == Linkage::External, "external ");
        self.linkage(global);
        match global.thread_local {
            None => {}
            Some(ThreadLocal::GeneralDynamic) => self.put("thread_local "),
            Some(model) => {
                ["thread_local(", model.keyword(), ") "].into_iter().for_each(|it| self.put(it))
            }
        }
        self.keyword(global.unnamed_address);
    }

    fn variable(&mut self, id: GlobalId, variable: &Variable) {
        let global = &self.module.globals[id];
        self.data_start(id);
        self.address_space("", global.address_space, false);
        self.put_if(global.address_space != 0, " ");
        self.put_if(variable.externally_initialized, "externally_initialized ");
        self.put(if variable.is_constant { "constant " } else { "global " });
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => self.ty(global.value_type),
        }
        self.labelled_string(", section ", global.section);
        self.labelled_string(", partition ", global.partition);
        self.labelled_string(", code_model ", variable.code_model);
        for (word, is_marked) in sanitizer_marks(&mut variable.clone()) {
            self.put_if(*is_marked, ", ");
            self.put_if(*is_marked, word);
        }
        self.comdat_reference(", comdat", global);
        self.alignment(", align ", global.alignment);
        self.attachments(", ", global.attachments);
        if let Some(list) = variable.attributes {
            self.group_reference(self.module.attributes.id_at(list, Slot::Function));
        }
    }

    fn alias(&mut self, id: GlobalId, keyword: &str, target: Value) {
        let global = &self.module.globals[id];
        self.data_start(id);
        self.put(keyword);
        self.ty(global.value_type);
        self.put(", ");
        match self.context.as_expr(target) {
            Some(_) => self.constant(target),
            None => self.typed_constant(target),
        }
        self.labelled_string(", partition ", global.partition);
        self.attachments(", ", global.attachments);
    }

    /// Prints `keyword`, and the comdat's name unless it is the global's, if there is a comdat.
    pub fn comdat_reference(&mut self, keyword: &str, global: &Global) {
        let Some(index) = global.comdat else { return };
        let name = &self.module.comdats[index as usize].name;
        self.put(keyword);
        if *name != global.name {
            self.name("($", name);
            self.put(")");
        }
    }

    /// Prints `before` and an alignment, if there is one.
    #[inline(always)]
    pub fn alignment(&mut self, before: &str, alignment: Option<Alignment>) {
        let Some(bytes) = alignment.map(Alignment::bytes) else { return };
        self.put(before);
        match bytes {
            ..10 => self.out.push(b'0' + bytes as u8),
            _ => self.number(bytes),
        }
    }
}
