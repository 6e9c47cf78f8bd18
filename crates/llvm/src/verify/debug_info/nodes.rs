//! The rules within each kind of debug-info node.

use foldwright_ir::MetadataId;
use smallvec::SmallVec;

use super::ancestors::Ancestors;
use super::{links, node_of};
use crate::module::{Field, Module, Node, NodeKind, dwarf};
use crate::verify::Check;

// Bits of the `flags` field.
const BLOCK_BY_REFERENCE: u64 = 0x10;
pub(super) const ARTIFICIAL: u64 = 0x40;
const VECTOR: u64 = 0x800;
const STATIC_MEMBER: u64 = 0x1000;
const BOTH_REFERENCES: u64 = 0x6000;
const BOTH_WAYS_OF_PASSING: u64 = 0xC0_0000;
const ALL_CALLS_DESCRIBED: u64 = 0x2000_0000;

/// The hexadecimal digits of each kind of checksum: MD5, SHA-1 and SHA-256.
const CHECKSUM_LENGTHS: [usize; 3] = [32, 40, 64];

/// How many typedefs and qualifiers are looked through for the size of a variable.
const DEEPEST_TYPE_CHAIN: usize = 64;

pub(super) fn number(node: &Node, name: &str) -> u64 {
    node.field(name).number().unwrap_or(0)
}

fn has(node: &Node, name: &str) -> bool {
    node.field(name) != Field::Null
}

fn tag(node: &Node) -> &'static str {
    dwarf::TAGS.name(number(node, "tag")).unwrap_or_default()
}

fn is_definition(subprogram: &Node) -> bool {
    number(subprogram, "spFlags") & dwarf::SUBPROGRAM_DEFINITION != 0
}

fn is_declaration_of_function(module: &Module, field: Field) -> bool {
    node_of(module, field, NodeKind::Subprogram).is_some_and(|it| !is_definition(it))
}

fn elements<'m>(module: &'m Module, node: &Node, name: &str) -> &'m [Field] {
    node.field(name).link().map_or(&[], |list| module.metadata.fields(list))
}

