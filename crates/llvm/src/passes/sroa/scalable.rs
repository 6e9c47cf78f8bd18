//! Accesses of scalable vectors in a function that fixes `vscale`, made as fixed vectors.

use foldwright_ir::{Op, Opcode, Type, TypeKind, Value};

use crate::Scope;
use crate::edit::{Builder, convert, is_single_value};
use crate::module::{AttributeKind, Slot};

/// The most lanes that a fixed form may have.
const MOST_LANES: u32 = 4096;

/// The two types through which a scalable vector goes to and from memory.
#[derive(Clone, Copy)]
pub(super) struct FixedForm {
    fixed: Type,
    /// The scalable vector with the same bits, and the elements of `fixed`.
    carrier: Type,
}

/// How to access the scalable vector `ty` in a slot of type `allocated`, if `vscale` is known.
pub(super) fn fixed_form(scope: Scope<'_>, ty: Type, allocated: Type) -> Option<FixedForm> {
    let (context, module) = (scope.context, scope.module);
    let TypeKind::Vector { element: own, scalable: true, .. } = context.kind(ty) else {
        return None;
    };
    let range = scope.attributes(Slot::Function).number(AttributeKind::VScaleRange)?;
    let vscale = Some(range as u32).filter(|&most| u64::from(most) == range >> u32::BITS)?;
    let least_bits = module.layout_of(ty)?.bits;
    let is_integral =
        |ty: Type| ty.address_space().is_none_or(|it| !module.data_layout.is_non_integral(it));
    let form = |element: Type| {
        let bits = module.layout_of(element).filter(|_| is_single_value(scope, element))?.bits;
        (bits % 8 == 0 && least_bits % bits == 0 && (element == own || is_integral(own)))
            .then_some(())?;
        // Pointers of two kinds meet as integers.
        let element =
            if element != own && element.is_pointer() { Type::int(bits as u32) } else { element };
        let lanes = u32::try_from(least_bits / bits).ok()?;
        let fixed =
            context.vector_type(element, lanes.checked_mul(vscale).filter(|&it| it <= MOST_LANES)?);
        Some(FixedForm {
            fixed,
            carrier: context.intern_type(TypeKind::Vector { element, lanes, scalable: true }),
        })
    };
    [context.scalar(allocated), own, Type::I8].into_iter().find_map(form)
}

impl FixedForm {
    /// `store x, p --> store(vector.extract(x, 0)), p`, and the like for a load
    pub fn rewrite(self, builder: &mut Builder<'_>, op: Op) {
        let (context, Some(access)) = (builder.scope.context, builder.body.access(op)) else {
            return;
        };
        let start = context.zero(Type::I64);
        let new = if builder.body.opcode(op) == Opcode::Store {
            let carried = convert(builder, builder.body.operand(op, 0), self.carrier);
            let fixed = call(builder, "llvm.vector.extract", &[carried, start], self.fixed);
            builder.store(fixed, builder.body.operand(op, 1), access)
        } else {
            let load = builder.load(self.fixed, builder.body.operand(op, 0), access);
            let operands = [context.poison(self.carrier), builder.body.result(load), start];
            let carried = call(builder, "llvm.vector.insert", &operands, self.carrier);
            let value = convert(builder, carried, builder.body.result_type(op));
            builder.body.replace_all_uses(builder.body.result(op), value);
            load
        };
        let bytes = builder.scope.module.store_size(self.fixed).unwrap_or(0);
        builder.scope.annotate_share(builder.body, op, new, 0, bytes);
        builder.body.erase(op);
    }
}

fn call(builder: &mut Builder<'_>, name: &str, arguments: &[Value], ty: Type) -> Value {
    let call = builder.named_intrinsic(Opcode::Call, name, arguments, ty);
    builder.body.result(call)
}
