//! Functions and variables.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Body, GlobalId, Location, Op, Region, Type};
use foldwright_llvm::module::{
    Function, Global, GlobalKind, Linkage, ThreadLocal, UnnamedAddress, Variable, Visibility,
};
use foldwright_llvm::text::linkage_named;
use foldwright_mlir::dialects::{Llvm, OpKind};
use foldwright_mlir::model::OpRef;

use crate::attributes::alignment;
use crate::body::BodyTranslator;
use crate::{Result, Translated, Translator};

pub const NOT_LOWERED: &str =
    "is not of the llvm dialect, or of the part of it that can be translated; lower it first";

/// The place in the MLIR of each instruction of a function.
pub type Origins = SecondaryMap<Op, Option<Location>>;

impl<'m> Translator<'m> {
    fn region_of(&self, symbol: OpRef<'_>) -> Option<&'m Body> {
        Some(self.source.body(symbol.nested_body()?))
            .filter(|it| it.first_block(Region::ROOT).is_some())
    }

    /// A global with no body and no initializer yet.
    pub fn declare(&self, op: OpRef<'_>) -> Translated<Global> {
        let has = |name| op.property(name).is_some();
        let (type_name, kind) = match op.kind() {
            OpKind::Llvm(Llvm::Func) => {
                let declared = Function::declaration(self.attribute_list(op)?);
                (
                    "function_type",
                    GlobalKind::Function(Function {
                        has_body: self.region_of(op).is_some(),
                        convention: self.convention(op)?,
                        ..declared
                    }),
                )
            }
            OpKind::Llvm(Llvm::Global) => {
                let variable = Variable {
                    is_constant: has("constant"),
                    externally_initialized: has("externally_initialized"),
                    ..Variable::default()
                };
                ("global_type", GlobalKind::Variable(variable))
            }
            _ => return Err(NOT_LOWERED.into()),
        };
        self.screen(op)?;
        let name = self
            .text(op, "sym_name")
            .filter(|it| !it.is_empty() && !it.contains(&0))
            .ok_or("has a name that LLVM IR cannot hold")?;
        let choice = |name| op.int_property(name).unwrap_or(0) as usize;
        let mut global = Global {
            address_space: op
                .int_property("addr_space")
                .unwrap_or(0)
                .try_into()
                .ok()
                .filter(|&it| it < 1 << 24)
                .ok_or("has an address space that LLVM IR cannot hold")?,
            linkage: self
                .keyword(op, "linkage", "linkage")
                .and_then(linkage_named)
                .unwrap_or_default(),
            visibility: [Visibility::Default, Visibility::Hidden, Visibility::Protected]
                [choice("visibility_")],
            unnamed_address: [None, Some(UnnamedAddress::Local), Some(UnnamedAddress::Global)]
                [choice("unnamed_addr")],
            thread_local: has("thread_local_").then_some(ThreadLocal::GeneralDynamic),
            alignment: alignment(op)?,
            section: self.symbol(op, "section"),
            ..Global::new(
                name,
                op.type_property(type_name).map_or(Ok(Type::VOID), |ty| self.ty(ty))?,
                kind,
            )
        };
        if global.linkage.is_local() {
            global.visibility = Visibility::Default;
        }
        global.dso_local = has("dso_local") || global.is_implicitly_dso_local();
        Ok(global)
    }

    /// Gives the next global its body or its initializer.
    pub fn define(&mut self, op: OpRef<'_>, id: GlobalId) -> Result<Origins> {
        let global = &self.module.globals[id];
        let (ty, is_function) = (global.value_type, global.as_function().is_some());
        let translated =
            self.region_of(op).map(|source| BodyTranslator::run(self, id, source)).transpose()?;
        let initializer = match (translated, op.property("value")) {
            (Some(translated), _) if is_function => {
                self.module.bodies.push(Some(Box::new(translated.body)));
                return Ok(translated.origins);
            }
            (Some(translated), _) => Some(
                translated
                    .returned
                    .ok_or_else(|| op.error("has a region that returns no constant"))?,
            ),
            (None, _) if global.may_be_missing() => None,
            (None, Some(value)) => Some(self.constant(value, ty).map_err(|cause| op.error(cause))?),
            (None, None) => {
                (global.linkage != Linkage::External).then(|| self.module.context.undef(ty))
            }
        };
        self.module.bodies.push(None);
        if !is_function && let GlobalKind::Variable(variable) = &mut self.module.globals[id].kind {
            variable.initializer = initializer;
        }
        Ok(Origins::new())
    }
}
