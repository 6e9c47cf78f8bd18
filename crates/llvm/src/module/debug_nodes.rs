//! The fields of each kind of debug-info node.
//!
//! A node holds one [`Field`] for each entry of its kind's [`Schema`], in that order. A field that
//! the text leaves out holds its [default](FieldSpec::default), so equal nodes have equal fields.

use super::dwarf::{self, Vocabulary};
use super::{Field, Node, NodeKind};

/// What a field holds, and how the text spells it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FieldType {
    /// A link to any metadata, or null.
    Link,
    /// A link that is never null.
    FirmLink,
    /// A link to a string; the empty string is null unless the field is optional.
    Text,
    /// A number up to this limit.
    Unsigned(u64),
    /// A number that is read as a signed one of 32 bits.
    Signed,
    /// The number 0 or 1.
    Bool,
    /// A number up to a limit, which may have a name.
    Named(&'static Vocabulary, u64),
    /// A number whose bits have names.
    Flags(&'static Vocabulary),
    /// An unsigned number, or a link.
    Size,
    /// A signed number, a link, or null.
    Bound,
    /// A link or null; a number stands for the expression that pushes it.
    ExpressionBound,
    /// A link or null; a number stands for that `i64` constant.
    ConstantBound,
    /// A link to an integer constant just wide enough for its signed value.
    WideInteger,
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    pub name: &'static str,
    pub ty: FieldType,
    /// What the field holds when the text leaves it out.
    pub default: Field,
    /// Whether the text must give the field.
    pub is_required: bool,
    /// Whether the field is printed even when it holds its default.
    pub is_always_shown: bool,
    /// Whether a zero or an empty string differs from leaving the field out.
    pub is_optional: bool,
}

impl FieldSpec {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn shown(self) -> Self {
        Self { is_always_shown: true, ..self }
    }

    const fn optional(self) -> Self {
        Self { default: Field::Null, is_optional: true, ..self }
    }

    const fn or(self, default: u64) -> Self {
        Self { default: Field::Number(default), ..self }
    }
}

const fn field(name: &'static str, ty: FieldType) -> FieldSpec {
    use FieldType::{Bool, Flags, Named, Signed, Size, Unsigned};
    let default = match ty {
        Unsigned(_) | Signed | Bool | Named(..) | Flags(_) | Size => Field::Number(0),
        _ => Field::Null,
    };
    FieldSpec { name, ty, default, is_required: false, is_always_shown: false, is_optional: false }
}

const fn link(name: &'static str) -> FieldSpec {
    field(name, FieldType::Link)
}

const fn text(name: &'static str) -> FieldSpec {
    field(name, FieldType::Text)
}

const fn unsigned(name: &'static str, bits: u32) -> FieldSpec {
    field(name, FieldType::Unsigned(u64::MAX >> (64 - bits)))
}

const fn boolean(name: &'static str) -> FieldSpec {
    field(name, FieldType::Bool)
}

const fn named(name: &'static str, vocabulary: &'static Vocabulary, limit: u64) -> FieldSpec {
    field(name, FieldType::Named(vocabulary, limit))
}

const fn bounds(ty: FieldType) -> [FieldSpec; 4] {
    [field("count", ty), field("lowerBound", ty), field("upperBound", ty), field("stride", ty)]
}

const TAG: FieldSpec = named("tag", dwarf::TAGS, 0xffff);
const OWN_TAG: FieldSpec = TAG.required().shown();
const NAME: FieldSpec = text("name");
const SCOPE: FieldSpec = link("scope");
const FIRM_SCOPE: FieldSpec = field("scope", FieldType::FirmLink).required();
const FILE: FieldSpec = link("file");
const LINE: FieldSpec = unsigned("line", 32);
const COLUMN: FieldSpec = unsigned("column", 16);
const TYPE: FieldSpec = link("type");
const SIZE: FieldSpec = field("size", FieldType::Size);
const OFFSET: FieldSpec = field("offset", FieldType::Size);
const ALIGN: FieldSpec = unsigned("align", 32);
const ENCODING: FieldSpec = named("encoding", dwarf::ENCODINGS, 0xff);
const FLAGS: FieldSpec = field("flags", FieldType::Flags(dwarf::FLAGS));
const ANNOTATIONS: FieldSpec = link("annotations");
const EXTRA_INHABITANTS: FieldSpec = unsigned("num_extra_inhabitants", 32);
const MACRO_KIND: FieldSpec = named("type", dwarf::MACRO_KINDS, 0xff);

const BASE_TYPE_TAG: u64 = 0x24;
const STRING_TYPE_TAG: u64 = 0x12;
const TEMPLATE_VALUE_TAG: u64 = 0x30;
const START_FILE_MACRO: u64 = 3;

/// The description of one kind of node.
#[derive(Debug)]
pub struct Schema {
    /// The name after the `!`.
    pub name: &'static str,
    /// The fields, in printing order. Tuples and expressions have none, and hold any number of
    /// operands; so does a `GenericDINode`, after its fields.
    pub fields: &'static [FieldSpec],
    /// The fields that may link to a node, in the order that those are numbered.
    pub numbering_order: &'static [usize],
    pub stored: Stored,
}

/// How bitcode holds one kind of node.
#[derive(Debug)]
pub struct Stored {
    /// The code of the record.
    pub code: u32,
    /// The bits of the record's first number that say that it is in today's form.
    pub version: u64,
    /// The field that each later number holds. A `-` in the table is a number that holds none as
    /// it stands.
    pub order: &'static [Option<usize>],
}

const fn position(fields: &[FieldSpec], name: &str) -> Option<usize> {
    let mut index = 0;
    while index < fields.len() {
        let (known, name) = (fields[index].name.as_bytes(), name.as_bytes());
        let mut same = 0;
        while known.len() == name.len() && same < name.len() && known[same] == name[same] {
            same += 1;
        }
        if same == known.len() {
            return Some(index);
        }
        index += 1;
    }
    None
}

macro_rules! schemas {
    ($($kind:ident $name:literal $fields:expr, numbered [$($linked:literal)*],
        stored $code:literal $version:literal [$($stored:literal)*];)*) => {
        impl NodeKind {
            /// The description of this kind.
            #[inline]
            pub const fn schema(self) -> &'static Schema {
                match self {
                    $(Self::$kind => {
                        const FIELDS: &[FieldSpec] = &$fields;
                        const ORDER: &[usize] = &[$(position(FIELDS, $linked).unwrap()),*];
                        const PLACES: &[Option<usize>] = &[$(position(FIELDS, $stored)),*];
                        const STORED: Stored = Stored { code: $code, version: $version, order: PLACES };
                        &Schema { name: $name, fields: FIELDS, numbering_order: ORDER, stored: STORED }
                    })*
                }
            }

            /// The kind that bitcode holds in records with this code.
            pub fn stored_as(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The kind that the text spells `!name`.
            #[inline]
            pub fn named(name: &[u8]) -> Option<Self> {
                $(if name == $name.as_bytes() { return Some(Self::$kind); })*
                None
            }
        }
    };
}

schemas! {
    Location "DILocation" [
        LINE.shown(), COLUMN, FIRM_SCOPE, link("inlinedAt"), boolean("isImplicitCode"),
        unsigned("atomGroup", 64), unsigned("atomRank", 8),
    ], numbered ["scope" "inlinedAt"],
    stored 7 0 [
        "line" "column" "scope" "inlinedAt" "isImplicitCode" "atomGroup" "atomRank"
    ];
    Tuple "" [], numbered [],
    stored 3 0 [];
    Expression "DIExpression" [], numbered [],
    stored 29 6 [];
    AssignId "DIAssignID" [], numbered [],
    stored 47 0 [];
    Generic "GenericDINode" [OWN_TAG, text("header")], numbered [],
    stored 12 0 ["tag" "-" "header"];
    LocalVariable "DILocalVariable" [
        NAME, unsigned("arg", 16), FIRM_SCOPE, FILE, LINE, TYPE, FLAGS, ALIGN, ANNOTATIONS,
    ], numbered ["scope" "file" "type" "annotations"],
    stored 28 2 [
        "scope" "name" "file" "line" "type" "arg" "flags" "align" "annotations"
    ];
    LexicalBlock "DILexicalBlock" [FIRM_SCOPE, FILE, LINE, COLUMN], numbered ["file" "scope"],
    stored 22 0 ["scope" "file" "line" "column"];
    LexicalBlockFile "DILexicalBlockFile" [
        FIRM_SCOPE, FILE, unsigned("discriminator", 32).required().shown(),
    ], numbered ["file" "scope"],
    stored 23 0 ["scope" "file" "discriminator"];
    Subprogram "DISubprogram" [
        NAME, text("linkageName"), SCOPE.shown(), FILE, LINE, TYPE, unsigned("scopeLine", 32),
        link("containingType"), unsigned("virtualIndex", 32),
        field("thisAdjustment", FieldType::Signed), FLAGS,
        field("spFlags", FieldType::Flags(dwarf::SUBPROGRAM_FLAGS)).shown(), link("unit"),
        link("templateParams"), link("declaration"), link("retainedNodes"), link("thrownTypes"),
        ANNOTATIONS, text("targetFuncName"), boolean("keyInstructions"),
    ], numbered [
        "file" "scope" "type" "unit" "declaration" "retainedNodes" "containingType"
        "templateParams" "thrownTypes" "annotations"
    ],
    stored 21 6 [
        "scope" "name" "linkageName" "file" "line" "type" "scopeLine" "containingType" "spFlags"
        "virtualIndex" "flags" "unit" "templateParams" "declaration" "retainedNodes"
        "thisAdjustment" "thrownTypes" "annotations" "targetFuncName" "keyInstructions"
    ];
    BasicType "DIBasicType" [
        TAG.or(BASE_TYPE_TAG), NAME, SIZE, ALIGN, unsigned("dataSize", 32), ENCODING,
        EXTRA_INHABITANTS, FLAGS,
    ], numbered ["size"],
    stored 15 2 [
        "tag" "name" "size" "align" "encoding" "flags" "num_extra_inhabitants" "dataSize"
    ];
    FixedPointType "DIFixedPointType" [
        TAG.or(BASE_TYPE_TAG), NAME, SIZE, ALIGN, ENCODING, FLAGS,
        named("kind", dwarf::FIXED_POINT_KINDS, 2).shown(), field("factor", FieldType::Signed),
        field("numerator", FieldType::WideInteger), field("denominator", FieldType::WideInteger),
    ], numbered ["size"],
    stored 49 2 [
        "tag" "name" "size" "align" "encoding" "flags" "kind" "factor" "numerator" "denominator"
    ];
    StringType "DIStringType" [
        TAG.or(STRING_TYPE_TAG), NAME, link("stringLength"), link("stringLengthExpression"),
        link("stringLocationExpression"), SIZE, ALIGN, ENCODING,
    ], numbered ["size" "stringLength" "stringLengthExpression" "stringLocationExpression"],
    stored 41 2 [
        "tag" "name" "stringLength" "stringLengthExpression" "stringLocationExpression" "size"
        "align" "encoding"
    ];
    DerivedType "DIDerivedType" [
        OWN_TAG, NAME, SCOPE, FILE, LINE, link("baseType").required().shown(), SIZE, ALIGN, OFFSET,
        FLAGS, link("extraData"), unsigned("dwarfAddressSpace", 32).optional(), ANNOTATIONS,
        unsigned("ptrAuthKey", 3), boolean("ptrAuthIsAddressDiscriminated"),
        unsigned("ptrAuthExtraDiscriminator", 16), boolean("ptrAuthIsaPointer"),
        boolean("ptrAuthAuthenticatesNullValues"),
    ], numbered ["file" "scope" "size" "offset" "baseType" "extraData" "annotations"],
    stored 17 2 [
        "tag" "name" "file" "line" "scope" "baseType" "size" "align" "offset" "flags" "extraData"
        "dwarfAddressSpace" "annotations"
    ];
    CompositeType "DICompositeType" [
        OWN_TAG, NAME, SCOPE, FILE, LINE, link("baseType"), SIZE, ALIGN, OFFSET, EXTRA_INHABITANTS,
        FLAGS, link("elements"), named("runtimeLang", dwarf::LANGUAGES, 0xffff),
        link("vtableHolder"), link("templateParams"), text("identifier"), link("discriminator"),
        link("dataLocation"), link("associated"), link("allocated"),
        field("rank", FieldType::Bound), ANNOTATIONS, link("specification"),
        named("enumKind", dwarf::ENUM_KINDS, 1).optional(), link("bitStride"),
    ], numbered [
        "file" "scope" "size" "offset" "baseType" "elements" "vtableHolder" "templateParams"
        "discriminator" "dataLocation" "associated" "allocated" "rank" "annotations"
        "specification" "bitStride"
    ],
    stored 18 6 [
        "tag" "name" "file" "line" "scope" "baseType" "size" "align" "offset" "flags" "elements"
        "runtimeLang" "vtableHolder" "templateParams" "identifier" "discriminator" "dataLocation"
        "associated" "allocated" "rank" "annotations" "num_extra_inhabitants" "specification"
        "enumKind" "bitStride"
    ];
    SubrangeType "DISubrangeType" [
        NAME, SCOPE, FILE, LINE, SIZE, ALIGN, FLAGS, link("baseType").shown(),
        field("lowerBound", FieldType::ConstantBound), field("upperBound", FieldType::ConstantBound),
        field("stride", FieldType::ConstantBound), field("bias", FieldType::ConstantBound),
    ], numbered ["file" "scope" "size" "baseType" "lowerBound" "upperBound" "stride" "bias"],
    stored 48 2 [
        "name" "file" "line" "scope" "size" "align" "flags" "baseType" "lowerBound" "upperBound"
        "stride" "bias"
    ];
    SubroutineType "DISubroutineType" [
        FLAGS, named("cc", dwarf::CONVENTIONS, 0xff), link("types").required().shown(),
    ], numbered ["types"],
    stored 19 2 ["flags" "types" "cc"];
    Subrange "DISubrange" bounds(FieldType::Bound),
        numbered ["count" "lowerBound" "upperBound" "stride"],
    stored 13 4 ["count" "lowerBound" "upperBound" "stride"];
    GenericSubrange "DIGenericSubrange" bounds(FieldType::ExpressionBound),
        numbered ["count" "lowerBound" "upperBound" "stride"],
    stored 45 0 ["count" "lowerBound" "upperBound" "stride"];
    Enumerator "DIEnumerator" [
        NAME.required().shown(), field("value", FieldType::WideInteger).required(),
        boolean("isUnsigned"),
    ], numbered [],
    stored 14 4 ["-" "name"];
    File "DIFile" [
        text("filename").required().shown(), text("directory").required().shown(),
        named("checksumkind", dwarf::CHECKSUM_KINDS, 3).optional(), text("checksum").optional(),
        text("source").optional(),
    ], numbered [],
    stored 16 0 ["filename" "directory" "checksumkind" "checksum" "source"];
    CompileUnit "DICompileUnit" [
        named("language", dwarf::LANGUAGES, 0xffff).optional(),
        named("sourceLanguageName", dwarf::LANGUAGE_NAMES, 0xffff).optional(),
        unsigned("sourceLanguageVersion", 32), field("file", FieldType::FirmLink).required(),
        text("producer"), boolean("isOptimized").shown(), text("flags"),
        unsigned("runtimeVersion", 32).shown(), text("splitDebugFilename"),
        named("emissionKind", dwarf::EMISSION_KINDS, 3).shown(), link("enums"),
        link("retainedTypes"), link("globals"), link("imports"), link("macros"),
        unsigned("dwoId", 64), boolean("splitDebugInlining").or(1),
        boolean("debugInfoForProfiling"), named("nameTableKind", dwarf::NAME_TABLE_KINDS, 3),
        boolean("rangesBaseAddress"), text("sysroot"), text("sdk"),
    ], numbered ["file" "enums" "retainedTypes" "globals" "imports" "macros"],
    stored 20 0 [
        "-" "file" "producer" "isOptimized" "flags" "runtimeVersion" "splitDebugFilename"
        "emissionKind" "enums" "retainedTypes" "-" "globals" "imports" "dwoId" "macros"
        "splitDebugInlining" "debugInfoForProfiling" "nameTableKind" "rangesBaseAddress" "sysroot"
        "sdk" "sourceLanguageVersion"
    ];
    Namespace "DINamespace" [
        NAME, SCOPE.required().shown(), boolean("exportSymbols"),
    ], numbered ["scope"],
    stored 24 0 ["scope" "name"];
    CommonBlock "DICommonBlock" [
        SCOPE.required().shown(), link("declaration").shown(), NAME, FILE, LINE,
    ], numbered ["scope" "declaration" "file"],
    stored 44 0 ["scope" "declaration" "name" "file" "line"];
    Module "DIModule" [
        SCOPE.required().shown(), NAME.required(), text("configMacros"), text("includePath"),
        text("apinotes"), FILE, LINE, boolean("isDecl"),
    ], numbered ["file" "scope"],
    stored 32 0 [
        "file" "scope" "name" "configMacros" "includePath" "apinotes" "line" "isDecl"
    ];
    Macro "DIMacro" [
        MACRO_KIND.required().shown(), LINE, NAME.required(), text("value"),
    ], numbered [],
    stored 33 0 ["type" "line" "name" "value"];
    MacroFile "DIMacroFile" [
        MACRO_KIND.or(START_FILE_MACRO), LINE, FILE.required().shown(), link("nodes"),
    ], numbered ["file" "nodes"],
    stored 34 0 ["type" "line" "file" "nodes"];
    TemplateTypeParameter "DITemplateTypeParameter" [
        NAME, TYPE.required().shown(), boolean("defaulted"),
    ], numbered ["type"],
    stored 25 0 ["name" "type" "defaulted"];
    TemplateValueParameter "DITemplateValueParameter" [
        TAG.or(TEMPLATE_VALUE_TAG), NAME, TYPE, boolean("defaulted"),
        link("value").required().shown(),
    ], numbered ["type" "value"],
    stored 26 0 ["tag" "name" "type" "defaulted" "value"];
    GlobalVariable "DIGlobalVariable" [
        NAME, text("linkageName"), SCOPE.shown(), FILE, LINE, TYPE, boolean("isLocal").shown(),
        boolean("isDefinition").or(1).shown(), link("declaration"), link("templateParams"), ALIGN,
        ANNOTATIONS,
    ], numbered ["scope" "file" "type" "declaration" "templateParams" "annotations"],
    stored 27 4 [
        "scope" "name" "linkageName" "file" "line" "type" "isLocal" "isDefinition" "declaration"
        "templateParams" "align" "annotations"
    ];
    GlobalVariableExpression "DIGlobalVariableExpression" [
        link("var").required(), link("expr").required(),
    ], numbered ["var" "expr"],
    stored 37 0 ["var" "expr"];
    Label "DILabel" [
        FIRM_SCOPE, NAME.required(), FILE.required(), LINE.required(), COLUMN,
        boolean("isArtificial"), unsigned("coroSuspendIdx", 32).optional(),
    ], numbered ["scope" "file"],
    stored 40 0 ["scope" "name" "file" "line" "column" "coroSuspendIdx"];
    ObjCProperty "DIObjCProperty" [
        NAME, FILE, LINE, text("setter"), text("getter"), unsigned("attributes", 32), TYPE,
    ], numbered ["file" "type"],
    stored 30 0 ["name" "file" "line" "setter" "getter" "attributes" "type"];
    ImportedEntity "DIImportedEntity" [
        OWN_TAG, NAME, SCOPE.required().shown(), link("entity"), FILE, LINE, link("elements"),
    ], numbered ["scope" "entity" "file" "elements"],
    stored 31 0 ["tag" "scope" "entity" "line" "name" "file" "elements"];
}

impl NodeKind {
    /// Where nodes of this kind keep the field `name`.
    #[inline]
    pub const fn field_index(self, name: &str) -> Option<usize> {
        position(self.schema().fields, name)
    }

    /// The fields of a node of this kind that states nothing.
    pub fn default_fields(self) -> impl Iterator<Item = Field> {
        self.schema().fields.iter().map(|spec| spec.default)
    }
}

impl Node {
    /// The field `name`; null if this kind of node has none such.
    #[inline]
    pub fn field(&self, name: &str) -> Field {
        let index = self.kind.field_index(name);
        index.and_then(|index| self.fields.get(index)).copied().unwrap_or(Field::Null)
    }

    /// Changes the field `name`, which this kind of node has.
    pub fn set_field(&mut self, name: &str, value: Field) {
        self.fields[self.kind.field_index(name).expect("the kind has that field")] = value;
    }
}
