//! Rewrites the calls of outdated intrinsics.
//!
//! A call that does not fit its old declaration is left for the verifier to refuse.

use foldwright_ir::{
    Body, CallSite, Detail, GlobalId, IndexList, NewOp, Op, Opcode, Position, Type, TypeKind, Value,
};
use foldwright_num::Int;

use super::declarations::{Change, Fate, Plan, Replacement};
use super::{debug_calls, without_pointer_casts};
use crate::intrinsics;
use crate::module::{Attribute, AttributeKind, Module, Slot};

/// Upgrades one call, and adds any new callee, with its batch, to `callees`.
#[inline]
pub(super) fn upgrade(
    module: &Module,
    plan: &Plan,
    body: &mut Body,
    op: Op,
    callees: &mut Vec<(usize, GlobalId)>,
) {
    let Some(old) = body.operands(op).last().and_then(|&callee| module.context.as_global(callee))
    else {
        return;
    };
    let Some((&fate, site)) = plan.fates.get(&old).zip(body.call_site(op)) else { return };
    let takes_any_type =
        matches!(fate, Fate::Replaced(Replacement { change: Change::Record(_), .. }));
    match fate {
        _ if site.signature != module.globals[old].value_type && !takes_any_type => {}
        Fate::Modelled(opcode) => give_opcode(body, op, opcode),
        Fate::Replaced(replacement) => {
            let arguments = module.arguments(body, op).to_vec();
            let Some(call) = (OldCall { module, body, op, site, arguments }).replace(replacement)
            else {
                return;
            };
            let Some(callee) =
                body.operands(call).last().and_then(|&it| module.context.as_global(it))
            else {
                return;
            };
            callees.push((replacement.batch, callee));
            if let Some(opcode) = intrinsics::opcode_of(&module.globals[callee].name) {
                give_opcode(body, call, opcode);
            }
        }
    }
}

fn give_opcode(body: &mut Body, op: Op, opcode: Opcode) {
    let is_plain =
        body.opcode(op) == Opcode::Call && opcode.allowed_flags().contains(body.flags(op));
    if is_plain && body.call_site(op).is_some_and(|site| intrinsics::may_have_opcode(opcode, &site))
    {
        body.set_opcode(op, opcode);
    }
}

struct OldCall<'a> {
    module: &'a Module,
    body: &'a mut Body,
    op: Op,
    site: CallSite,
    arguments: Vec<Value>,
}

