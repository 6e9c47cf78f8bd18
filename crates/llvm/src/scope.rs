//! What a function pass may read besides the body that it edits.

use foldwright_ir::{AttributeList, ConstantKind, Context, GlobalId, Value};
use foldwright_num::Int;
use foldwright_rewrite::Controls;

use crate::module::{AttributeKind, AttributeSet, Global, Module, Slot};
use crate::rules::UserRules;

/// One function within its frozen module.
#[derive(Clone, Copy)]
pub struct Scope<'m> {
    pub module: &'m Module,
    pub context: &'m Context,
    pub id: GlobalId,
    pub function: &'m Global,
    pub user_rules: Option<&'static UserRules>,
    pub controls: &'m Controls,
    attributes: AttributeList,
}

impl<'m> Scope<'m> {
    /// The scope of the function `id`.
    pub fn new(module: &'m Module, id: GlobalId) -> Self {
        let function = &module.globals[id];
        let attributes = function.as_function().map_or(AttributeList::EMPTY, |it| it.attributes);
        Self {
            module,
            context: &module.context,
            id,
            function,
            user_rules: None,
            controls: Controls::NONE,
            attributes,
        }
    }

    /// The attributes of the function, of its result, or of one of its parameters.
    #[inline]
    pub fn attributes(&self, slot: Slot) -> &'m AttributeSet {
        self.module.attributes.at(self.attributes, slot)
    }

    /// Whether the function has an attribute.
    #[inline]
    pub fn function_has(&self, kind: AttributeKind) -> bool {
        self.attributes(Slot::Function).has(kind)
    }

    /// Whether memory may be at the null address of this address space.
    pub fn is_null_valid(&self, address_space: u32) -> bool {
        address_space != 0 || self.function_has(AttributeKind::NullPointerIsValid)
    }

    /// The number, if `value` is an integer constant or a vector with it in every lane.
    #[inline]
    pub fn splat_int(&self, value: Value) -> Option<&'m Int> {
        let constant = self.context.constant(value)?;
        match &constant.kind {
            ConstantKind::Int(number) => Some(number),
            ConstantKind::Splat(scalar) => self.context.as_int(*scalar),
            ConstantKind::Zero => {
                self.context.as_int(self.context.zero(self.context.scalar(constant.ty)))
            }
            _ => None,
        }
    }
}
