//! The table of types.

use foldwright_ir::{StructBody, Symbol, Type, TypeKind};
use foldwright_num::FloatKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stream::{Record, Span};
use super::{Fault, Reader, Result, fail};
use crate::bitcode::codes::{Coded, types};
use crate::module::type_rules::{
    Whole, check_part, check_result, check_target_type, first_recursive,
};

pub const LAST_ADDRESS_SPACE: u64 = (1 << 24) - 1;

/// The identified structs by their indices. Others may mention one before its record.
type Structs = FxHashMap<u64, Type>;

impl Reader<'_> {
    pub fn read_types(&mut self, span: Span) -> Result<()> {
        let (mut records, mut name) = (Vec::new(), None);
        let (context, mut structs, mut names) =
            (&self.module.context, Structs::default(), FxHashSet::default());
        self.stream.records(span, |record| {
            match record.code {
                types::COUNT => {}
                types::NAME => name = record.has_more().then(|| context.symbol(&record.text())),
                code => {
                    if let types::OPAQUE | types::NAMED_STRUCT = code {
                        if name.is_some_and(|name| !names.insert(name)) {
                            return fail("two structs have one name");
                        }
                        let index = self.types.len() + records.len();
                        structs.insert(
                            index as u64,
                            context.intern_type(TypeKind::Named { name, body: None }),
                        );
                    }
                    records.push((record.clone(), name.take()));
                }
            }
            Ok(())
        })?;
        for (mut record, name) in records {
            let ty = self
                .read_type(&mut record, name, &structs)
                .map_err(|fault| fault.at(record.offset))?;
            self.types.push(ty);
        }
        match first_recursive(&self.module.context, self.types.iter().copied()) {
            Some(_) => Err(Fault::from("a struct contains itself").at(span.start)),
            None => Ok(()),
        }
    }

    fn read_type(
        &self,
        record: &mut Record<'_>,
        name: Option<Symbol>,
        structs: &Structs,
    ) -> Result<Type> {
        let context = &*self.module.context;
        let find = |index: u64| structs.get(&index).map_or_else(|| self.ty(index), |&ty| Ok(ty));
        let part = |whole, index| {
            find(index).and_then(|ty| Ok(check_part(context, whole, ty).map(|()| ty)?))
        };
        let parts = |whole, indices: &[u64]| {
            indices.iter().map(|&it| part(whole, it)).collect::<Result<Vec<_>>>()
        };
        Ok(match record.code {
            types::INTEGER => Type::int(record.width()?),
            types::POINTER => Type::pointer(record.at_most(LAST_ADDRESS_SPACE)? as u32),
            types::TYPED_POINTER => {
                record.number()?;
                Type::pointer(record.at_most(LAST_ADDRESS_SPACE)? as u32)
            }
            types::MMX => context.vector_type(Type::I64, 1),
            types::ARRAY => {
                let length = record.number()?;
                context.array_type(part(Whole::Array, record.number()?)?, length)
            }
            types::VECTOR => {
                let (lanes, element) = (
                    record.at_most(u32::MAX.into())? as u32,
                    part(Whole::Vector, record.number()?)?,
                );
                if lanes == 0 {
                    return fail("a vector needs at least one element");
                }
                context.intern_type(TypeKind::Vector {
                    element,
                    lanes,
                    scalable: record.or_zero() != 0,
                })
            }
            types::OPAQUE => find(self.types.len() as u64)?,
            types::STRUCT | types::NAMED_STRUCT => {
                let body = StructBody {
                    packed: record.number()? != 0,
                    fields: &parts(Whole::Struct, record.rest())?,
                };
                match structs.get(&(self.types.len() as u64)) {
                    Some(&ty) => Some(ty)
                        .filter(|&ty| context.define_struct(ty, body))
                        .ok_or("a struct is defined twice")?,
                    None => context.intern_type(TypeKind::Struct(body)),
                }
            }
            types::FUNCTION => {
                let (variadic, result) = (record.number()? != 0, find(record.number()?)?);
                check_result(context, result)?;
                context.intern_type(TypeKind::Function {
                    result,
                    parameters: &parts(Whole::Signature, record.rest())?,
                    variadic,
                })
            }
            types::TARGET => {
                let (name, count) = (name.unwrap_or_else(|| context.symbol(b"")), record.number()?);
                let types =
                    record.take(count)?.iter().map(|&it| find(it)).collect::<Result<Vec<_>>>()?;
                let numbers: Vec<u32> = record.rest().iter().map(|&it| it as u32).collect();
                check_target_type(context.text(name), types.len(), numbers.len())?;
                context.intern_type(TypeKind::Target {
                    name,
                    types: &types,
                    numbers: context.index_list(&numbers),
                })
            }
            code => {
                let ty = Type::from_code(code.into())
                    .or_else(|| FloatKind::from_code(code.into()).map(Type::float));
                ty.ok_or_else(|| format!("unknown kind of type {code}"))?
            }
        })
    }
}
