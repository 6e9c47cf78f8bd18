//! The parts of a call: callee, arguments, bundles and attributes.

use foldwright_ir::{AttributeList, Body, Op, Symbol, Value};

use super::{Attribute, AttributeKind, Global, Module, Slot};

/// One operand bundle of a call.
#[derive(Clone, Copy, Debug)]
pub struct Bundle<'a> {
    pub tag: Symbol,
    /// The index among the call's operands of the first of `operands`.
    pub first_operand: usize,
    pub operands: &'a [Value],
}

impl Module {
    /// The function that `op` calls directly and with its own signature, if `op` is any call.
    #[inline]
    pub fn callee(&self, body: &Body, op: Op) -> Option<&Global> {
        let site = body.call_site(op)?;
        let callee = self.global_at(*body.operands(op).last()?)?;
        (callee.as_function().is_some() && callee.value_type == site.signature).then_some(callee)
    }

    /// Whether `op` calls the intrinsic `base`, such as `llvm.objectsize`, at any types.
    pub fn calls_intrinsic(&self, body: &Body, op: Op, base: &str) -> bool {
        let suffix = self.callee(body, op).and_then(|it| it.name.strip_prefix(base.as_bytes()));
        suffix.is_some_and(|suffix| suffix.first().is_none_or(|&byte| byte == b'.'))
    }

    #[inline(always)]
    fn bundle_table(&self, body: &Body, op: Op) -> &[[u32; 2]] {
        let list = body.call_site(op).and_then(|site| site.bundles);
        list.map_or(&[], |list| self.context.indices(list).as_chunks().0)
    }

    /// The arguments of a call: its operands without the bundles' and the callee.
    #[inline]
    pub fn arguments<'body>(&self, body: &'body Body, call: Op) -> &'body [Value] {
        let bundled: usize = self.bundle_table(body, call).iter().map(|it| it[1] as usize).sum();
        let operands = body.operands(call);
        &operands[..operands.len() - 1 - bundled]
    }

    /// The operand bundles of a call.
    pub fn bundles<'a>(&'a self, body: &'a Body, call: Op) -> impl Iterator<Item = Bundle<'a>> {
        let mut end = self.arguments(body, call).len();
        self.bundle_table(body, call).iter().map(move |&[tag, count]| {
            let first_operand = end;
            end += count as usize;
            let operands = &body.operands(call)[first_operand..end];
            Bundle { tag: Symbol::new(tag), first_operand, operands }
        })
    }

    /// The attributes of a call, and then those of its direct callee.
    #[inline]
    pub fn call_attribute_lists(&self, body: &Body, call: Op) -> [AttributeList; 2] {
        let own = body.call_site(call).map(|site| site.attributes);
        let callee = self.callee(body, call).and_then(Global::as_function).map(|it| it.attributes);
        [own, callee].map(|list| list.unwrap_or(AttributeList::EMPTY))
    }

    /// An attribute of a call, or failing that of its direct callee.
    #[inline]
    pub fn call_attribute(
        &self,
        body: &Body,
        call: Op,
        slot: Slot,
        kind: AttributeKind,
    ) -> Option<&Attribute> {
        let declared = || self.callee(body, call)?.as_function().map(|it| it.attributes);
        let own = self.attributes.find(body.call_site(call)?.attributes, slot, kind);
        own.or_else(|| self.attributes.find(declared()?, slot, kind))
    }

    /// Whether a call or its direct callee has an attribute.
    #[inline]
    pub fn call_has(&self, body: &Body, call: Op, slot: Slot, kind: AttributeKind) -> bool {
        self.call_attribute(body, call, slot, kind).is_some()
    }
}
