//! Which values may stand for a dimension or a symbol.
//!
//! A symbol is fixed while its affine scope runs. A dimension may also be the counter of an affine
//! loop, or an affine function of dimensions.

use foldwright_ir::{Definition, Op, Region, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Affine;
use crate::definition::Traits;
use crate::dialects::{MemRefOp, OpKind};
use crate::model::{DYNAMIC, OpRef};

/// How many values a fold may look at, and how many casts `memref.dim` is followed through.
const SEARCH_LIMIT: usize = 64;

/// What a value may stand for. A symbol will do for a dimension too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Role {
    Neither,
    Dim,
    Symbol,
}

/// How the role of a value follows from the roles of others.
struct Rule<'a> {
    /// The role is the least of theirs.
    sources: &'a [Value],
    /// Whether dimensions among the sources make a dimension.
    is_affine: bool,
}

/// Finds roles in one body, and remembers them. It is void once the body's definitions change.
#[derive(Default)]
pub struct Roles {
    known: FxHashMap<Value, Role>,
    /// The region, at or around each region, that belongs to the nearest unknown operation.
    scopes: FxHashMap<Region, Region>,
    /// For the verifier: the scope of the use, taking each unknown operation to be one.
    doubtful_scope: Option<Region>,
    /// For the verifier: the roles for uses in the root scope, which most are, by value.
    in_root: Vec<Option<Role>>,
    is_limited: bool,
}

impl Roles {
    /// The role of one value, or `Neither` if a short search does not tell. `user` is any
    /// operation of the body.
    #[inline]
    pub fn glance(user: OpRef<'_>, value: Value) -> Role {
        if is_counter(user, value) && user.body.ty(value) == Type::INDEX {
            return Role::Dim;
        }
        Self { is_limited: true, ..Self::default() }.certain(user, value)
    }

    /// The role that holds whatever unknown operations mean.
    pub fn certain(&mut self, user: OpRef<'_>, value: Value) -> Role {
        self.doubtful_scope = None;
        self.search(user, value)
    }

    /// The best role that any meaning of unknown operations allows, for a use within `scope`.
    #[inline]
    pub(super) fn possible(&mut self, user: OpRef<'_>, scope: Region, value: Value) -> Role {
        let known = self.in_root.get(value.as_u32() as usize).filter(|_| scope == Region::ROOT);
        known.copied().flatten().unwrap_or_else(|| self.search_within(user, scope, value))
    }

    fn search_within(&mut self, user: OpRef<'_>, scope: Region, value: Value) -> Role {
        self.doubtful_scope = Some(scope);
        let role = self.search(user, value);
        if scope == Region::ROOT {
            self.in_root.resize(user.body.value_capacity(), None);
            self.in_root[value.as_u32() as usize] = Some(role);
        }
        role
    }

    fn search(&mut self, user: OpRef<'_>, root: Value) -> Role {
        let rule = match self.settled(user, root) {
            Ok(role) => return role,
            Err(rule) => rule,
        };
        // A value that is still being searched counts as neither, which settles cycles.
        self.known.insert(root, Role::Neither);
        let mut pending: SmallVec<[_; 8]> = smallvec![(root, rule, Role::Symbol)];
        let mut steps = 0;
        while let Some((value, rule, least)) = pending.last_mut() {
            steps += 1;
            if self.is_limited && steps > SEARCH_LIMIT {
                return Role::Neither;
            }
            let Some((&source, rest)) = rule.sources.split_first() else {
                let is_kept = *least == Role::Symbol || rule.is_affine;
                self.known.insert(*value, if is_kept { *least } else { Role::Neither });
                pending.pop();
                continue;
            };
            match self.settled(user, source) {
                Ok(role) => (rule.sources, *least) = (rest, role.min(*least)),
                Err(inner) => {
                    self.known.insert(source, Role::Neither);
                    pending.push((source, inner, Role::Symbol));
                }
            }
        }
        self.known[&root]
    }

