//! One function's body: its blocks, its phis, and that each value is defined before it is used.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{
    Block, Body, Context, Definition, DomTree, GlobalId, Op, Opcode, Region, Type, Use, Value,
};

use super::types::{self, Signature};
use super::{Check, Memo, Place, VerifyError, constants};
use crate::module::{AttributeKind, AttributeSet, Function, Module, Slot};

/// The state of checking one body.
pub(super) struct Checker<'a> {
    pub module: &'a Module,
    pub context: &'a Context,
    pub id: GlobalId,
    pub function: &'a Function,
    pub signature: Signature<'a>,
    pub body: &'a Body,
    pub memo: &'a mut Memo,
    /// The type of the landing pads met so far.
    pub exception_type: Option<Type>,
    pub has_funclets: bool,
    pub has_convergence_tokens: bool,
    pub has_escaped_locals: bool,
    /// Built only if a use is neither in the entry nor in its definition's block.
    tree: OnceCell<DomTree>,
    /// For the phi in hand, by predecessor. All clear between phis.
    incoming: SecondaryMap<Block, Incoming>,
}

#[derive(Clone, Copy, Default)]
struct Incoming {
    unmatched_edges: u32,
    value: Option<Value>,
}

pub(super) fn check(
    module: &Module,
    id: GlobalId,
    body: &Body,
    memo: &mut Memo,
) -> Result<(), VerifyError> {
    let header = Place::Global(id);
    let mut checker = header.locate(Checker::new(module, id, body, memo))?;
    header.locate(checker.entry_block())?;
    for block in body.blocks() {
        header.locate(body.last_op(block).ok_or_else(|| "a block is empty".into()))?;
    }
    for block in body.blocks() {
        checker.block(block)?;
    }
    if checker.has_funclets {
        checker.funclets()?;
    }
    if checker.has_convergence_tokens {
        checker.convergence()?;
    }
    Ok(())
}

impl<'a> Checker<'a> {
    fn new(module: &'a Module, id: GlobalId, body: &'a Body, memo: &'a mut Memo) -> Check<Self> {
        let global = &module.globals[id];
        Ok(Self {
            module,
            context: &module.context,
            id,
            function: global.as_function().ok_or("only a function can have a body")?,
            signature: types::signature(&module.context, global.value_type)?,
            body,
            memo,
            exception_type: None,
            has_funclets: false,
            has_convergence_tokens: false,
            has_escaped_locals: false,
            tree: OnceCell::new(),
            incoming: SecondaryMap::new(),
        })
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// The attributes of the function itself, of its result, or of a parameter.
    pub fn own_attributes(&self, slot: Slot) -> &'a AttributeSet {
        self.module.attributes.at(self.function.attributes, slot)
    }

