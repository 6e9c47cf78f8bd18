//! Blocks and branches. The arguments of a block become phis.

use cranelift_entity::SecondaryMap;
use foldwright_ir::reverse_post_order;
use foldwright_ir::{
    Block, Body, GlobalId, Location, NewOp, Op, Opcode, Position, Region, Type, Value,
};
use foldwright_llvm::Scope;
use foldwright_llvm::module::AttachmentKind;
use foldwright_mlir::dialects::Llvm;
use foldwright_mlir::dialects::cf::switch::case_values;
use foldwright_mlir::model::OpRef;
use foldwright_num::Int;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::globals::Origins;
use crate::{Result, Translated, Translator};

/// What a region comes to.
pub struct TranslatedRegion {
    pub body: Body,
    pub origins: Origins,
    /// What the last `llvm.return` returns.
    pub returned: Option<Value>,
}

/// Translates a function's body, or the region that initializes a variable, in which every
/// operation must fold.
pub struct BodyTranslator<'t, 'm> {
    pub translator: &'t Translator<'m>,
    pub scope: Scope<'t>,
    pub body: Body,
    origins: Origins,
    returned: Option<Value>,
    values: FxHashMap<Value, Value>,
    blocks: SecondaryMap<Block, Option<Block>>,
    /// Where the next instruction goes, and where it comes from.
    place: (Block, Option<Location>),
}

impl<'t, 'm> BodyTranslator<'t, 'm> {
    /// Blocks that cannot be reached are left out, so each value is defined before it is used.
    pub fn run(
        translator: &'t Translator<'m>,
        id: GlobalId,
        source: &Body,
    ) -> Result<TranslatedRegion> {
        let mut body = Body::with_capacity(translator.module.context.clone(), source.size());
        let (order, entry) = (reverse_post_order(source, Region::ROOT), body.create_block());
        let (origins, returned, values, blocks) = Default::default();
        let mut it = Self {
            translator,
            scope: Scope::new(&translator.module, id),
            body,
            origins,
            returned,
            values,
            blocks,
            place: (entry, None),
        };
        for &block in &order {
            it.blocks[block] =
                Some(if block == source.entry() { entry } else { it.body.create_block() });
        }
        for block in source.blocks() {
            let first = translator.context.op(source, source.terminator(block));
            it.start_block(source, block, first.location()).map_err(|cause| first.error(cause))?;
        }
        for op in order.iter().flat_map(|&block| source.block_ops(block)) {
            let view = translator.context.op(source, op);
            it.place = (it.blocks[source.block_of(op)].unwrap_or(entry), view.location());
            let result = it.operation(view).map_err(|cause| view.error(cause))?;
            it.values.extend(source.first_result(op).zip(result));
        }
        Ok(TranslatedRegion { body: it.body, origins: it.origins, returned: it.returned })
    }

    fn start_block(
        &mut self,
        source: &Body,
        block: Block,
        location: Option<Location>,
    ) -> Translated<()> {
        let Some(own) = self.blocks[block] else { return Ok(()) };
        self.body.place_block(own, Region::ROOT, None);
        self.place = (own, location);
        for &argument in source.arguments(block) {
            let ty = self.translator.ty(source.ty(argument))?;
            let value = if block == source.entry() {
                self.body.push_argument(own, ty)
            } else {
                let phi = self.insert(NewOp::new(Opcode::Phi, &[]), ty);
                self.body.result(phi)
            };
            self.values.insert(argument, value);
        }
        Ok(())
    }

    pub fn values(&self, values: &[Value]) -> SmallVec<[Value; 4]> {
        values.iter().map(|value| self.values[value]).collect()
    }

    pub fn insert(&mut self, new: NewOp<'_>, ty: Type) -> Op {
        let op = self.body.create(new, &[ty][..usize::from(ty != Type::VOID)]);
        self.body.place(op, Position::End(self.place.0));
        self.origins[op] = self.place.1;
        op
    }

    /// Makes an instruction, or in an initializer a constant, and gives any result.
    pub fn emit(&mut self, new: NewOp<'_>, ty: Type) -> Translated<Option<Value>> {
        if self.scope.function.as_function().is_none() {
            return Ok(Some(
                self.scope.fold_constants(new, ty).ok_or("cannot be computed as a constant")?,
            ));
        }
        let op = self.insert(new, ty);
        Ok(self.body.first_result(op))
    }

    /// Gives an attachment to the instruction that was made last.
    pub fn attach(
        &mut self,
        kind: AttachmentKind,
        fields: impl IntoIterator<Item = foldwright_ir::MetadataId>,
    ) {
        let module = self.scope.module;
        if let Some(op) = self.body.last_op(self.place.0) {
            module.attach(&mut self.body, op, kind, Some(module.metadata.tuple(fields)));
        }
    }

    pub fn terminator(&mut self, op: OpRef<'_>, kind: Llvm) {
        let mut operands =
            self.values(&op.operands()[..usize::from(kind != Llvm::Br).min(op.operands().len())]);
        let opcode = match kind {
            Llvm::Br => Opcode::Br,
            Llvm::CondBr => Opcode::CondBr,
            Llvm::Unreachable => Opcode::Unreachable,
            Llvm::Switch => {
                let width = self.body.ty(operands[0]).int_width().unwrap_or(1);
                operands.extend(
                    case_values(op)
                        .into_iter()
                        .map(|case| self.scope.context.int(case.sext_or_trunc(width))),
                );
                Opcode::Switch
            }
            _ => {
                self.returned = operands.first().copied();
                Opcode::Ret
            }
        };
        let mut reached = FxHashSet::default();
        let targets: SmallVec<[Block; 2]> = op
            .successor_operands()
            .map(|(block, passed)| self.edge(block, passed, reached.insert(block)))
            .collect();
        self.insert(NewOp::new(opcode, &operands).blocks(&targets), Type::VOID);
        let (module, weights) = (self.scope.module, op.array_property("branch_weights"));
        if !weights.is_empty() {
            let weights = weights.iter().map(|&it| module.int_metadata(Int::from_i64(32, it)));
            self.attach(
                AttachmentKind::Prof,
                [module.metadata.intern_string(b"branch_weights")].into_iter().chain(weights),
            );
        }
    }

    /// The block to branch to. A phi has one value for each block that it can be reached from, so
    /// a second edge that passes values goes through a block of its own.
    fn edge(&mut self, source_target: Block, passed: &[Value], is_first: bool) -> Block {
        let target =
            self.blocks[source_target].expect("a successor of a reachable block is reachable");
        let (place, passed) = (self.place, self.values(passed));
        let from = if is_first || passed.is_empty() {
            place.0
        } else {
            self.body.create_block_after(place.0)
        };
        let phis: SmallVec<[Op; 4]> = self.body.phis(target).collect();
        phis.into_iter().zip(passed).for_each(|(phi, value)| self.body.push_pair(phi, value, from));
        if from == place.0 {
            return target;
        }
        self.place.0 = from;
        self.insert(NewOp::new(Opcode::Br, &[]).blocks(&[target]), Type::VOID);
        self.place = place;
        from
    }
}
