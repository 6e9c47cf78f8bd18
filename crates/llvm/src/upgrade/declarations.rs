//! Decides what becomes of each declaration of an intrinsic, and where new ones are printed.

use foldwright_ir::{
    AttributeList, Context, GlobalId, Opcode, RecordKind, StructBody, Type, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::intrinsics::{self, Intrinsic, mangle};
use crate::module::{Function, Global, GlobalKind, Module};

/// Old starts of names, after `llvm.`, and what they are now. The first that fits holds.
const RENAMED: [(&str, &str); 15] = [
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.extract.last", "experimental.vector.extract.last"),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.partial.reduce", "vector.partial.reduce"),
    ("experimental.vector.reduce.v2", "vector.reduce"),
    ("experimental.vector.reduce.fadd", "experimental.vector.reduce.fadd"),
    ("experimental.vector.reduce.fmul", "experimental.vector.reduce.fmul"),
    ("experimental.vector.reduce", "vector.reduce"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("experimental.vector.splice", "vector.splice"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
];

/// No name in a file has this byte. It sets apart the names of stand-ins, which are never printed.
const STAND_IN_MARK: u8 = 0;

/// How the calls of an old declaration change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// Only the callee changes.
    Rename,
    /// The parameters that were added later get zero.
    AppendZeros,
    /// The result was a struct with a name, and is a literal one.
    LiteralResult,
    /// The fourth argument becomes an attribute of the first `pointers` arguments.
    MemoryAlignment {
        pointers: usize,
    },
    /// The argument after `pointer` becomes its `align`.
    MaskedAlignment {
        pointer: usize,
    },
    /// The size goes, and so does a marker of anything but an alloca.
    Lifetime(Opcode),
    /// The sign of the offset picks one of two intrinsics.
    Splice,
    Record(RecordKind),
    /// `llvm.dbg.addr`: a value record whose expression loads.
    AddressRecord,
    Erase,
}

/// What is to be done about one function whose name starts with `llvm.`.
#[derive(Clone, Copy)]
pub(super) enum Fate {
    /// It is up to date, and its calls have this opcode.
    Modelled(Opcode),
    Replaced(Replacement),
}

#[derive(Clone, Copy)]
pub(super) struct Replacement {
    pub change: Change,
    /// The new declaration, unless that depends on the call.
    pub callee: Option<GlobalId>,
    /// An index into [`Plan::batches`].
    pub batch: usize,
}

/// The fate of every intrinsic of a module.
pub(super) struct Plan {
    pub fates: FxHashMap<GlobalId, Fate>,
    /// New declarations go last, in batches. A batch starts with those listed here, and goes on
    /// with those that its calls needed, last call first.
    batches: Vec<Vec<GlobalId>>,
    first_new_index: u32,
}

/// What replaces an old declaration: the change, and the new function if all calls share one.
type Upgrade = (Change, Option<(&'static Intrinsic, Type)>);

/// For a reader: the callee for a call of an intrinsic that the file does not declare, unless no
/// intrinsic has that name and type. It is a stand-in until the module is upgraded.
pub fn undeclared_intrinsic(module: &Module, name: &[u8], signature: Type) -> Option<Value> {
    let is_declarable = intrinsics::is_target_specific(name)
        || find_upgrade(&module.context, name, signature).is_some();
    if !is_declarable {
        return None;
    }
    // The suffix only keeps the stand-ins of one name apart.
    let key = [name, &[STAND_IN_MARK], &signature.composite_index()?.to_le_bytes()].concat();
    let declare = || {
        let function = GlobalKind::Function(Function::declaration(AttributeList::EMPTY));
        Global {
            address_space: module.data_layout.program_address_space(),
            ..Global::new(&key, signature, function)
        }
    };
    Some(module.address_of(module.globals.request(&key, declare)))
}

/// The name as written, and whether it is a stand-in's.
pub(crate) fn written_name(name: &[u8]) -> (&[u8], bool) {
    memchr::memchr(STAND_IN_MARK, name).map_or((name, false), |end| (&name[..end], true))
}

impl Plan {
    pub fn new(module: &mut Module) -> Self {
        module.globals.settle_requests();
        let first_new_index = module.globals.capacity() as u32;
        let mut plan = Self { fates: FxHashMap::default(), batches: Vec::new(), first_new_index };
        let declared = module
            .globals
            .iter()
            .filter(|(_, global)| global.is_intrinsic() && global.is_declaration());
        let mut declared: Vec<(GlobalId, Box<[u8]>)> =
            declared.map(|(id, global)| (id, global.name.clone())).collect();
        declared.sort_by_key(|(_, name)| !written_name(name).1);
        let outdated: Vec<_> = declared
            .iter()
            .filter_map(|(id, name)| {
                Some((*id, written_name(name), plan.triage(module, *id, name)?))
            })
            .collect();
        let mut previous = None;
        for (id, (name, is_stand_in), (change, function)) in outdated {
            if previous.replace((name, is_stand_in)) != Some((name, true)) {
                plan.batches.push(Vec::new());
            }
            let callee = function.map(|(intrinsic, ty)| declare(module, intrinsic, ty, id));
            let batch = plan.batches.len() - 1;
            match change {
                Change::Lifetime(opcode) => {
                    plan.batches[batch].push(declare_sized_marker(module, opcode))
                }
                _ if !is_stand_in => plan.batches[batch].extend(callee),
                _ => {}
            }
            plan.fates.insert(id, Fate::Replaced(Replacement { change, callee, batch }));
        }
        plan
    }

    /// Gives a declaration that is up to date its attributes, or frees the name of one that is not.
    fn triage(&mut self, module: &mut Module, id: GlobalId, full_name: &[u8]) -> Option<Upgrade> {
        let ((name, is_stand_in), ty) = (written_name(full_name), module.globals[id].value_type);
        let Some(upgrade) = find_upgrade(&module.context, name, ty) else {
            if is_stand_in && module.globals.named(name).is_none() {
                module.globals.rename(id, name);
            }
            return None;
        };
        if let (Change::Rename, Some((intrinsic, _))) = upgrade
            && !is_stand_in
            && is_mangled_right(&module.context, intrinsic, name, ty)
        {
            let attributes = intrinsic.attributes(module, ty);
            function_of(module, id).attributes = attributes;
            self.fates.extend(intrinsic.opcode().map(|opcode| (id, Fate::Modelled(opcode))));
            return None;
        }
        module.globals.rename(id, &[full_name, &[STAND_IN_MARK]].concat());
        Some(upgrade)
    }

    /// Removes the old declarations and orders the new. `callees` has, for each body, the batch
    /// and the new callee of each changed call.
    pub fn finish(mut self, module: &mut Module, mut callees: Vec<Vec<(usize, GlobalId)>>) {
        if self.batches.is_empty() {
            return;
        }
        module.globals.retain(|id| !matches!(self.fates.get(&id), Some(Fate::Replaced(_))));
        for id in module.globals.order.iter().rev() {
            let of_body =
                callees.get_mut(id.index() as usize).map(std::mem::take).unwrap_or_default();
            of_body.into_iter().rev().for_each(|(batch, callee)| self.batches[batch].push(callee));
        }
        let is_new = |id: &GlobalId| id.index() >= self.first_new_index;
        let mut placed = FxHashSet::default();
        module.globals.order.retain(|id| !is_new(id));
        module
            .globals
            .order
            .extend(self.batches.iter().flatten().filter(|&id| is_new(id) && placed.insert(*id)));
    }
}

fn function_of(module: &mut Module, id: GlobalId) -> &mut Function {
    match &mut module.globals[id].kind {
        GlobalKind::Function(function) => function,
        _ => unreachable!("an intrinsic is a function"),
    }
}

fn is_mangled_right(context: &Context, intrinsic: &Intrinsic, name: &[u8], ty: Type) -> bool {
    let mangled =
        mangle(context, intrinsic.name(), &intrinsic.overloads(context, ty).unwrap_or_default());
    match name.strip_prefix(&*mangled.text) {
        Some([b'.', number @ ..]) => mangled.is_ambiguous && number.iter().all(u8::is_ascii_digit),
        Some([]) => !mangled.is_ambiguous,
        _ => false,
    }
}

/// Finds or adds the declaration of an intrinsic at a type that fits it.
fn declare(module: &mut Module, intrinsic: &Intrinsic, ty: Type, old: GlobalId) -> GlobalId {
    let overloads = intrinsic.overloads(&module.context, ty).unwrap_or_default();
    let mangled = mangle(&module.context, intrinsic.name(), &overloads);
    let numbered = |number: usize| [&mangled.text[..], format!(".{number}").as_bytes()].concat();
    let is_usable = |name: &Vec<u8>| {
        module.globals.named(name).is_none_or(|id| module.globals[id].value_type == ty)
    };
    let name = if mangled.is_ambiguous {
        (0..=module.globals.capacity()).map(numbered).find(is_usable)
    } else {
        None
    };
    let name = name.unwrap_or(mangled.text);
    if let Some(existing) = module.globals.named(&name) {
        return existing;
    }
    let id = module.globals.push(intrinsic.declaration(module, &name, ty));
    let convention = function_of(module, old).convention;
    function_of(module, id).convention = convention;
    id
}

/// LLVM 22 leaves this unused declaration behind when it upgrades a lifetime marker, and our
/// output is the same as its own.
fn declare_sized_marker(module: &Module, opcode: Opcode) -> GlobalId {
    let name = format!("{}.i64", intrinsics::name_of(opcode).unwrap_or_default());
    let ty = module.context.function_type(Type::VOID, &[Type::I64]);
    let function = GlobalKind::Function(Function::declaration(AttributeList::EMPTY));
    module.globals.request(name.as_bytes(), || Global::new(name.as_bytes(), ty, function))
}

fn current_name(name: &str) -> String {
    let renamed = RENAMED
        .iter()
        .find_map(|(old, new)| Some(format!("llvm.{new}{}", name.strip_prefix(old)?)));
    renamed.unwrap_or_else(|| format!("llvm.{name}"))
}

/// What a declaration of this name and type stands for today. One that is up to date is a
/// [`Change::Rename`] to itself.
fn find_upgrade(context: &Context, name: &[u8], ty: Type) -> Option<Upgrade> {
    let TypeKind::Function { mut result, parameters, variadic } = context.kind(ty) else {
        return None;
    };
    let name = current_name(&String::from_utf8_lossy(name.strip_prefix(b"llvm.")?));
    let Some(intrinsic) = intrinsics::lookup(name.as_bytes()) else {
        return retired(&name["llvm.".len()..], parameters.len()).map(|change| (change, None));
    };
    let mut parameters = parameters.to_vec();
    let change = match (intrinsic.short_name(), parameters.len()) {
        ("lifetime.start" | "lifetime.end", 2) => {
            return Some((Change::Lifetime(intrinsic.opcode()?), None));
        }
        ("ctlz" | "cttz", 1) | ("objectsize", 2 | 3) => {
            parameters.resize(if parameters.len() == 1 { 2 } else { 4 }, Type::I1);
            Change::AppendZeros
        }
        ("var.annotation" | "ptr.annotation", 4) => {
            parameters.push(parameters[1]);
            Change::AppendZeros
        }
        ("coro.end", 2) => {
            result = Type::VOID;
            parameters.push(Type::TOKEN);
            Change::AppendZeros
        }
        (name @ ("memcpy" | "memmove" | "memset"), 5) => {
            parameters.remove(3);
            Change::MemoryAlignment { pointers: if name == "memset" { 1 } else { 2 } }
        }
        (name @ ("masked.load" | "masked.gather" | "masked.store" | "masked.scatter"), 4) => {
            let pointer = usize::from(name.starts_with("masked.s"));
            parameters.remove(pointer + 1);
            Change::MaskedAlignment { pointer }
        }
        _ if intrinsic.overloads(context, ty).is_some() => Change::Rename,
        _ => {
            let StructBody { fields, .. } = context.struct_body(result)?;
            result = context.struct_type(fields);
            Change::LiteralResult
        }
    };
    let upgraded =
        context.intern_type(TypeKind::Function { result, parameters: &parameters, variadic });
    intrinsic.overloads(context, upgraded).map(|_| (change, Some((intrinsic, upgraded))))
}

/// What becomes of the calls of an intrinsic that no longer exists.
fn retired(name: &str, parameter_count: usize) -> Option<Change> {
    Some(match (name, parameter_count) {
        ("dbg.declare", _) => Change::Record(RecordKind::Declare),
        ("dbg.value", _) => Change::Record(RecordKind::Value),
        ("dbg.assign", _) => Change::Record(RecordKind::Assign),
        ("dbg.label", _) => Change::Record(RecordKind::Label),
        ("dbg.addr", _) => Change::AddressRecord,
        ("stackprotectorcheck", _) => Change::Erase,
        (_, 3) if name.starts_with("vector.splice") => Change::Splice,
        _ => return None,
    })
}
