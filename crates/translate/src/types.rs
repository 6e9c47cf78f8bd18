//! Types. The dialect's are the store's own but for vectors, and they move to another context.

use foldwright_ir::{StructBody, Type, TypeKind};
use foldwright_llvm::module::type_rules::type_parts;
use foldwright_mlir::dialects::llvm::{is_compatible, is_float};
use foldwright_mlir::model::TypeData;
use rustc_hash::FxHashSet;

use crate::{Translated, Translator};

impl Translator<'_> {
    pub fn ty(&self, root: Type) -> Translated<Type> {
        if root.is_int() || root.is_pointer() || is_float(root) || root == Type::VOID {
            return Ok(root);
        } else if let Some(&known) = self.types.borrow().get(&root) {
            return Ok(known);
        }
        let (mut pending, mut open) = (vec![(root, false)], FxHashSet::default());
        while let Some((ty, has_parts)) = pending.pop() {
            if has_parts {
                let made = self.of_known_parts(ty).ok_or_else(|| {
                    format!(
                        "uses the type '{}', which cannot be translated",
                        self.context.type_text(ty)
                    )
                })?;
                self.types.borrow_mut().insert(ty, made);
            } else if !self.types.borrow().contains_key(&ty) {
                if !open.insert(ty) {
                    return Err("uses a struct that contains itself".into());
                }
                pending.push((ty, true));
                pending.extend(type_parts(self.context, ty).map(|part| (part, false)));
            }
        }
        Ok(self.types.borrow()[&root])
    }

    fn of_known_parts(&self, ty: Type) -> Option<Type> {
        let (target, known) = (&*self.module.context, self.types.borrow());
        let all = |types: &[Type]| Vec::from_iter(types.iter().map(|it| known[it]));
        Some(match self.context.kind(ty) {
            _ if ty == Type::VOID => ty,
            _ if !is_compatible(self.context, ty) => return None,
            TypeKind::Array { element, length } => target.array_type(known[&element], length),
            TypeKind::Struct(body) => target
                .intern_type(TypeKind::Struct(StructBody { fields: &all(body.fields), ..body })),
            TypeKind::Named { name, body } => {
                let fields = all(body.map_or(&[], |it| it.fields));
                let name = name.map(|it| target.symbol(self.context.text(it)));
                target.intern_type(TypeKind::Named {
                    name,
                    body: body.map(|it| StructBody { fields: &fields, ..it }),
                })
            }
            TypeKind::Function { result, parameters, variadic } => {
                target.intern_type(TypeKind::Function {
                    result: known[&result],
                    parameters: &all(parameters),
                    variadic,
                })
            }
            TypeKind::Dialect { .. } => {
                let TypeData::Vector { shape, scalable, element } = self.context.type_data(ty)
                else {
                    return None;
                };
                let lanes = shape[0].try_into().ok().filter(|&it| it > 0)?;
                target.intern_type(TypeKind::Vector {
                    element: *element,
                    lanes,
                    scalable: scalable[0],
                })
            }
            _ => ty.composite_index().is_none().then_some(ty)?,
        })
    }
}
