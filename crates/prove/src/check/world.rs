//! What the two runs share: the arguments, the globals, and the numbers of local objects.

use foldwright_ir::{GlobalId, Type, TypeKind};
use foldwright_llvm::module::AttributeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::allocations::Numbering;
use super::encoding::{lane_types, lane_width};
use super::pointer::{OBJECT_BITS, Pointer, WILD, object_number, outside_object};
use super::{Function, Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::{Sort, Term, Terms};

/// This leaves numbers for the objects that have no name.
const MOST_GLOBALS: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Target,
}

/// One lane of an argument.
#[derive(Clone, Copy)]
pub(super) struct Input<'t> {
    pub ty: Type,
    pub lane: Lane<'t>,
    pub is_undef: Term<'t>,
}

/// A global that either function can name. Its object's number is one more than its index.
pub(super) struct SharedGlobal {
    pub name: Vec<u8>,
    /// What it is in the source's module and in the target's.
    pub ids: [Option<GlobalId>; 2],
}

pub(super) struct World<'t, 'm> {
    pub terms: &'t Terms,
    pub functions: [Function<'m>; 2],
    pub pointer_bits: u32,
    pub is_null_valid: bool,
    pub arguments: Vec<Vec<Input<'t>>>,
    /// The type of each lane of the result.
    pub result: Vec<Type>,
    pub globals: Vec<SharedGlobal>,
    pub locals: Numbering,
    /// Any one byte: memory differs if it does here.
    pub probe: Pointer<'t>,
}

impl<'t, 'm> World<'t, 'm> {
    pub fn new(
        terms: &'t Terms,
        functions: [Function<'m>; 2],
        allows_undef: bool,
    ) -> Modelled<Self> {
        let [source, target] = functions.map(|it| it.scope);
        let layout = &source.module.data_layout;
        let pointer_bits = layout.pointer_bits(0);
        let [one, other] = [source, target].map(|scope| {
            let layout = &scope.module.data_layout;
            (layout.pointer_bits(0), layout.is_big_endian())
        });
        if one != other {
            return unmodelled("a change of data layout");
        }
        let [is_null_valid, stays_valid] =
            [source, target].map(|it| it.function_has(AttributeKind::NullPointerIsValid));
        if is_null_valid != stays_valid {
            return unmodelled("a change of null_pointer_is_valid");
        }
        let probe = [OBJECT_BITS, pointer_bits].map(|bits| terms.variable(Sort::Bits(bits)));
        let mut world = Self {
            terms,
            functions,
            pointer_bits,
            is_null_valid,
            arguments: Vec::new(),
            result: Vec::new(),
            globals: shared_globals(functions)?,
            locals: Numbering::new(functions)?,
            probe: Pointer::untagged(probe[0], probe[1]),
        };
        let [signature, other] = functions.map(signature_of);
        let mut signature = signature?;
        if signature != other? {
            return unmodelled("a change of signature");
        }
        world.result = signature.pop().unwrap_or_default();
        world.arguments = (signature.iter().enumerate())
            .map(|(index, types)| {
                types.iter().map(|&it| world.input(index, it, allows_undef)).collect()
            })
            .collect();
        Ok(world)
    }

    fn input(&self, parameter: usize, ty: Type, allows_undef: bool) -> Input<'t> {
        let terms = self.terms;
        let lane = match ty.is_pointer() {
            false => Lane::variable(terms, self.width_of(ty)),
            true => {
                let lane = Lane::variable(terms, self.pointer_bits);
                let object = outside_object(terms.variable(Sort::Bits(OBJECT_BITS - 1)));
                let mut pointer = Pointer::untagged(object, lane.bits);
                // Parameters past the last tag share it; see `Contract`.
                pointer.tag = pointer.tag.like((parameter as i64 + 1).min(WILD - 1));
                Lane { bits: pointer.bits(), ..lane }
            }
        };
        let is_undef = if allows_undef { terms.variable(Sort::Bool) } else { terms.truth(false) };
        Input { ty, lane, is_undef }
    }

    /// The bits of a lane of this scalar type.
    pub fn width_of(&self, ty: Type) -> u32 {
        lane_width(ty, self.pointer_bits)
    }

    /// The object of a global of one side.
    pub fn object_of(&self, side: Side, id: GlobalId) -> Option<Term<'t>> {
        let index = self.globals.iter().position(|it| it.ids[side as usize] == Some(id))?;
        Some(object_number(self.terms, index + 1))
    }

    /// Something that the caller or a callee decides, and that depends only on `operands`.
    pub fn unknown(&self, name: &str, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        self.terms.uninterpreted(name, operands, sort)
    }

    /// An offset or a size.
    pub fn size(&self, bytes: u64) -> Term<'t> {
        self.terms.number(self.pointer_bits, bytes as i64)
    }
}

/// The lanes of each parameter, and then those of the result.
fn signature_of(Function { scope, body }: Function<'_>) -> Modelled<Vec<Vec<Type>>> {
    let TypeKind::Function { result, .. } = scope.context.kind(scope.function.value_type) else {
        unreachable!("a function has a function type")
    };
    let parameters = body.arguments(body.entry()).iter().map(|&it| body.ty(it));
    parameters.chain([result]).map(|ty| lane_types(scope, ty)).collect()
}

/// The globals that the bodies name, and those that constants among them name in turn.
fn shared_globals(functions: [Function<'_>; 2]) -> Modelled<Vec<SharedGlobal>> {
    let (mut globals, mut indices) = (Vec::<SharedGlobal>::new(), FxHashMap::default());
    for (side, Function { scope, body }) in functions.into_iter().enumerate() {
        let intrinsic = |it| scope.module.global_at(it).is_some_and(|it| it.is_intrinsic());
        let operands = body.root_ops().flat_map(|op| body.operands(op).iter().copied());
        let mut pending: Vec<_> =
            operands.filter(|&it| it.is_constant() && !intrinsic(it)).collect();
        let mut seen = FxHashSet::default();
        while let Some(constant) = pending.pop() {
            if !seen.insert(constant) {
                continue;
            }
            pending.extend(scope.context.constant_parts(constant));
            let Some(id) = scope.context.as_global(constant) else { continue };
            let global = &scope.module.globals[id];
            pending.extend(global.constant_contents());
            let name = match &*global.name {
                [] => {
                    let unnamed = scope.module.globals.iter().filter(|it| it.1.name.is_empty());
                    unnamed.take_while(|it| it.0 != id).count().to_string().into_bytes()
                }
                name => name.to_vec(),
            };
            let index =
                *indices.entry((global.name.is_empty(), name.clone())).or_insert_with(|| {
                    let ids = functions.map(|it| it.scope.module.globals.named(&global.name));
                    globals.push(SharedGlobal { name, ids });
                    globals.len() - 1
                });
            globals[index].ids[side] = Some(id);
            if globals.len() > MOST_GLOBALS {
                return unmodelled(format!("a use of more than {MOST_GLOBALS} globals"));
            }
        }
    }
    Ok(globals)
}