pub(super) fn check(module: &Module, id: MetadataId, node: &Node) -> Check {
    use NodeKind::*;
    links::check(module, node)?;
    let name = node.kind.schema().name;
    ensure!(has_fitting_tag(node), "a {name} cannot have this tag");
    match node.kind {
        Location | LexicalBlock | LexicalBlockFile => {
            ensure!(
                !is_declaration_of_function(module, node.field("scope")),
                "the scope of a {name} cannot be a declaration"
            );
        }
        Expression => ensure!(
            dwarf::is_valid_expression(&operations(node)),
            "a DIExpression's operations are not valid"
        ),
        Subrange | GenericSubrange => {
            ensure!(
                !has(node, "count") || !has(node, "upperBound"),
                "a {name} cannot have both a count and an upper bound"
            );
            ensure!(
                node.kind != Subrange || number(node, "count").cast_signed() >= -1,
                "a count cannot be less than -1"
            );
        }
        FixedPointType => ensure!(
            matches!(
                dwarf::ENCODINGS.name(number(node, "encoding")),
                Some("signed_fixed" | "unsigned_fixed")
            ),
            "a {name} needs a fixed-point encoding"
        ),
        DerivedType => derived_type(module, node)?,
        CompositeType => composite_type(module, node)?,
        SubroutineType => reference_flags(node)?,
        File => checksum(module, node)?,
        CompileUnit => compile_unit(module, node)?,
        Subprogram => subprogram(module, id, node)?,
        Module => ensure!(has(node, "name"), "a {name} needs a name"),
        Macro => ensure!(
            has(node, "name") && matches!(number(node, "type"), 1 | 2),
            "a {name} must define or undefine a name"
        ),
        MacroFile => ensure!(number(node, "type") == 3, "a {name} must start a file"),
        GlobalVariable => ensure!(
            has(node, "type") || number(node, "isDefinition") == 0,
            "the definition of a variable needs a type"
        ),
        GlobalVariableExpression => {
            if let Some((variable, expression)) = node_of(module, node.field("var"), GlobalVariable)
                .zip(node_of(module, node.field("expr"), Expression))
            {
                fragment(module, variable, expression)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn has_fitting_tag(node: &Node) -> bool {
    match node.kind {
        NodeKind::Generic => number(node, "tag") != 0,
        NodeKind::BasicType => {
            matches!(tag(node), "base_type" | "unspecified_type" | "string_type")
        }
        NodeKind::FixedPointType => tag(node) == "base_type",
        NodeKind::StringType => tag(node) == "string_type",
        NodeKind::DerivedType => match tag(node) {
            "typedef"
            | "pointer_type"
            | "ptr_to_member_type"
            | "reference_type"
            | "rvalue_reference_type"
            | "const_type"
            | "immutable_type"
            | "volatile_type"
            | "restrict_type"
            | "atomic_type"
            | "LLVM_ptrauth_type"
            | "member"
            | "inheritance"
            | "friend"
            | "set_type"
            | "template_alias" => true,
            other => other == "variable" && number(node, "flags") & STATIC_MEMBER != 0,
        },
        NodeKind::CompositeType => matches!(
            tag(node),
            "array_type"
                | "structure_type"
                | "union_type"
                | "enumeration_type"
                | "class_type"
                | "variant_part"
                | "variant"
                | "namelist"
        ),
        NodeKind::TemplateValueParameter => matches!(
            tag(node),
            "template_value_parameter"
                | "GNU_template_template_param"
                | "GNU_template_parameter_pack"
        ),
        NodeKind::ImportedEntity => matches!(tag(node), "imported_module" | "imported_declaration"),
        _ => true,
    }
}

fn reference_flags(node: &Node) -> Check {
    let flags = number(node, "flags");
    ensure!(
        [BOTH_REFERENCES, BOTH_WAYS_OF_PASSING].iter().all(|&both| flags & both != both),
        "two flags exclude each other"
    );
    Ok(())
}

fn derived_type(module: &Module, node: &Node) -> Check {
    match tag(node) {
        "pointer_type" | "reference_type" | "rvalue_reference_type" => return Ok(()),
        "ptr_to_member_type" => ensure!(
            links::is_type_or_null(module, node.field("extraData")),
            "a pointer to a member needs a class"
        ),
        "set_type" => {
            let base = node.field("baseType").link().and_then(|id| module.metadata.node(id));
            let is_ordinal = |base: &Node| {
                let encoding = dwarf::ENCODINGS.name(number(base, "encoding"));
                base.kind == NodeKind::SubrangeType
                    || tag(base) == "enumeration_type"
                    || matches!(
                        encoding,
                        Some("signed" | "unsigned" | "signed_char" | "unsigned_char" | "boolean")
                    )
            };
            ensure!(base.is_none_or(is_ordinal), "a set holds integers or enumerators");
        }
        _ => {}
    }
    ensure!(!has(node, "dwarfAddressSpace"), "only a pointer or a reference has an address space");
    Ok(())
}

fn composite_type(module: &Module, node: &Node) -> Check {
    reference_flags(node)?;
    let (flags, tag) = (number(node, "flags"), tag(node));
    ensure!(
        flags & BLOCK_BY_REFERENCE == 0,
        "the flag for a block's by-reference struct is no longer read"
    );
    ensure!(
        flags & VECTOR == 0
            || matches!(*elements(module, node, "elements"), [only] if node_of(module, only, NodeKind::Subrange).is_some()),
        "a vector type has just one subrange"
    );
    ensure!(
        tag == "variant_part" || !has(node, "discriminator"),
        "only a variant part has a discriminator"
    );
    if tag == "array_type" {
        ensure!(has(node, "baseType"), "an array type needs a base type");
    } else if let Some(name) =
        ["dataLocation", "associated", "allocated", "rank"].into_iter().find(|name| has(node, name))
    {
        refuse!("only an array type has '{name}'");
    }
    Ok(())
}

fn checksum(module: &Module, file: &Node) -> Check {
    let Some(kind) = file.field("checksumkind").number() else { return Ok(()) };
    let digits = module.metadata.string(file.field("checksum")).unwrap_or_default();
    let length = CHECKSUM_LENGTHS.get((kind as usize).wrapping_sub(1));
    ensure!(
        length == Some(&digits.len()) && digits.iter().all(u8::is_ascii_hexdigit),
        "a checksum does not fit its kind"
    );
    Ok(())
}

fn compile_unit(module: &Module, unit: &Node) -> Check {
    ensure!(unit.distinct, "a compile unit must be distinct");
    ensure!(
        node_of(module, unit.field("file"), NodeKind::File)
            .is_some_and(|file| has(file, "filename")),
        "a compile unit's file needs a name"
    );
    let is_enumeration = |&it: &Field| {
        node_of(module, it, NodeKind::CompositeType).is_some_and(|it| tag(it) == "enumeration_type")
    };
    ensure!(
        elements(module, unit, "enums").iter().all(is_enumeration),
        "a compile unit's 'enums' must be enumerations"
    );
    let is_defined =
        |&it: &Field| node_of(module, it, NodeKind::Subprogram).is_some_and(is_definition);
    ensure!(
        !elements(module, unit, "retainedTypes").iter().any(is_defined),
        "a function's definition is no retained type"
    );
    Ok(())
}

fn subprogram(module: &Module, id: MetadataId, node: &Node) -> Check {
    let mut owners = Ancestors::default();
    for retained in elements(module, node, "retainedNodes")
        .iter()
        .filter_map(|field| module.metadata.node(field.link()?))
    {
        let scope = retained.field("scope").link();
        ensure!(
            scope == Some(id)
                || scope.and_then(|scope| owners.subprogram_of(&module.metadata, scope))
                    == Some(id),
            "a retained node belongs to another DISubprogram"
        );
    }
    reference_flags(node)?;
    ensure!(has(node, "file") || number(node, "line") == 0, "a line needs a file");
    if is_definition(node) {
        ensure!(
            node.distinct && has(node, "unit"),
            "a DISubprogram that is a definition must be distinct, and have a unit"
        );
        let is_declared = is_declaration_of_function(module, node.field("declaration"));
        let is_in_shared_type = node_of(module, node.field("scope"), NodeKind::CompositeType)
            .is_some_and(|it| has(it, "identifier"));
        ensure!(
            is_declared || !has(node, "declaration") && !is_in_shared_type,
            "this definition's 'declaration' must be a declaration"
        );
    } else {
        ensure!(
            !has(node, "unit")
                && !has(node, "declaration")
                && number(node, "flags") & ALL_CALLS_DESCRIBED == 0,
            "only a definition has a unit, a declaration, or described calls"
        );
    }
    Ok(())
}

pub(super) fn operations(expression: &Node) -> SmallVec<[u64; 8]> {
    expression.fields.iter().filter_map(|field| field.number()).collect()
}

/// The offset and size, in bits, of the part of its variable that an expression describes.
fn fragment_bounds(expression: &Node) -> Option<(u64, u64)> {
    let mut rest = &expression.fields[..];
    loop {
        let (operation, arguments) = rest.split_first()?;
        if let (Field::Number(dwarf::OP_FRAGMENT), &[Field::Number(offset), Field::Number(size)]) =
            (operation, arguments)
        {
            return Some((offset, size));
        }
        rest = arguments.get(dwarf::argument_count(operation.number()?)?..)?;
    }
}

pub(super) fn fragment(module: &Module, variable: &Node, expression: &Node) -> Check {
    let Some((offset, size)) = fragment_bounds(expression) else { return Ok(()) };
    let linked = |node: &Node, name| module.metadata.node(node.field(name).link()?);
    let base = |ty: &&Node| linked(ty, "baseType").filter(|_| ty.kind == NodeKind::DerivedType);
    let mut sizes = std::iter::successors(linked(variable, "type"), base)
        .take(DEEPEST_TYPE_CHAIN)
        .map(|ty| number(ty, "size"));
    let Some(whole) = sizes.find(|&size| size != 0) else { return Ok(()) };
    ensure!(
        offset.saturating_add(size) <= whole && size != whole,
        "a fragment must be a proper part of its variable"
    );
    Ok(())
}
