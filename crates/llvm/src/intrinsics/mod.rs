//! LLVM's intrinsics: their names, signatures and attributes.
//!
//! A name that the table lacks, a target's own intrinsic included, is kept as it is declared.

mod attributes;
mod mangle;
mod opcodes;
mod signature;
mod table;

use std::sync::{LazyLock, OnceLock};

use foldwright_ir::{AttributeList, CallSite, Context, Opcode, TailCall, Type, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::mangle::mangle;
pub use self::opcodes::name_of;
pub use self::signature::Overloads;
use self::signature::Signature;
use crate::module::{Function, Global, GlobalKind, Module};

/// No base name is longer, so a lookup ignores the rest of a long mangled name.
const LONGEST_NAME: usize = 64;

const TARGET_PREFIXES: [&str; 18] = [
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

/// One intrinsic, at all the types that it may be used with.
pub struct Intrinsic {
    name: String,
    function_attributes: &'static str,
    notation: &'static str,
    /// Read from `notation` on first use.
    parsed: OnceLock<(Signature, Option<Opcode>)>,
}

static BY_NAME: LazyLock<FxHashMap<Box<[u8]>, Intrinsic>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::with_capacity_and_hasher(600, Default::default());
    for family in table::TOPICS.into_iter().flatten() {
        for &(names, notation) in family.members {
            for member in names.split(' ') {
                let name = ["llvm.", family.prefix, member].concat();
                let (function_attributes, parsed) = (family.attributes, OnceLock::new());
                by_name.insert(
                    name.as_bytes().into(),
                    Intrinsic { name, function_attributes, notation, parsed },
                );
            }
        }
    }
    by_name
});

/// The intrinsic that a function of this name is. The name's type suffixes need not be right.
pub fn lookup(name: &[u8]) -> Option<&'static Intrinsic> {
    if !name.starts_with(b"llvm.") {
        return None;
    }
    let mut ends = (0..=name.len().min(LONGEST_NAME))
        .rev()
        .filter(|&end| name.get(end).is_none_or(|&byte| byte == b'.'));
    let found = ends.find_map(|end| BY_NAME.get(&name[..end]))?;
    (found.name.len() == name.len() || found.signature().is_overloaded()).then_some(found)
}

/// The opcode of a call of the function `name`, if it is an intrinsic that has one.
pub fn opcode_of(name: &[u8]) -> Option<Opcode> {
    lookup(name)?.opcode()
}

/// Whether `name` is reserved for an intrinsic of one target.
pub fn is_target_specific(name: &[u8]) -> bool {
    let prefix =
        name.strip_prefix(b"llvm.").and_then(|rest| rest.split(|&byte| byte == b'.').next());
    prefix.is_some_and(|prefix| TARGET_PREFIXES.iter().any(|target| target.as_bytes() == prefix))
}

/// Whether `name` is reserved for intrinsics, but is neither in the table nor a target's.
pub fn is_unknown(name: &[u8]) -> bool {
    name.starts_with(b"llvm.") && lookup(name).is_none() && !is_target_specific(name)
}

/// Whether a call may take its intrinsic's opcode, which says nothing of `musttail`, nor of any
/// bundles but those of an assumption.
pub fn may_have_opcode(opcode: Opcode, site: &CallSite) -> bool {
    (site.bundles.is_none() || opcode == Opcode::Assume) && site.tail != TailCall::MustTail
}

impl Intrinsic {
    /// The name without type suffixes, such as `llvm.smax`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without `llvm.` and type suffixes, such as `smax`.
    pub fn short_name(&self) -> &str {
        &self.name["llvm.".len()..]
    }

    /// The opcode that its calls have, if the store models it.
    pub fn opcode(&self) -> Option<Opcode> {
        self.parsed().1
    }

    /// The types that a function type gives the overloads, if it fits the signature.
    pub fn overloads(&self, context: &Context, function_type: Type) -> Option<Overloads> {
        self.signature().overloads(context, function_type)
    }

    /// The function type at these overloads, if they fit the signature.
    pub fn function_type(&self, context: &Context, overloads: &[Type]) -> Option<Type> {
        self.signature().instantiate(context, overloads)
    }

    /// The attributes of a declaration whose type fits the signature.
    pub fn attributes(&self, module: &Module, function_type: Type) -> AttributeList {
        attributes::of_declaration(
            module,
            self.function_attributes,
            self.signature(),
            function_type,
        )
    }