    /// The attributes of the function's parameter that `value` is.
    pub fn parameter_attributes(&self, value: Value) -> Option<&'a AttributeSet> {
        let is_parameter = matches!(self.body.definition(value), Definition::Argument(_));
        let index = is_parameter.then(|| self.body.position_among_siblings(value))??;
        Some(self.own_attributes(Slot::Parameter(index)))
    }

    #[inline]
    pub fn at<T>(&self, op: Op, check: Check<T>) -> Result<T, VerifyError> {
        Place::Op(self.id, op).locate(check)
    }

    pub fn tree(&self) -> &DomTree {
        self.tree.get_or_init(|| DomTree::new(self.body, Region::ROOT))
    }

    fn entry_block(&self) -> Check {
        let body = self.body;
        let entry = body.first_block(Region::ROOT).ok_or("a function's body needs a block")?;
        ensure!(body.predecessor_count(entry) == 0, "nothing may branch to the entry block");
        ensure!(!body.is_address_taken(entry), "blockaddress cannot name the entry block");
        let parameters = body.arguments(entry);
        let types = parameters.iter().map(|&parameter| self.ty(parameter));
        ensure!(
            types.eq(self.signature.parameters.iter().copied()),
            "the parameters do not match the function's type"
        );
        let is_naked = self.own_attributes(Slot::Function).has(AttributeKind::Naked);
        for (index, &parameter) in parameters.iter().enumerate() {
            ensure!(
                !is_naked || body.use_count(parameter) == 0,
                "a naked function cannot use its parameters"
            );
            if self.own_attributes(Slot::Parameter(index)).has(AttributeKind::SwiftError) {
                self.swift_error_uses(parameter)?;
            }
        }
        Ok(())
    }

    fn block(&mut self, block: Block) -> Result<(), VerifyError> {
        let last = self.body.terminator(block);
        let mut follows_only_phis = true;
        for op in self.body.block_ops(block) {
            let check = self.op(op, block, follows_only_phis, op == last);
            self.at(op, check)?;
            follows_only_phis &= self.body.opcode(op) == Opcode::Phi;
        }
        Ok(())
    }

    #[inline]
    fn op(&mut self, op: Op, block: Block, follows_only_phis: bool, is_last: bool) -> Check {
        let (body, opcode) = (self.body, self.body.opcode(op));
        ensure!(opcode.is_terminator() == is_last, "a block must end with its only terminator");
        for &target in body.op_blocks(op) {
            ensure!(
                body.region_of(target).is_some(),
                "this names a block that is not in the function"
            );
        }
        if opcode == Opcode::Phi || opcode.is_pad() {
            ensure!(follows_only_phis, "only phis may precede a {} in its block", opcode.name());
        }
        if opcode == Opcode::Phi {
            self.phi_edges(op, block)?;
        }
        self.operands(op, block)?;
        self.instruction(op, opcode)?;
        if body.attachments(op).is_some() {
            self.attachments(op)?;
        }
        Ok(())
    }

    fn phi_edges(&mut self, phi: Op, block: Block) -> Check {
        let body = self.body;
        let count = body.predecessor_count(block);
        ensure!(
            body.operands(phi).len() == count && body.op_blocks(phi).len() == count,
            "a phi needs one entry for each edge into its block, and there are {count}"
        );
        for source in body.predecessors(block) {
            self.incoming[source].unmatched_edges += 1;
        }
        for (value, source) in body.pairs(phi) {
            let Incoming { unmatched_edges, value: earlier } = self.incoming[source];
            ensure!(unmatched_edges > 0, "a phi's entries do not match its block's predecessors");
            ensure!(
                earlier.is_none_or(|it| it == value),
                "a phi has two values for one predecessor"
            );
            let value = (unmatched_edges > 1).then_some(value);
            self.incoming[source] = Incoming { unmatched_edges: unmatched_edges - 1, value };
        }
        Ok(())
    }

    #[inline]
    fn operands(&mut self, op: Op, block: Block) -> Check {
        let body = self.body;
        let operands = body.operands(op);
        for (index, &value) in operands.iter().enumerate() {
            match body.definition(value) {
                Definition::Result(source) => {
                    self.dominance(source, value, Use { user: op, index }, block)?
                }
                Definition::Argument(owner) => {
                    ensure!(owner == body.entry(), "only the entry block has parameters")
                }
                Definition::Constant
                    if index + 1 == operands.len() && body.call_site(op).is_some() => {}
                Definition::Constant => {
                    if let Err(fault) =
                        constants::check(self.module, value, &mut self.memo.constants)
                    {
                        return if self.is_attached_call(op, index) { Ok(()) } else { Err(fault) };
                    }
                }
                Definition::Placeholder => refuse!("operand {index} is never defined"),
            }
        }
        Ok(())
    }

    #[inline]
    fn dominance(&self, source: Op, value: Value, place: Use, block: Block) -> Check {
        let (body, index) = (self.body, place.index);
        let Some(home) = body.placed_block(source) else {
            refuse!("operand {index} has been erased")
        };
        let is_phi = body.opcode(place.user) == Opcode::Phi;
        let read_in = if is_phi { body.op_blocks(place.user)[index] } else { block };
        let is_plainly_earlier = if home == read_in && !is_phi {
            body.comes_before(source, place.user)
        } else {
            (home == read_in || home == body.entry()) && body.opcode(source) != Opcode::Invoke
        };
        if is_plainly_earlier || !self.tree().is_reachable(read_in) {
            return Ok(());
        }
        ensure!(is_phi || source != place.user, "only a phi may use its own result");
        ensure!(
            self.tree().is_available_at_use(body, value, place),
            "the definition of operand {index} does not dominate this use"
        );
        Ok(())
    }
}
