//! Variables, aliases, ifuncs and the headers of functions.

use std::borrow::Cow;

use foldwright_ir::{Alignment, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use super::cursor::{Name, Result, fail};
use super::parser::Parser;
use super::symbols::Numbering;
use crate::module::{
    Attachment, AttributeKind, AttributeSetId, DllStorage, Function, Global, GlobalKind, Linkage,
    Slot, ThreadLocal, Variable, Visibility,
};
use crate::text::keywords::{CODE_MODELS, Convention, sanitizer_marks};

/// Where the parts of a function's definition are that its body needs.
pub(super) struct Definition {
    /// The offset of each parameter's name.
    pub parameter_names: Vec<Option<usize>>,
    /// The offset of the opening brace.
    pub body_start: usize,
}

type AttachmentList = SmallVec<[Attachment; 2]>;

impl Parser<'_> {
    /// Reads an item that defines or declares a global, up to any body.
    pub fn global(&mut self) -> Result<(Global, Option<Definition>)> {
        let start = self.text.at;
        let mut global = Global::new(b"", Type::VOID, GlobalKind::Variable(Variable::default()));
        let mut attachments = AttachmentList::new();
        let definition = if self.text.peek() == b'@' {
            self.data(&mut global, &mut attachments).map(|()| None)?
        } else {
            self.function(&mut global, &mut attachments)?
        };
        if definition.is_none() {
            self.text.expect_item_end()?;
        }
        global.attachments = self.module.intern_attachments(&mut attachments);
        if global.linkage.is_local() && global.visibility != Visibility::Default {
            return fail(start, "a global with local linkage must have default visibility");
        }
        if global.linkage.is_local() && global.dll_storage.is_some() {
            return fail(start, "a global with local linkage cannot have a DLL storage class");
        }
        global.dso_local |= global.is_implicitly_dso_local();
        Ok((global, definition))
    }

    fn global_name(&mut self, global: &mut Global) -> Result<()> {
        if let Name::Text(name) = self.text.expect_name(b'@', "a global's name")? {
            global.name = name.into();
        }
        Ok(())
    }

    /// Reads the linkage and what goes with it. Returns whether a linkage is stated.
    fn linkage(&mut self, global: &mut Global) -> Result<bool> {
        let linkage = self.text.eat_keyword();
        global.linkage = linkage.unwrap_or_default();
        global.dso_local =
            !self.text.eat_word("dso_preemptable") && self.text.eat_word("dso_local");
        global.visibility = self.text.eat_keyword().unwrap_or_default();
        let start = self.text.at;
        global.dll_storage = self.text.eat_keyword();
        if global.dso_local && global.dll_storage == Some(DllStorage::Import) {
            return fail(start, "a 'dllimport' global cannot be 'dso_local'");
        }
        Ok(linkage.is_some())
    }

    fn data(&mut self, global: &mut Global, attachments: &mut AttachmentList) -> Result<()> {
        self.global_name(global)?;
        self.text.expect(b'=')?;
        let states_linkage = self.linkage(global)?;
        if self.text.eat_word("thread_local") {
            global.thread_local = Some(match self.text.peek() {
                b'(' => self.in_parentheses(|it| it.text.expect_keyword("a thread-local model"))?,
                _ => ThreadLocal::GeneralDynamic,
            });
        }
        global.unnamed_address = self.text.eat_keyword();
        if self.text.eat_word("alias") {
            global.kind = GlobalKind::Alias { aliasee: self.alias_target(global)? };
        } else if self.text.eat_word("ifunc") {
            global.kind = GlobalKind::IFunc { resolver: self.alias_target(global)? };
        } else {
            let is_external = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
            global.kind =
                GlobalKind::Variable(self.variable(global, states_linkage && is_external)?);
        }
        while self.text.eat(b',') {
            self.data_property(global, attachments)?;
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            let set = self.function_attributes()?;
            variable.attributes =
                (set != AttributeSetId::EMPTY).then(|| self.module.attributes.list(&[set]));
        }
        Ok(())
    }

    fn alias_target(&mut self, global: &mut Global) -> Result<Value> {
        global.value_type = self.ty()?;
        self.text.expect(b',')?;
        let start = self.text.at;
        let target = match self.text.peek_word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => {
                self.any_constant(None)?
            }
            _ => self.typed_constant()?,
        };
        let Some(address_space) = self.module.constant_type(target).address_space() else {
            return fail(start, "an alias or an ifunc needs a pointer");
        };
        global.address_space = address_space;
        Ok(target)
    }

    fn variable(&mut self, global: &mut Global, is_declaration: bool) -> Result<Variable> {
        global.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.text.eat_word("externally_initialized");
        let is_constant = self.text.eat_word("constant");
        if !is_constant && !self.text.eat_word("global") {
            return self.text.expected("'global' or 'constant'");
        }
        let start = self.text.at;
        global.value_type = self.ty()?;
        if let TypeKind::Function { .. } | TypeKind::Keyword(_) =
            self.context.kind(global.value_type)
        {
            return fail(start, "a variable cannot have this type");
        }
        let initializer =
            (!is_declaration).then(|| self.constant(global.value_type)).transpose()?;
        Ok(Variable { initializer, is_constant, externally_initialized, ..Variable::default() })
    }

    fn data_property(
        &mut self,
        global: &mut Global,
        attachments: &mut AttachmentList,
    ) -> Result<()> {
        if self.text.peek() == b'!' && !matches!(global.kind, GlobalKind::Alias { .. }) {
            attachments.push(self.attachment()?);
            return Ok(());
        }
        if self.text.is_at("partition") {
            return self.placement(global).map(drop);
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            let mut marks = sanitizer_marks(variable).into_iter();
            if let Some((_, is_marked)) = marks.find(|(word, _)| self.text.eat_word(word)) {
                *is_marked = true;
                return Ok(());
            }
            drop(marks);
            if self.text.eat_word("code_model") {
                let (start, model) = (self.text.at, self.symbol()?);
                variable.code_model = Some(model);
                let is_known = CODE_MODELS.contains(&self.context.text(model));
                return if is_known { Ok(()) } else { fail(start, "unknown code model") };
            }
            if self.placement(global)? {
                return Ok(());
            }
        }
        self.text.expected("a property of this kind of global")
    }

    /// Reads a section, a partition, a comdat or an alignment, if one is next.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        let (start, context) = (self.text.at, self.context);
        let unless_empty = |name| (!context.text(name).is_empty()).then_some(name);
        if self.text.eat_word("section") {
            global.section = unless_empty(self.symbol()?);
        } else if self.text.eat_word("partition") {
            global.partition = unless_empty(self.symbol()?);
        } else if self.text.eat_word("align") {
            global.alignment = Some(self.alignment()?);
        } else if self.text.eat_word("comdat") {
            let name = match self.text.peek() {
                b'(' => self.in_parentheses(|it| it.text.expect_name(b'$', "a comdat's name"))?,
                _ => Name::Text(Cow::Borrowed(&global.name)),
            };
            global.comdat = self.symbols.comdats.get(&name);
            if global.comdat.is_none() {
                return fail(start, format!("use of undefined comdat '${name}'"));
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads a calling convention; C's if none is next.
    #[inline]
    pub fn convention(&mut self) -> Result<u16> {
        const HIGHEST: u64 = 1023;
        const USUAL_RISCV_VECTOR_BITS: u64 = 128;
        if let [b'c', b'c', b' ' | b'\t' | b'0'..=b'9', ..] = self.text.rest() {
            self.text.advance(2);
            return Ok(self.text.unsigned(HIGHEST)? as u16);
        }
        if !self.text.eat_word("riscv_vls_cc") {
            return Ok(self.text.eat_keyword().map_or(0, |Convention(number)| number));
        }
        let start = self.text.at;
        let bits = match self.text.peek() {
            b'(' => self.in_parentheses(|it| it.text.unsigned(u64::MAX))?,
            _ => USUAL_RISCV_VECTOR_BITS,
        };
        let mut numbers = Convention::FIRST_RISCV_VLS..=Convention::LAST_RISCV_VLS;
        numbers
            .find(|it| {
                Convention::LEAST_RISCV_VECTOR_BITS << (it - Convention::FIRST_RISCV_VLS) == bits
            })
            .map_or_else(|| fail(start, "unknown length of RISC-V vectors"), Ok)
    }

    fn function(
        &mut self,
        global: &mut Global,
        attachments: &mut AttachmentList,
    ) -> Result<Option<Definition>> {
        let has_body = self.text.word() == b"define";
        while !has_body && self.text.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        let start = self.text.at;
        self.linkage(global)?;
        match (global.linkage, has_body) {
            (Linkage::External, _) | (Linkage::ExternWeak, false) => {}
            (Linkage::ExternWeak | Linkage::Appending | Linkage::Common, _) | (_, false) => {
                return fail(start, "this linkage is invalid here");
            }
            _ => {}
        }
        let convention = self.convention()?;
        let mut sets = smallvec![AttributeSetId::EMPTY, self.value_attributes()?];
        let parameter_names = self.signature(global, &mut sets)?;
        global.unnamed_address = self.text.eat_keyword();
        let program_space = self.module.data_layout.program_address_space();
        global.address_space = self.address_space()?.unwrap_or(program_space);
        sets[0] = self.function_attributes()?;
        // A function's alignment may be written among its attributes.
        global.alignment =
            self.module.attributes.set(sets[0]).number(AttributeKind::Align).map(Alignment::of);
        let list = self.module.attributes.list(&sets);
        let attributes =
            self.module.without_attributes(list, Slot::Function, &[AttributeKind::Align]);
        while self.placement(global)? {}
        global.kind = GlobalKind::Function(Function {
            has_body,
            convention,
            gc: self.text.eat_word("gc").then(|| self.symbol()).transpose()?,
            prefix: self.constant_after("prefix")?,
            prologue: self.constant_after("prologue")?,
            personality: self.constant_after("personality")?,
            ..Function::declaration(attributes)
        });
        while has_body && self.text.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        Ok(has_body.then_some(Definition { parameter_names, body_start: self.text.at }))
    }

    fn constant_after(&mut self, keyword: &str) -> Result<Option<Value>> {
        self.text.eat_word(keyword).then(|| self.typed_constant()).transpose()
    }

    /// Reads from the result type to the end of the parameters, and returns where their names are.
    fn signature(
        &mut self,
        global: &mut Global,
        sets: &mut SmallVec<[AttributeSetId; 8]>,
    ) -> Result<Vec<Option<usize>>> {
        let (start, result) = (self.text.at, self.result_type()?);
        self.check_result_type(result, start)?;
        self.global_name(global)?;
        self.text.expect(b'(')?;
        let (mut names, mut numbering) = (Vec::new(), Numbering::default());
        let (mut parameters, mut variadic) = (SmallVec::<[Type; 8]>::new(), false);
        self.list(b')', |parser| {
            let start = parser.text.at;
            if variadic {
                return fail(start, "nothing can follow '...'");
            }
            variadic = parser.text.eat_ellipsis();
            if !variadic {
                let ty = parser.ty()?;
                parser.check_parameter_type(ty, start)?;
                parameters.push(ty);
                sets.push(parser.value_attributes()?);
                let offset = (parser.text.peek() == b'%').then_some(parser.text.at);
                numbering.assign(offset.map(|_| parser.text.name()).transpose()?, start)?;
                names.push(offset);
            }
            Ok(())
        })?;
        global.value_type = self.context.intern_type(TypeKind::Function {
            result,
            parameters: &parameters,
            variadic,
        });
        Ok(names)
    }
}
