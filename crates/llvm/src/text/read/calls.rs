//! `call`, `invoke` and `callbr`, and the debug records that replaced some calls.

use std::borrow::Cow;

use foldwright_ir::{
    Assignment, CallSite, ConstantKind, DebugRecord, Detail, Flags, IndexList, InlineAsm,
    MetadataId, Opcode, RecordKind, TailCall, Type, TypeKind, Value,
};
use smallvec::{SmallVec, smallvec};

use super::body::BodyReader;
use super::cursor::{Cursor, Name, Result, fail};
use super::instructions::Made;
use crate::module::{AttributeKind, AttributeSetId, Metadata};
use crate::upgrade::{ARGUMENT_LIST, undeclared_intrinsic};

/// A callee, some kinds of which can only be made once the signature is known.
enum Callee<'s> {
    Value(Value),
    Asm(InlineAsm),
    UndeclaredIntrinsic(Cow<'s, [u8]>),
}

#[derive(Default)]
struct Arguments {
    types: SmallVec<[Type; 8]>,
    /// The attributes of the call, of its result, and of each argument.
    sets: SmallVec<[AttributeSetId; 10]>,
    /// The values of a `!DIArgList` among the arguments.
    listed: Option<SmallVec<[Value; 2]>>,
}

impl Cursor<'_> {
    /// Whether one of the usual result types is next, and so no flag, convention or attribute.
    fn is_at_common_result(&self) -> bool {
        matches!(self.rest(), [b'i', b'0'..=b'9', ..]) || self.is_at("void") || self.is_at("ptr")
    }
}

