//! A whole program: the flat table of bodies, and what the text carries beside them.

use foldwright_ir::{Body, BodyId, Op, Region, Symbol};

use super::{MlirContext, OpRef};

/// One MLIR file.
///
/// An operation that is isolated from above has no region in the body that holds it. Its one region
/// is the root region of another body, which [`OpRef::nested_body`] names. The outermost operation,
/// a `builtin.module`, is alone in [`Module::TOP`].
pub struct Module {
    pub context: MlirContext,
    /// Indexed by [`BodyId::index`]. A body that no operation names is dead.
    pub bodies: Vec<Body>,
    /// The entries of the `{-# ... #-}` section, in the order that they were read.
    pub resources: Vec<Resource>,
}

/// A live body, and the operation whose region it is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Nested {
    pub body: BodyId,
    /// The body that holds `op`.
    pub parent: BodyId,
    pub op: Op,
}

/// The two halves of the `{-# ... #-}` section.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ResourceSection {
    Dialect,
    External,
}

/// One `key: value` of the `{-# ... #-}` section.
#[derive(Clone, Debug)]
pub struct Resource {
    pub section: ResourceSection,
    pub group: Symbol,
    pub key: Symbol,
    /// The value as it is printed.
    pub value: Box<[u8]>,
}

impl Module {
    /// The body that holds only the outermost operation.
    pub const TOP: BodyId = BodyId::new(0);

    /// One body of the table.
    #[inline]
    pub fn body(&self, id: BodyId) -> &Body {
        &self.bodies[id.index() as usize]
    }

    /// One body to edit, with the context.
    #[inline]
    pub fn edit(&mut self, id: BodyId) -> (&MlirContext, &mut Body) {
        (&self.context, &mut self.bodies[id.index() as usize])
    }

    /// Adds a body, for a new operation that is isolated from above.
    pub fn add_body(&mut self, body: Body) -> BodyId {
        self.bodies.push(body);
        BodyId::new(self.bodies.len() as u32 - 1)
    }

    /// The operation that a body belongs to.
    pub fn owner(&self, nested: Nested) -> OpRef<'_> {
        self.context.op(self.body(nested.parent), nested.op)
    }

    /// The outermost `builtin.module` and its body.
    pub fn root(&self) -> Nested {
        self.children(Self::TOP).next().expect("the top body holds a module")
    }

    /// The bodies of the isolated operations in one body, in program order.
    pub fn children(&self, parent: BodyId) -> impl Iterator<Item = Nested> {
        let holder = self.body(parent);
        holder.walk(Region::ROOT).take_while(|_| holder.may_hold_bodies()).filter_map(move |op| {
            Some(Nested { body: self.context.op(holder, op).nested_body()?, parent, op })
        })
    }

    /// `root` and all the bodies nested in it at any depth, in program order.
    pub fn descendants(&self, root: Nested) -> Vec<Nested> {
        let (mut found, mut pending) = (Vec::new(), vec![root]);
        while let Some(nested) = pending.pop() {
            found.push(nested);
            let siblings = pending.len();
            pending.extend(self.children(nested.body));
            pending[siblings..].reverse();
        }
        found
    }
}