    /// A declaration under `name`, with a type that fits the signature.
    pub(crate) fn declaration(&self, module: &Module, name: &[u8], function_type: Type) -> Global {
        let function = Function::declaration(self.attributes(module, function_type));
        let mut global = Global::new(name, function_type, GlobalKind::Function(function));
        global.address_space = module.data_layout.program_address_space();
        global
    }

    fn parsed(&self) -> &(Signature, Option<Opcode>) {
        self.parsed
            .get_or_init(|| (Signature::parse(self.notation), opcodes::opcode_named(&self.name)))
    }

    fn signature(&self) -> &Signature {
        &self.parsed().0
    }
}

impl Module {
    /// The callee for the intrinsic `name`, such as `llvm.smax`, at the function type `signature`.
    /// It is declared if the module lacks it.
    ///
    /// # Panics
    /// If there is no such intrinsic, or the type does not fit it.
    pub fn declare_intrinsic(&self, name: &str, signature: Type) -> Value {
        let intrinsic = lookup(name.as_bytes()).expect("the name of an intrinsic");
        let overloads =
            intrinsic.overloads(&self.context, signature).expect("a type that fits the intrinsic");
        let mangled = mangle(&self.context, intrinsic.name(), &overloads).text;
        self.address_of(
            self.globals.request(&mangled, || intrinsic.declaration(self, &mangled, signature)),
        )
    }
}

#[cfg(test)]
mod tests {
    use foldwright_ir::TypeKind;
    use foldwright_num::FloatKind;

    use super::*;
    use crate::module::{AttributeKind, MemoryEffects, Slot};

    #[test]
    fn the_longest_base_name_wins() {
        let base = |name: &str| lookup(name.as_bytes()).map(Intrinsic::name);
        assert_eq!(base("llvm.memcpy.p0.p0.i64"), Some("llvm.memcpy"));
        assert_eq!(base("llvm.memcpy.inline.p0.p0.i64"), Some("llvm.memcpy.inline"));
        assert_eq!(base("llvm.assume.i1"), None);
        assert_eq!(base("llvm.smaxx"), None);
        assert!(is_unknown(b"llvm.smaxx") && !is_unknown(b"llvm.x86.sse2.pause"));
    }

    #[test]
    fn every_entry_can_be_declared() {
        let module = Module::default();
        let context = &module.context;
        let vectors = [Type::I32, Type::PTR].map(|element| context.vector_type(element, 840));
        let choices =
            [Type::I32, Type::float(FloatKind::Single), Type::PTR, vectors[0], vectors[1]];
        let families = table::TOPICS.into_iter().flatten();
        for name in families.flat_map(|family| {
            let members = family.members.iter().flat_map(|(names, _)| names.split(' '));
            members.map(|member| format!("llvm.{}{member}", family.prefix))
        }) {
            let intrinsic = lookup(name.as_bytes()).unwrap();
            assert_eq!(intrinsic.name(), name);
            let mut picks =
                (0..125).map(|pick| [pick % 5, pick / 5 % 5, pick / 25].map(|it| choices[it]));
            let signature =
                picks.find_map(|types| intrinsic.function_type(context, &types)).expect(&name);
            assert!(matches!(context.kind(signature), TypeKind::Function { .. }));
            let declared = module.global_at(module.declare_intrinsic(&name, signature)).unwrap();
            assert_eq!(lookup(&declared.name).map(Intrinsic::name), Some(&*name));
        }
    }

    #[test]
    fn a_declaration_is_mangled_and_has_attributes() {
        let module = Module::default();
        let parameters = [Type::pointer(3), Type::I8, Type::I64, Type::I1];
        let signature = module.context.function_type(Type::VOID, &parameters);
        let declared =
            module.global_at(module.declare_intrinsic("llvm.memset", signature)).unwrap();
        assert_eq!(&*declared.name, b"llvm.memset.p3.i64");
        let at = |slot| module.attributes.at(declared.as_function().unwrap().attributes, slot);
        assert_eq!(at(Slot::Function).memory(), MemoryEffects::ARGUMENT & MemoryEffects::WRITE);
        assert!(at(Slot::Parameter(3)).has(AttributeKind::ImmArg));
    }

    #[test]
    fn opcodes_and_names_agree() {
        for &opcode in Opcode::ALL {
            assert!(name_of(opcode).is_none_or(|name| opcode_of(name.as_bytes()) == Some(opcode)));
        }
    }
}