impl<'s> BodyReader<'_, 's> {
    /// Reads any kind of call, after its keyword.
    pub fn call(&mut self, opcode: Opcode, tail: TailCall) -> Made {
        let (start, module) = (self.parser.text.at, self.parser.module);
        let (mut flags, mut convention) = (Flags::empty(), 0);
        let (mut result_set, mut address_space) = (AttributeSetId::EMPTY, None);
        if !self.parser.text.is_at_common_result() {
            if opcode == Opcode::Call {
                flags = self.parser.flags(opcode);
            }
            convention = self.parser.convention()?;
            result_set = self.parser.value_attributes()?;
            address_space = self.parser.address_space()?;
        }
        let written = self.parser.result_type()?;
        let space = address_space.unwrap_or(module.data_layout.program_address_space());
        let (callee_start, callee) = (self.parser.text.at, self.callee(Type::pointer(space))?);
        let mut arguments = Arguments::default();
        arguments.sets.extend([AttributeSetId::EMPTY, result_set]);
        self.arguments(&mut arguments, tail)?;
        let (signature, result) = self.signature(written, &arguments.types, start)?;
        if !matches!(self.parser.text.peek(), b'%' | b',') {
            arguments.sets[0] = self.parser.function_attributes()?;
            if module.attributes.set(arguments.sets[0]).has(AttributeKind::Align) {
                return fail(start, "a call cannot have an alignment");
            }
        }
        let bundles = self.bundles(arguments.listed)?;
        let callee = self.finish_callee(callee, signature, callee_start)?;
        self.locals.operands.push(callee);
        self.call_successors(opcode)?;
        let attributes = module.attributes.list(&arguments.sets);
        let site = CallSite { signature, attributes, bundles, convention, tail };
        self.make_gathered(opcode, flags, Detail::Call(site), result)
    }

    fn callee(&mut self, ty: Type) -> Result<Callee<'s>> {
        let parser = &mut *self.parser;
        if parser.text.eat_word("asm") {
            let [side_effect, align_stack, intel_dialect, unwind] =
                ["sideeffect", "alignstack", "inteldialect", "unwind"]
                    .map(|it| parser.text.eat_word(it));
            let text = parser.symbol()?;
            parser.text.expect(b',')?;
            let (constraints, signature) = (parser.symbol()?, Type::VOID);
            return Ok(Callee::Asm(InlineAsm {
                signature,
                text,
                constraints,
                side_effect,
                align_stack,
                intel_dialect,
                unwind,
            }));
        }
        let before = parser.text;
        self.value(ty).map(Callee::Value).or_else(|error| {
            self.parser.text = before;
            match self.parser.text.expect_name(b'@', "a callee") {
                Ok(name) if self.parser.symbols.globals.get(&name).is_some() => Err(error),
                Ok(Name::Text(name)) if name.starts_with(b"llvm.") => {
                    Ok(Callee::UndeclaredIntrinsic(name))
                }
                _ => Err(error),
            }
        })
    }

    fn finish_callee(&self, callee: Callee<'_>, signature: Type, offset: usize) -> Result<Value> {
        match callee {
            Callee::Value(value) => Ok(value),
            Callee::Asm(asm) => {
                let asm = ConstantKind::InlineAsm(Box::new(InlineAsm { signature, ..asm }));
                Ok(self.parser.context.intern_constant(Type::PTR, asm))
            }
            Callee::UndeclaredIntrinsic(name) => {
                undeclared_intrinsic(self.parser.module, &name, signature).map_or_else(
                    || fail(offset, "no known intrinsic has this name and signature"),
                    Ok,
                )
            }
        }
    }

    fn arguments(&mut self, arguments: &mut Arguments, tail: TailCall) -> Result<()> {
        let start = self.parser.text.at;
        self.parser.text.expect(b'(')?;
        let mut forwards = false;
        self.list(b')', |reader| {
            if forwards {
                return reader.parser.text.expected("')' after '...'");
            }
            forwards = reader.parser.text.eat_ellipsis();
            if forwards { Ok(()) } else { reader.argument(arguments) }
        })?;
        if forwards != (tail == TailCall::MustTail && self.is_variadic) {
            return fail(start, "just the 'musttail' calls of a variadic function end with '...'");
        }
        Ok(())
    }

    fn argument(&mut self, arguments: &mut Arguments) -> Result<()> {
        let ty = self.parser.ty()?;
        arguments.types.push(ty);
        if ty != Type::METADATA {
            arguments.sets.push(self.parser.value_attributes()?);
            return self.gather_value_of(ty);
        }
        arguments.sets.push(AttributeSetId::EMPTY);
        let Some(listed) = self.argument_list()? else { return self.gather_argument(ty) };
        arguments.listed = Some(listed);
        self.locals.operands.push(self.wrapped(self.parser.module.metadata.tuple([])));
        Ok(())
    }

    /// Reads a value of type `ty`, which may be metadata, as the next operand.
    pub fn gather_argument(&mut self, ty: Type) -> Result<()> {
        if ty != Type::METADATA {
            return self.gather_value_of(ty);
        }
        let mut value = self.metadata_or_value()?;
        if value.is_constant() && self.body.ty(value) != Type::METADATA {
            value = self.wrapped(self.parser.module.metadata.intern(Metadata::Constant(value)));
        }
        self.locals.operands.push(value);
        Ok(())
    }

    fn wrapped(&self, metadata: MetadataId) -> Value {
        self.parser.context.intern_constant(Type::METADATA, ConstantKind::Metadata(metadata))
    }

    fn metadata_or_value(&mut self) -> Result<Value> {
        if self.parser.text.peek() == b'!' {
            return self.parser.metadata().map(|metadata| self.wrapped(metadata));
        }
        let start = self.parser.text.at;
        match self.typed_value()? {
            (_, Type::METADATA) => fail(start, "metadata cannot hold a value of type 'metadata'"),
            (value, _) => Ok(value),
        }
    }

    /// Reads a `!DIArgList`, if one is next.
    fn argument_list(&mut self) -> Result<Option<SmallVec<[Value; 2]>>> {
        if !self.parser.text.eat_word("!DIArgList") {
            return Ok(None);
        }
        let mut values = SmallVec::new();
        self.parser.text.expect(b'(')?;
        self.list(b')', |reader| reader.typed_value().map(|(value, _)| values.push(value)))?;
        Ok(Some(values))
    }

    /// The function type and the result type of a call that states one of them.
    fn signature(&self, written: Type, arguments: &[Type], offset: usize) -> Result<(Type, Type)> {
        let context = self.parser.context;
        let TypeKind::Function { result, parameters, variadic } = context.kind(written) else {
            self.parser.check_result_type(written, offset)?;
            return Ok((context.function_type(written, arguments), written));
        };
        if arguments == parameters || (variadic && arguments.starts_with(parameters)) {
            return Ok((written, result));
        }
        fail(offset, format!("the arguments do not fit '{}'", self.parser.describe(written)))
    }

    fn bundles(&mut self, listed: Option<SmallVec<[Value; 2]>>) -> Result<Option<IndexList>> {
        let (start, context) = (self.parser.text.at, self.parser.context);
        let mut table: SmallVec<[u32; 4]> = SmallVec::new();
        if self.parser.text.eat(b'[') {
            self.list(b']', |reader| {
                let (tag, first) = (reader.parser.symbol()?, reader.locals.operands.len());
                reader.parser.text.expect(b'(')?;
                reader.list(b')', |reader| {
                    let ty = reader.parser.ty()?;
                    reader.gather_argument(ty)
                })?;
                table.extend([tag.index(), (reader.locals.operands.len() - first) as u32]);
                Ok(())
            })?;
            if table.is_empty() {
                return fail(start, "the list of operand bundles is empty");
            }
        }
        if let Some(values) = listed {
            table.extend([context.symbol(ARGUMENT_LIST).index(), values.len() as u32]);
            self.locals.operands.extend(values);
        }
        Ok((!table.is_empty()).then(|| context.index_list(&table)))
    }

    fn call_successors(&mut self, opcode: Opcode) -> Result<()> {
        if opcode == Opcode::Call {
            return Ok(());
        }
        self.parser.text.expect_word("to")?;
        self.gather_label()?;
        if opcode == Opcode::CallBr {
            return self.gather_labels();
        }
        self.parser.text.expect_word("unwind")?;
        self.gather_label()
    }

    /// Reads `#dbg_...(...)`, which belongs to the next instruction.
    pub fn debug_record(&mut self) -> Result<()> {
        self.parser.text.advance(1);
        let kind = self.parser.text.expect_keyword("a kind of debug record")?;
        self.parser.text.expect(b'(')?;
        let (values, is_list) = match kind {
            RecordKind::Label => (SmallVec::new(), false),
            _ => match self.argument_list()? {
                Some(values) => (values, true),
                None => (smallvec![self.metadata_or_value()?], false),
            },
        };
        let is_label = kind == RecordKind::Label;
        let variable = if is_label { self.parser.node()? } else { self.next_node()? };
        let expression = (!is_label).then(|| self.next_node()).transpose()?;
        let assignment = (kind == RecordKind::Assign).then(|| self.assignment()).transpose()?;
        let location = self.next_node()?;
        let record =
            DebugRecord { kind, values, is_list, variable, expression, assignment, location };
        self.locals.records.push(record);
        self.parser.text.expect(b')')
    }

    fn assignment(&mut self) -> Result<Box<Assignment>> {
        let id = self.next_node()?;
        self.parser.text.expect(b',')?;
        let address = self.metadata_or_value()?;
        Ok(Box::new(Assignment { id, address, address_expression: self.next_node()? }))
    }

    fn next_node(&mut self) -> Result<MetadataId> {
        self.parser.text.expect(b',')?;
        self.parser.node()
    }
}