impl OldCall<'_> {
    /// Gives the call that stands in this one's place, if any does.
    fn replace(mut self, Replacement { change, callee, .. }: Replacement) -> Option<Op> {
        let (module, op) = (self.module, self.op);
        let callee = callee.map(|id| module.address_of(id));
        let TypeKind::Function { parameters, .. } = module.context.kind(self.site.signature) else {
            return None;
        };
        let fits = self.body.opcode(op) == Opcode::Call && self.arguments.len() >= parameters.len();
        match change {
            Change::Rename => self.body.set_operand(op, self.body.operands(op).len() - 1, callee?),
            _ if !fits => return None,
            Change::AppendZeros => return self.append_zeros(callee?),
            Change::LiteralResult => return self.literal_result(callee?),
            Change::MemoryAlignment { pointers } => self.memory_alignment(callee?, pointers)?,
            Change::MaskedAlignment { pointer } => self.masked_alignment(callee?, pointer)?,
            Change::Lifetime(opcode) => return self.lifetime(opcode),
            Change::Splice => return self.splice(),
            Change::Record(_) | Change::AddressRecord | Change::Erase => {
                if let Some(record) = debug_calls::record(module, self.body, op, change) {
                    self.body.add_record(op, record);
                }
                self.erase();
                return None;
            }
        }
        Some(op)
    }

    fn erase(&mut self) {
        if self.body.is_unused(self.op) {
            self.body.erase(self.op);
        }
    }

    fn signature_of(&self, callee: Value) -> Option<(Type, Type, &[Type])> {
        let signature = self.module.global_at(callee)?.value_type;
        match self.module.context.kind(signature) {
            TypeKind::Function { result, parameters, .. } => Some((signature, result, parameters)),
            _ => None,
        }
    }

    fn insert(&mut self, new: NewOp<'_>, result: Type) -> Op {
        let results = if result == Type::VOID { &[][..] } else { &[result] };
        let inserted = self.body.create(new, results);
        self.body.place(inserted, Position::Before(self.op));
        self.body.set_location(inserted, self.body.location(self.op));
        inserted
    }

    /// Adds a call with the present arguments, and nothing else of the old one but its location.
    fn insert_call(&mut self, callee: Value) -> Option<Op> {
        let (signature, result, _) = self.signature_of(callee)?;
        let operands = [&self.arguments[..], &[callee]].concat();
        Some(self.insert(
            NewOp::new(Opcode::Call, &operands).detail(Detail::Call(CallSite::plain(signature))),
            result,
        ))
    }

    fn append_zeros(&mut self, callee: Value) -> Option<Op> {
        let added = self.signature_of(callee)?.2.get(self.arguments.len()..)?;
        let zeros: Vec<Value> = added.iter().map(|&ty| self.module.context.zero(ty)).collect();
        self.arguments.extend(zeros);
        let call = self.insert_call(callee)?;
        if let Some((new, old)) = self.body.first_result(call).zip(self.body.first_result(self.op))
        {
            self.body.take_name(new, old);
            self.body.replace_all_uses(old, new);
        }
        self.erase();
        Some(call)
    }

    /// Copies each field of the new result into a struct of the old type.
    fn literal_result(&mut self, callee: Value) -> Option<Op> {
        let (context, old_type) = (&*self.module.context, self.body.result_type(self.op));
        let fields = context.struct_body(old_type)?.fields;
        let call = self.insert_call(callee)?;
        let site = CallSite { attributes: self.site.attributes, ..self.body.call_site(call)? };
        self.body.set_detail(call, Detail::Call(site));
        let mut whole = context.poison(old_type);
        for (index, &field) in (0..).zip(fields) {
            let path: IndexList = context.index_list(&[index]);
            let read = self.insert(
                NewOp::new(Opcode::ExtractValue, &[self.body.result(call)])
                    .detail(Detail::Indices(path)),
                field,
            );
            let write = self.insert(
                NewOp::new(Opcode::InsertValue, &[whole, self.body.result(read)])
                    .detail(Detail::Indices(path)),
                old_type,
            );
            whole = self.body.result(write);
        }
        self.body.replace(self.op, whole);
        Some(call)
    }

    /// The alignment that argument `index` states: zero, or a power of two.
    fn stated_alignment(&self, index: usize) -> Option<u64> {
        let bytes = self.module.context.as_int(self.arguments[index])?.to_u64()?;
        (bytes == 0 || bytes.is_power_of_two()).then_some(bytes)
    }

    fn align(&mut self, argument: usize, bytes: u64) {
        let (list, slot) = (self.site.attributes, Slot::Parameter(argument));
        self.site.attributes = match bytes {
            0 => self.module.without_attributes(list, slot, &[AttributeKind::Align]),
            _ => self.module.with_attribute(
                list,
                slot,
                Attribute::Number(AttributeKind::Align, bytes),
            ),
        };
    }

    /// Makes the old call one of `callee`, without argument `dropped`.
    fn drop_argument(&mut self, callee: Value, dropped: usize) -> Option<()> {
        self.arguments.remove(dropped);
        self.arguments.push(callee);
        let site = CallSite { signature: self.signature_of(callee)?.0, bundles: None, ..self.site };
        self.body.set_operands(self.op, &self.arguments);
        self.body.set_detail(self.op, Detail::Call(site));
        Some(())
    }

    /// `memcpy(a, b, n, 4, false) --> memcpy(align 4 a, align 4 b, n, false)`
    fn memory_alignment(&mut self, callee: Value, pointers: usize) -> Option<()> {
        const ALIGNMENT: usize = 3;
        let (table, bytes) = (&self.module.attributes, self.stated_alignment(ALIGNMENT)?);
        let mut sets = table.sets_of(self.site.attributes).to_vec();
        if sets.len() > 2 + ALIGNMENT {
            sets.remove(2 + ALIGNMENT);
        }
        self.site =
            CallSite { attributes: table.list(&sets), ..CallSite::plain(self.site.signature) };
        (0..pointers).for_each(|pointer| self.align(pointer, bytes));
        self.body.set_attachments(self.op, None);
        self.drop_argument(callee, ALIGNMENT)
    }

    /// `masked.load(p, 4, mask, rest) --> masked.load(align 4 p, mask, rest)`
    fn masked_alignment(&mut self, callee: Value, pointer: usize) -> Option<()> {
        let (module, stated) = (self.module, self.stated_alignment(pointer + 1)?);
        let data = if pointer == 0 {
            self.body.result_type(self.op)
        } else {
            self.body.ty(self.arguments[0])
        };
        let bytes = match stated {
            0 if self.body.ty(self.arguments[pointer]).is_pointer() => return None,
            0 => module.abi_alignment(module.context.scalar(data)).bytes(),
            _ => stated,
        };
        self.site = CallSite { tail: self.site.tail, ..CallSite::plain(self.site.signature) };
        self.align(pointer, bytes);
        self.body.set_flags(self.op, Default::default());
        self.drop_argument(callee, pointer + 1)
    }

    /// `lifetime.start(size, bitcast(alloca)) --> lifetime.start(alloca)`
    fn lifetime(&mut self, opcode: Opcode) -> Option<Op> {
        let slot = without_pointer_casts(self.body, self.arguments[1]);
        let (module, ty) = (self.module, self.body.ty(slot));
        self.arguments = vec![slot];
        let is_alloca = self.body.defined_by(slot, Opcode::Alloca).is_some() && ty.is_pointer();
        let name = intrinsics::name_of(opcode).filter(|_| is_alloca);
        let call = name.and_then(|name| {
            self.insert_call(
                module.declare_intrinsic(name, module.context.function_type(Type::VOID, &[ty])),
            )
        });
        self.erase();
        call
    }

    /// `splice(a, b, n) --> splice.left(a, b, n)`, and `splice(a, b, -n) --> splice.right(a, b, n)`
    fn splice(&mut self) -> Option<Op> {
        let context = &*self.module.context;
        let offset: &Int = context.as_int(self.arguments[2])?;
        let name = if offset.is_negative() {
            "llvm.vector.splice.right"
        } else {
            "llvm.vector.splice.left"
        };
        intrinsics::lookup(name.as_bytes())?.overloads(context, self.site.signature)?;
        self.arguments[2] = context.int(offset.abs());
        let call = self.insert_call(self.module.declare_intrinsic(name, self.site.signature))?;
        self.body.replace(self.op, self.body.result(call));
        Some(call)
    }
}
