//! A type or an attribute, and the alias that it is printed through.

use foldwright_ir::Type;

use crate::model::{Attr, AttrData, Foreign, MlirContext, TypeData};

/// A tuple with more members than this gets an alias.
const SPELLED_MEMBERS: usize = 16;

/// The attributes of the `llvm` dialect that get an alias, which is their mnemonic.
const LLVM_STEMS: &str = "#access_group #alias_scope #alias_scope_domain #di_basic_type \
    #di_common_block #di_compile_unit #di_composite_type #di_derived_type #di_file \
    #di_global_variable #di_global_variable_expression #di_imported_entity #di_label \
    #di_lexical_block #di_lexical_block_file #di_local_variable #di_module #di_namespace \
    #di_null_type #di_string_type #di_subprogram #di_subroutine_type #loop_annotation \
    #loop_distribute #loop_interleave #loop_licm #loop_peeled #loop_pipeline #loop_unroll \
    #loop_unroll_and_jam #loop_unswitch #loop_vectorize #mmra_tag #tbaa_root #tbaa_tag \
    #tbaa_type_desc";

/// A type or an attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Type(Type),
    Attr(Attr),
}

impl Item {
    pub fn into_type(self) -> Type {
        let Self::Type(ty) = self else { unreachable!("a type was asked for") };
        ty
    }

    pub fn into_attr(self) -> Attr {
        let Self::Attr(attr) = self else { unreachable!("an attribute was asked for") };
        attr
    }

    /// The start of the item's alias, if it gets one.
    pub fn alias_stem(self, context: &MlirContext) -> Option<&'static str> {
        match self {
            Self::Type(ty) => {
                matches!(context.type_data(ty), TypeData::Tuple(it) if it.len() > SPELLED_MEMBERS)
                    .then_some("!tuple")
            }
            Self::Attr(attr) => match *context.attr_data(attr) {
                AttrData::AffineMap(_) => Some("#map"),
                AttrData::IntegerSet(_) => Some("#set"),
                AttrData::Location(_) => Some("#loc"),
                AttrData::Distinct { referenced, .. } if referenced != context.unit_attr() => {
                    Some("#distinct")
                }
                AttrData::Opaque { foreign: Foreign { dialect, data, .. }, .. }
                    if context.text(dialect) == b"llvm" =>
                {
                    let mnemonic = context.text(data).split(|&byte| byte == b'<').next()?;
                    LLVM_STEMS.split(' ').find(|stem| &stem.as_bytes()[1..] == mnemonic)
                }
                _ => None,
            },
        }
    }
}
