//! MLIR's answers to the shared rewriting code.

use foldwright_ir::{Body, NewOp, Op, Type, Value};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Controls, Host, Numbers, Work};

use super::rules::{operation_of, set_of};
use super::{Folder, constant_draft, evaluate};
use crate::definition::Packed;
use crate::dialects::{OpKind, ub};
use crate::model::{Builder, Draft};
use crate::passes::Scope;

/// Dialects share opcodes, but a rule matches and builds either those of `index`, or those
/// of `arith` and `math`.
pub(super) struct DialectHost<'a> {
    pub folder: &'a Folder<'a>,
    /// One such operation. The driver itself matches nothing, and needs none.
    pub kind: Option<OpKind>,
}

impl Host for DialectHost<'_> {
    #[inline]
    fn constant(&self, body: &Body, value: Value, _: bool) -> Option<Lane> {
        let constant = self.folder.constant(body, value)?;
        self.folder.scope.context.as_scalar_or_splat(constant).map(evaluate::lane_of)
    }

    fn make_constant(&self, body: &mut Body, user: Op, ty: Type, lane: Lane) -> Value {
        let context = self.folder.scope.context;
        let constant = match lane {
            Lane::Poison | Lane::Undef => Some(ub::poison_attr(context)),
            number => evaluate::attr_of_lanes(context, ty, [number]),
        };
        let draft = constant.and_then(|it| constant_draft(context, OpKind::of(body, user), it, ty));
        Builder::before(context, body, user).value(draft.expect("rules build only static shapes"))
    }

    fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        let context = self.folder.scope.context;
        if context.is_vector(shape) { context.with_element(shape, scalar) } else { scalar }
    }

    fn create(&self, body: &mut Body, beside: Op, new: NewOp<'_>, ty: Type) -> Op {
        let kind = set_of(OpKind::of(body, beside)).and_then(|set| operation_of(set, new.opcode));
        let kind = kind.expect("a set of rules builds only its own operations");
        let packed = Packed { flags: new.flags, predicate: new.predicate };
        let draft = Draft { packed, ..Draft::new(kind, new.operands, &[ty]) };
        self.folder.scope.context.create(body, &draft, None)
    }

    fn spell(&self, body: &Body, op: Op, numbers: &Numbers) -> String {
        self.folder.scope.context.op(body, op).spelled(numbers)
    }

    fn controls(&self) -> &Controls {
        self.folder.scope.controls
    }

    fn may_change_type(&self, from: Type, to: Type) -> bool {
        [from, to].iter().all(|&ty| self.folder.scope.context.scalar(ty) != Type::INDEX)
    }

    #[inline]
    fn is_removable(&self, body: &Body, op: Op) -> bool {
        self.folder.dead_code.is_removable(self.folder.scope.context.op(body, op))
    }

    #[inline]
    fn is_transparent(&self, body: &Body, op: Op) -> bool {
        let is_same_set = |set| set_of(OpKind::of(body, op)) == Some(set);
        self.kind.and_then(set_of).is_some_and(is_same_set) && !self.folder.is_on_cycle(op)
    }
}

impl Scope<'_> {
    /// The budget of one pass on this body.
    pub fn start_work(&self, body: &mut Body) -> Work<'static> {
        let (mut work, folder) = (Work::new(body.size()), Folder::without_cycles(self));
        self.controls.start(
            &mut work,
            &DialectHost { folder: &folder, kind: None },
            body,
            self.name(),
        );
        work
    }

    /// Keeps the steps of a pass, and warns if it has used up its budget.
    pub fn finish_work(&mut self, pass: &str, mut work: Work<'_>, body: &mut Body) {
        let folder = Folder::without_cycles(self);
        let steps =
            self.controls.finish(&mut work, &DialectHost { folder: &folder, kind: None }, body);
        self.steps.extend(steps);
        self.warn_if_spent(pass, &work);
    }
}
