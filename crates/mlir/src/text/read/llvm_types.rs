//! Reading the `llvm` dialect's types, which are the store's own.

use foldwright_ir::{StructBody, Type, TypeKind};
use foldwright_num::FloatKind;

use super::nested::{Goal, Step, need_type};
use super::{Parsed, Parser};
use crate::model::{TypeData, Types};

/// The highest address space of a pointer.
const ADDRESS_SPACE_LIMIT: u32 = (1 << 24) - 1;

impl Parser<'_> {
    /// Reads a type where `!llvm.` may be left out.
    pub fn llvm_type(&mut self) -> Parsed<Type> {
        let step = self.begin_inner_llvm_type()?;
        Ok(self.complete(step)?.into_type())
    }

    pub(super) fn begin_inner_llvm_type(&mut self) -> Parsed<Step> {
        self.begin_llvm_type().unwrap_or_else(|| self.begin_type())
    }

    /// Starts on the text after `!llvm.`, if that is the keyword of a type.
    pub(super) fn begin_llvm_type(&mut self) -> Option<Parsed<Step>> {
        let begin: fn(&mut Self) -> Parsed<Step> = match self.peek_word() {
            b"ptr" => Self::pointer_type,
            b"array" => Self::begin_array_type,
            b"struct" => Self::begin_struct_type,
            b"func" => Self::begin_llvm_function_type,
            b"void" => |_| Ok(Type::VOID.into()),
            b"token" => |_| Ok(Type::TOKEN.into()),
            b"label" => |_| Ok(Type::LABEL.into()),
            b"metadata" => |_| Ok(Type::METADATA.into()),
            b"x86_amx" => |_| Ok(Type::X86_AMX.into()),
            b"ppc_fp128" => |_| Ok(Type::float(FloatKind::PpcDouble).into()),
            _ => return None,
        };
        self.word();
        Some(begin(self))
    }

    fn pointer_type(&mut self) -> Parsed<Step> {
        if !self.eat("<") {
            return Ok(Type::PTR.into());
        }
        let (offset, space) = (self.at, self.integer()?);
        if space > ADDRESS_SPACE_LIMIT {
            return self
                .error_at(offset, format!("an address space is at most {ADDRESS_SPACE_LIMIT}"));
        }
        self.expect(">")?;
        Ok(Type::pointer(space).into())
    }

    /// Refuses the types that have no values to store.
    fn check_members(&self, types: &[Type], offset: usize) -> Parsed<()> {
        let is_refused = |&ty: &Type| {
            matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN)
                || matches!(self.context.kind(ty), TypeKind::Function { .. })
        };
        if types.iter().any(is_refused) {
            self.error_at(offset, "invalid element type")
        } else {
            Ok(())
        }
    }

    fn begin_array_type(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        let length = self.size()?.unsigned_abs();
        self.times()?;
        let offset = self.at;
        need_type(Goal::LlvmType, move |parser, element| {
            parser.check_members(&[element], offset)?;
            parser.expect(">")?;
            Ok(parser.context.array_type(element, length).into())
        })
    }

    fn begin_struct_type(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        let offset = self.at;
        let mut named = None;
        if self.sees("\"") {
            let ty = self.context.named_struct(self.context.symbol(&self.string()?));
            if self.eat(">") {
                return Ok(ty.into());
            }
            self.expect(",")?;
            if self.eat("opaque") {
                return self.expect(">").map(|()| ty.into());
            }
            named = Some(ty);
        }
        let packed = self.eat("packed");
        self.expect("(")?;
        self.need_types(Goal::LlvmType, ")", move |parser, fields| {
            parser.check_members(&fields, offset)?;
            parser.expect(">")?;
            let (context, body) = (parser.context, StructBody { fields: &fields, packed });
            let Some(ty) = named else {
                return Ok(context.intern_type(TypeKind::Struct(body)).into());
            };
            if !context.define_struct(ty, body) && context.struct_body(ty) != Some(body) {
                return parser
                    .error_at(offset, "identified type already used with a different body");
            }
            Ok(ty.into())
        })
    }

    fn begin_llvm_function_type(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        need_type(Goal::LlvmType, |parser, result| {
            parser.expect("(")?;
            parser.llvm_parameters(result, Types::new())
        })
    }

    fn llvm_parameters(&mut self, result: Type, mut parameters: Types) -> Parsed<Step> {
        if !self.sees(")") && !parameters.is_empty() {
            self.expect(",")?;
        }
        let variadic = self.eat("...");
        if !variadic && !self.sees(")") {
            let offset = self.at;
            return need_type(Goal::LlvmType, move |parser, parameter| {
                if parameter == Type::VOID
                    || matches!(parser.context.type_data(parameter), TypeData::Function { .. })
                {
                    return parser.error_at(offset, "invalid function argument type");
                }
                parameters.push(parameter);
                parser.llvm_parameters(result, parameters)
            });
        }
        self.expect(")")?;
        self.expect(">")?;
        Ok(self
            .context
            .intern_type(TypeKind::Function { result, parameters: &parameters, variadic })
            .into())
    }
}
