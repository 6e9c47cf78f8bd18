//! The records of the module itself: its target, its comdats and its globals.

use foldwright_ir::{AttributeList, GlobalId, Symbol, Type, TypeKind, Value};
use rustc_hash::FxHashSet;

use super::constants::Known;
use super::container::Container;
use super::stream::Record;
use super::types::LAST_ADDRESS_SPACE;
use super::{Fault, Reader, Result, fail, lookup, optional_lookup};
use crate::bitcode::codes::module;
use crate::module::{Comdat, Function, Global, GlobalKind, Variable};
use crate::text::ReadOptions;
use crate::text::keywords::{CODE_MODELS, sanitizer_marks};
use crate::upgrade::upgraded_layout;

/// The only version that LLVM has written since its fifth release.
const VERSION: u64 = 2;
pub const LAST_CONVENTION: u64 = 1023;
/// How many times over the names may use the table of strings.
const MOST_NAME_SHARING: usize = 16;

/// The constants that a global holds, each as one more than its index: a function's prologue,
/// prefix and personality, or else just the first.
pub type Contents = [u64; 3];

struct Names<'a> {
    strings: &'a [u8],
    room: usize,
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
}

impl<'a> Names<'a> {
    fn string(&mut self, record: &mut Record<'_>) -> Result<&'a [u8]> {
        let (start, length) = (record.or_zero() as usize, record.or_zero() as usize);
        let text = self
            .strings
            .get(start..)
            .and_then(|rest| rest.get(..length))
            .ok_or("a name is outside the table of strings")?;
        self.room = self
            .room
            .checked_sub(length)
            .ok_or("the names are too long for the table of strings")?;
        if text.contains(&0) { fail("a name holds a zero byte") } else { Ok(text) }
    }
}

impl Reader<'_> {
    pub fn read_preamble(
        &mut self,
        container: &Container<'_>,
        options: &ReadOptions<'_>,
    ) -> Result<()> {
        let (module, mut version, mut offset) = (&mut self.module, 0, 0);
        module.identifier = options.identifier.into();
        module.source_filename = options.identifier.into();
        for record in &container.records {
            match record.code {
                module::VERSION => version = record.rest().first().copied().unwrap_or(0),
                module::TRIPLE => module.triple = record.text(),
                module::LAYOUT => {
                    (module.data_layout_text, offset) = (record.text(), record.offset)
                }
                module::SOURCE => module.source_filename = record.text(),
                module::ASM => module.inline_asm = record.text(),
                _ => {}
            }
        }
        if version != VERSION {
            return fail(format!(
                "the module is of version {version}; only the bitcode of LLVM 14 to 22 is read"
            ));
        }
        module
            .inline_asm
            .extend(module.inline_asm.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        if let (Ok(layout), Ok(triple)) =
            (str::from_utf8(&module.data_layout_text), str::from_utf8(&module.triple))
        {
            module.data_layout_text = upgraded_layout(layout, triple).into();
        }
        options
            .settle_target(module)
            .pop()
            .map_or(Ok(()), |(_, cause)| Err(Fault::from(cause).at(offset)))
    }

    /// Declares every global, and gives what each is still to hold.
    pub fn read_globals(&mut self, container: &mut Container<'_>) -> Result<Vec<Contents>> {
        let room = MOST_NAME_SHARING * self.stream.bytes.len();
        let mut names = Names {
            strings: container.strings,
            room,
            sections: Vec::new(),
            collectors: Vec::new(),
        };
        let (mut contents, mut comdats) = (Vec::new(), FxHashSet::default());
        for mut record in std::mem::take(&mut container.records) {
            let symbol = || self.module.context.symbol(&record.text());
            let outcome = match record.code {
                module::SECTION | module::COLLECTOR => {
                    let list = if record.code == module::SECTION {
                        &mut names.sections
                    } else {
                        &mut names.collectors
                    };
                    list.push(symbol());
                    Ok(())
                }
                module::COMDAT => names.string(&mut record).and_then(|name| {
                    self.module
                        .comdats
                        .push(Comdat { name: name.into(), selection: record.member()? });
                    if !name.is_empty() && comdats.insert(name) {
                        Ok(())
                    } else {
                        fail("a comdat needs a name of its own")
                    }
                }),
                module::VARIABLE | module::FUNCTION | module::ALIAS | module::IFUNC => {
                    self.global(&mut record, &mut names).map(|it| contents.push(it))
                }
                _ => Ok(()),
            };
            outcome.map_err(|fault| fault.at(record.offset))?;
        }
        Ok(contents)
    }

    fn global(&mut self, record: &mut Record<'_>, names: &mut Names<'_>) -> Result<Contents> {
        let (name, ty) = (names.string(record)?, self.ty(record.number()?)?);
        if self.module.globals.named(name).is_some() {
            return fail(format!("'@{}' is defined twice", String::from_utf8_lossy(name)));
        }
        let mut global = Global::new(name, ty, GlobalKind::Variable(Variable::default()));
        let contents = match record.code {
            module::VARIABLE => self.variable(&mut global, record, names)?,
            module::FUNCTION => self.function(&mut global, record, names)?,
            _ => self.alias(&mut global, record, names)?,
        };
        if global.linkage.is_local() {
            (global.visibility, global.dll_storage) = Default::default();
        }
        global.dso_local |= global.is_implicitly_dso_local();
        let id = self.module.globals.push(global);
        self.values.push(Known::Value(self.module.address_of(id)));
        self.offsets.push(record.offset);
        Ok(contents)
    }

    fn comdat(&self, record: &mut Record<'_>) -> Result<Option<u32>> {
        record
            .or_zero()
            .checked_sub(1)
            .map(|index| lookup(&self.module.comdats, index, "comdat").map(|_| index as u32))
            .transpose()
    }

    fn partition(&self, record: &mut Record<'_>, names: &mut Names<'_>) -> Result<Option<Symbol>> {
        Ok(Some(names.string(record)?)
            .filter(|it| !it.is_empty())
            .map(|it| self.module.context.symbol(it)))
    }

    fn variable(
        &self,
        global: &mut Global,
        record: &mut Record<'_>,
        names: &mut Names<'_>,
    ) -> Result<Contents> {
        let (bits, initializer) = (record.at_most(LAST_ADDRESS_SPACE << 2 | 3)?, record.number()?);
        if bits & 2 == 0
            || matches!(
                self.module.context.kind(global.value_type),
                TypeKind::Function { .. } | TypeKind::Keyword(_)
            )
        {
            return fail("a variable cannot have this type");
        }
        let mut variable = Variable { is_constant: bits & 1 != 0, ..Variable::default() };
        global.address_space = (bits >> 2) as u32;
        global.linkage = record.member()?;
        global.alignment = record.alignment()?;
        global.section = optional_lookup(&names.sections, record.number()?, "section")?;
        global.visibility = record.optional_member()?.unwrap_or_default();
        global.thread_local = record.optional_member()?;
        global.unnamed_address = record.optional_member()?;
        variable.externally_initialized = record.or_zero() != 0;
        global.dll_storage = record.optional_member()?;
        global.comdat = self.comdat(record)?;
        variable.attributes =
            Some(self.attribute_list(record.or_zero())?).filter(|&it| it != AttributeList::EMPTY);
        global.dso_local = record.or_zero() != 0;
        global.partition = self.partition(record, names)?;
        let marks = record.or_zero();
        for (bit, (_, is_marked)) in sanitizer_marks(&mut variable).into_iter().enumerate() {
            *is_marked = marks >> bit & 1 != 0;
        }
        variable.code_model = optional_lookup(&CODE_MODELS, record.or_zero(), "code model")?
            .map(|it| self.module.context.symbol(it));
        global.kind = GlobalKind::Variable(variable);
        Ok([initializer, 0, 0])
    }

    fn function(
        &self,
        global: &mut Global,
        record: &mut Record<'_>,
        names: &mut Names<'_>,
    ) -> Result<Contents> {
        if !matches!(self.module.context.kind(global.value_type), TypeKind::Function { .. }) {
            return fail("a function needs a function's type");
        }
        let (convention, has_body) =
            (record.at_most(LAST_CONVENTION)? as u16, record.number()? == 0);
        global.linkage = record.member()?;
        let attributes = self.attribute_list(record.number()?)?;
        global.alignment = record.alignment()?;
        global.section = optional_lookup(&names.sections, record.number()?, "section")?;
        global.visibility = record.member()?;
        let gc = optional_lookup(&names.collectors, record.or_zero(), "garbage collector")?;
        global.unnamed_address = record.optional_member()?;
        let prologue = record.or_zero();
        global.dll_storage = record.optional_member()?;
        global.comdat = self.comdat(record)?;
        let contents = [prologue, record.or_zero(), record.or_zero()];
        global.dso_local = record.or_zero() != 0;
        global.address_space = record.at_most(LAST_ADDRESS_SPACE)? as u32;
        global.partition = self.partition(record, names)?;
        global.kind = GlobalKind::Function(Function {
            has_body,
            convention,
            gc,
            ..Function::declaration(attributes)
        });
        Ok(contents)
    }

    fn alias(
        &self,
        global: &mut Global,
        record: &mut Record<'_>,
        names: &mut Names<'_>,
    ) -> Result<Contents> {
        global.address_space = record.at_most(LAST_ADDRESS_SPACE)? as u32;
        let target = record.at_most(u32::MAX.into())? + 1;
        global.linkage = record.member()?;
        global.visibility = record.optional_member()?.unwrap_or_default();
        let stand_in = Value::FALSE;
        global.kind = GlobalKind::IFunc { resolver: stand_in };
        if record.code == module::ALIAS {
            global.kind = GlobalKind::Alias { aliasee: stand_in };
            global.dll_storage = record.optional_member()?;
            global.thread_local = record.optional_member()?;
            global.unnamed_address = record.optional_member()?;
        }
        global.dso_local = record.or_zero() != 0;
        global.partition = self.partition(record, names)?;
        Ok([target, 0, 0])
    }

    /// Gives each global its constants, once those are read.
    pub fn fill_globals(&mut self, contents: Vec<Contents>) -> Result<()> {
        contents.into_iter().enumerate().try_for_each(|(index, contents)| {
            self.fill_global(GlobalId::new(index as u32), contents)
                .map_err(|fault| fault.at(self.offsets[index]))
        })
    }

    fn fill_global(&mut self, id: GlobalId, contents: Contents) -> Result<()> {
        let constant = |index: u64| {
            index
                .checked_sub(1)
                .map(|index| lookup(&self.values, index, "constant")?.constant())
                .transpose()
        };
        let [first, second, third] = contents.map(constant);
        let (first, second, third) = (first?, second?, third?);
        let ty = first.map(|it| self.module.constant_type(it));
        let global = &mut self.module.globals[id];
        match (&mut global.kind, first) {
            (GlobalKind::Function(function), _) => {
                (function.prologue, function.prefix, function.personality) = (first, second, third)
            }
            (GlobalKind::Variable(variable), _) if ty.is_none_or(|it| it == global.value_type) => {
                variable.initializer = first
            }
            (
                GlobalKind::Alias { aliasee: place } | GlobalKind::IFunc { resolver: place },
                Some(target),
            ) if ty == Some(Type::pointer(global.address_space)) => *place = target,
            _ => return fail("a global holds a constant of the wrong type"),
        }
        Ok(())
    }
}
