//! What each field of each kind of debug-info node may link to.

use crate::module::NodeKind::{self, *};
use crate::module::{Field, Metadata, Module, Node};
use crate::verify::Check;

/// A set of what a field may hold: a bit for each [`NodeKind`], and two more.
type Targets = u64;

const NULL: Targets = 1 << 62;
/// A number, or a link to a constant.
const CONSTANT: Targets = 1 << 63;

const fn any_of(mut kinds: &[NodeKind]) -> Targets {
    let mut targets = 0;
    while let [kind, rest @ ..] = kinds {
        targets |= 1 << *kind as u32;
        kinds = rest;
    }
    targets
}

const fn optional(kind: NodeKind) -> Targets {
    any_of(&[kind]) | NULL
}

const TYPE: Targets = any_of(&[
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    StringType,
    SubrangeType,
    FixedPointType,
]);
const LOCAL_SCOPE: Targets = any_of(&[Subprogram, LexicalBlock, LexicalBlockFile]);
const SCOPE: Targets =
    TYPE | LOCAL_SCOPE | any_of(&[File, CompileUnit, Namespace, CommonBlock, NodeKind::Module]);
const ENTITY: Targets = !(CONSTANT
    | any_of(&[Tuple, Location, Expression, GlobalVariableExpression, AssignId, Macro, MacroFile]));
const COMPUTED: Targets = any_of(&[LocalVariable, GlobalVariable, Expression]);
const BOUND: Targets = COMPUTED | CONSTANT | NULL;
const MACRO: Targets = any_of(&[Macro, MacroFile]);
const TEMPLATE_PARAMETER: Targets = any_of(&[TemplateTypeParameter, TemplateValueParameter]);

#[derive(Clone, Copy)]
enum Holds {
    One(Targets),
    /// Null, or a tuple of these.
    List(Targets),
}
use Holds::{List, One};

const IN_FILE: (&str, Holds) = ("file", One(optional(File)));
const IN_SCOPE: (&str, Holds) = ("scope", One(SCOPE | NULL));
const IN_FUNCTION: (&str, Holds) = ("scope", One(LOCAL_SCOPE));
const OF_TYPE: (&str, Holds) = ("type", One(TYPE | NULL));
const ON_BASE: (&str, Holds) = ("baseType", One(TYPE | NULL));
const TEMPLATE_PARAMETERS: (&str, Holds) = ("templateParams", List(TEMPLATE_PARAMETER));

/// Finds each field's index while compiling.
macro_rules! link_rules {
    ($($kind:ident: $($rule:expr),+;)*) => {
        fn rules_of(kind: NodeKind) -> &'static [(usize, Holds)] {
            match kind {
                $($kind => const { &[$(($kind.field_index($rule.0).unwrap(), $rule.1)),+] },)*
                _ => &[],
            }
        }
    };
}

link_rules! {
    Location: IN_FUNCTION, ("inlinedAt", One(optional(Location)));
    Subrange: ("count", One(BOUND)), ("lowerBound", One(BOUND)), ("upperBound", One(BOUND)),
        ("stride", One(BOUND));
    GenericSubrange: ("count", One(BOUND)), ("lowerBound", One(BOUND & !NULL)),
        ("upperBound", One(BOUND)), ("stride", One(BOUND & !NULL));
    SubrangeType: ON_BASE, ("size", One(CONSTANT | NULL));
    BasicType: ("size", One(CONSTANT | NULL));
    DerivedType: IN_FILE, IN_SCOPE, ON_BASE, ("size", One(BOUND));
    CompositeType: IN_FILE, IN_SCOPE, ON_BASE, TEMPLATE_PARAMETERS, ("size", One(BOUND)),
        ("elements", List(!NULL)), ("vtableHolder", One(TYPE | NULL)),
        ("discriminator", One(optional(DerivedType)));
    SubroutineType: ("types", List(TYPE | NULL));
    CompileUnit: ("file", One(any_of(&[File]))), ("enums", List(any_of(&[CompositeType]))),
        ("retainedTypes", List(TYPE | any_of(&[Subprogram]))),
        ("globals", List(any_of(&[GlobalVariableExpression]))),
        ("imports", List(any_of(&[ImportedEntity]))), ("macros", List(MACRO));
    Subprogram: IN_FILE, IN_SCOPE, TEMPLATE_PARAMETERS, ("type", One(optional(SubroutineType))),
        ("containingType", One(TYPE | NULL)), ("declaration", One(optional(Subprogram))),
        ("retainedNodes", List(any_of(&[LocalVariable, Label, ImportedEntity]))),
        ("unit", One(optional(CompileUnit))), ("thrownTypes", List(TYPE));
    LexicalBlock: IN_FUNCTION;
    LexicalBlockFile: IN_FUNCTION;
    CommonBlock: IN_SCOPE, ("declaration", One(optional(GlobalVariable)));
    Namespace: IN_SCOPE;
    MacroFile: IN_FILE, ("nodes", List(MACRO));
    TemplateTypeParameter: OF_TYPE;
    TemplateValueParameter: OF_TYPE;
    GlobalVariable: IN_FILE, IN_SCOPE, OF_TYPE, ("declaration", One(optional(DerivedType)));
    LocalVariable: IN_FILE, IN_FUNCTION, ("type", One(TYPE & !any_of(&[SubroutineType]) | NULL));
    Label: IN_FILE, IN_FUNCTION;
    GlobalVariableExpression: ("var", One(any_of(&[GlobalVariable]))),
        ("expr", One(optional(Expression)));
    ObjCProperty: IN_FILE, OF_TYPE;
    ImportedEntity: IN_SCOPE, ("entity", One(ENTITY));
}

#[inline]
fn is_among(module: &Module, field: Field, targets: Targets) -> bool {
    let found = match field {
        Field::Null => NULL,
        Field::Number(_) => CONSTANT,
        Field::Link(id) => match module.metadata.get(id) {
            Metadata::Node(node) => any_of(&[node.kind]),
            Metadata::Constant(_) => CONSTANT,
            Metadata::String(_) => 0,
        },
    };
    found & targets != 0
}

pub(super) fn is_type_or_null(module: &Module, field: Field) -> bool {
    is_among(module, field, TYPE | NULL)
}

#[inline]
pub(super) fn check(module: &Module, node: &Node) -> Check {
    let schema = node.kind.schema();
    ensure!(node.fields.len() >= schema.fields.len(), "a {} lacks some fields", schema.name);
    for &(index, holds) in rules_of(node.kind) {
        let field = node.fields[index];
        let fits = match holds {
            One(targets) => is_among(module, field, targets),
            List(targets) => {
                field == Field::Null
                    || super::node_of(module, field, Tuple).is_some_and(|list| {
                        list.fields.iter().all(|&it| is_among(module, it, targets))
                    })
            }
        };
        ensure!(
            fits,
            "the '{}' of a {} is missing, or is the wrong kind of node",
            schema.fields[index].name,
            schema.name
        );
    }
    Ok(())
}