    /// The role if no other value need be looked at, and otherwise the rule to follow.
    fn settled<'a>(&mut self, user: OpRef<'a>, value: Value) -> Result<Role, Rule<'a>> {
        if user.body.ty(value) != Type::INDEX {
            return Ok(Role::Neither);
        }
        if self.is_fixed_in_scope(user, value) {
            return Ok(Role::Symbol);
        }
        let Definition::Result(op) = user.body.definition(value) else {
            return Ok(if is_counter(user, value) { Role::Dim } else { Role::Neither });
        };
        if let Some(&role) = self.known.get(&value) {
            return Ok(role);
        }
        let op = user.at(op);
        if op.kind() == MemRefOp::Dim
            || (self.doubtful_scope.is_some() && op.name() == b"tensor.dim")
        {
            return self.size_rule(op);
        }
        let is_affine = matches!(
            op.kind(),
            OpKind::Affine(Affine::Apply | Affine::Delinearize | Affine::Linearize)
        );
        let is_pure = match self.doubtful_scope {
            Some(_) => {
                op.kind().is_unknown() || op.has(Traits::NO_EFFECT | Traits::RECURSIVE_EFFECTS)
            }
            None => op.info().traits.contains(Traits::PURE) && op.info().regions.is_empty(),
        };
        if is_pure { Err(Rule { sources: op.operands(), is_affine }) } else { Ok(Role::Neither) }
    }

    /// The size of a memref is a symbol if the memref is fixed, or was made with such a size.
    fn size_rule<'a>(&mut self, dim: OpRef<'a>) -> Result<Role, Rule<'a>> {
        let &[memref, position] = dim.operands() else { return Ok(Role::Neither) };
        if self.is_fixed_in_scope(dim, memref) {
            return Ok(Role::Symbol);
        }
        match dim
            .context
            .constant_i64(dim.body, position)
            .and_then(|it| size_operand(dim, memref, it))
        {
            Some(sources) => Err(Rule { sources, is_affine: false }),
            None => Ok(Role::Neither),
        }
    }

    /// Whether a value is defined at the top of the scope, or outside it.
    fn is_fixed_in_scope(&mut self, user: OpRef<'_>, value: Value) -> bool {
        let region = user.body.defining_block(value).and_then(|block| user.body.region_of(block));
        match (region, self.doubtful_scope) {
            (Some(Region::ROOT), _) => true,
            (Some(region), Some(scope)) if scope != Region::ROOT => {
                region == scope || self.scope_of(user, region) != scope
            }
            _ => false,
        }
    }

    fn scope_of(&mut self, user: OpRef<'_>, mut region: Region) -> Region {
        let mut climbed = Vec::new();
        let scope = loop {
            if let Some(&scope) = self.scopes.get(&region) {
                break scope;
            }
            let parent =
                user.body.region_parent(region).filter(|&op| !user.at(op).kind().is_unknown());
            match parent.and_then(|op| user.body.region_of(user.body.block_of(op))) {
                Some(outer) => climbed.push(std::mem::replace(&mut region, outer)),
                None => break region,
            }
        };
        self.scopes.extend(climbed.into_iter().map(|region| (region, scope)));
        scope
    }
}

/// The operation in whose region `value` is a block argument.
#[inline]
pub fn argument_owner(user: OpRef<'_>, value: Value) -> Option<Op> {
    let Definition::Argument(block) = user.body.definition(value) else { return None };
    user.body.region_parent(user.body.region_of(block)?)
}

#[inline(always)]
fn is_counter(user: OpRef<'_>, value: Value) -> bool {
    let Definition::Argument(block) = user.body.definition(value) else { return false };
    argument_owner(user, value).map(|op| user.at(op)).is_some_and(|owner| {
        owner.is(Affine::For) && user.body.arguments(block).first() == Some(&value)
            || owner.is(Affine::Parallel)
    })
}

/// The operand that gave a memref its size at `position`; no operand if that size is static.
fn size_operand<'a>(user: OpRef<'a>, memref: Value, position: i64) -> Option<&'a [Value]> {
    let maker_of = |value| Some(user.at(user.body.defining_op(value)?));
    let through_cast =
        |op: &OpRef<'a>| (op.kind() == MemRefOp::Cast).then(|| maker_of(op.operand(0)))?;
    let maker = std::iter::successors(maker_of(memref), through_cast).take(SEARCH_LIMIT).last()?;
    let sizes = match maker.kind() {
        OpKind::MemRefOp(MemRefOp::Alloc) => maker.group(0),
        OpKind::MemRefOp(MemRefOp::View | MemRefOp::SubView) => maker.group(2),
        _ => return None,
    };
    let shape = user.context.shape(maker.result_type())?;
    let (before, [size, ..]) = shape.split_at_checked(position.try_into().ok()?)? else {
        return None;
    };
    let index = before.iter().filter(|&&size| size == DYNAMIC).count();
    if *size == DYNAMIC { sizes.get(index..=index) } else { Some(&[]) }
}
