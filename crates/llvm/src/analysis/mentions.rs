//! Which globals a constant or another global mentions.

use foldwright_ir::{ConstantKind, GlobalId, Value};
use rustc_hash::FxHashSet;

use crate::module::{Global, GlobalKind, Module};

impl Global {
    /// The constants that it holds outside any body.
    pub fn constants(&self) -> impl Iterator<Item = Value> + use<> {
        let held = match &self.kind {
            GlobalKind::Function(function) => {
                [function.prefix, function.prologue, function.personality]
            }
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                [Some(*target), None, None]
            }
        };
        held.into_iter().flatten()
    }
}

impl Module {
    /// Shows `visit` the constants that have no parts, among `roots` and their parts, in order.
    /// A constant with parts is gone through only once.
    pub fn visit_leaves(
        &self,
        roots: impl IntoIterator<Item = Value>,
        mut visit: impl FnMut(&ConstantKind),
    ) {
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        for root in roots.into_iter().filter(|root| root.is_constant()) {
            pending.push(root);
            while let Some(constant) = pending.pop() {
                match self.context.constant_parts(constant) {
                    [] => self.context.constant_kind(constant).into_iter().for_each(&mut visit),
                    parts if seen.insert(constant) => pending.extend(parts.iter().rev()),
                    _ => {}
                }
            }
        }
    }

    /// The globals that some values mention, in order, and perhaps more than once.
    pub fn globals_in(&self, roots: impl IntoIterator<Item = Value>) -> Vec<GlobalId> {
        use ConstantKind::{BlockAddress, DsoLocalEquivalent, Global, NoCfi};
        let mut found = Vec::new();
        self.visit_leaves(roots, |leaf| {
            if let Global(id)
            | BlockAddress { function: id, .. }
            | DsoLocalEquivalent(id)
            | NoCfi(id) = *leaf
            {
                found.push(id);
            }
        });
        found
    }

    /// The globals that one global's contents or body mention.
    pub fn globals_mentioned_by(&self, id: GlobalId) -> Vec<GlobalId> {
        let body = self.body(id).into_iter();
        let operands = body.flat_map(|body| body.root_ops().flat_map(|op| body.operands(op)));
        self.globals_in(self.globals[id].constants().chain(operands.copied()))
    }
}
