//! What `llvm.objectsize` gives.

use foldwright_ir::{Body, Op, Opcode, Value};
use foldwright_num::Int;

use crate::Scope;

impl Scope<'_> {
    /// The answer to a call, if the object is known or is one of two that are.
    pub fn known_object_size(&self, body: &Body, call: Op) -> Option<Value> {
        let (width, [pointer, wants_least, null_is_unknown]) =
            (body.result_type(call).int_width()?, body.leading_operands(call));
        let bytes_left = |pointer| {
            let pointer = self
                .cast_source(body, pointer, Opcode::AddrSpaceCast)
                .filter(|&it| !self.context.is_zero(it))
                .unwrap_or(pointer);
            let address = self.strip_constant_offsets(body, pointer);
            let is_null_empty =
                null_is_unknown == Value::FALSE && body.ty(address.base).address_space() == Some(0);
            let size = match self.context.is_zero(address.base) {
                true => is_null_empty.then_some(0)?,
                false => self.object_size(body, address.base)?,
            };
            Some(u64::try_from(address.offset).map_or(0, |offset| size.saturating_sub(offset)))
        };
        let rest =
            match body.defined_by(pointer, Opcode::Select).map(|it| body.leading_operands(it)) {
                Some([_, yes, no]) if wants_least == Value::TRUE => {
                    bytes_left(yes)?.min(bytes_left(no)?)
                }
                Some([_, yes, no]) => bytes_left(yes)?.max(bytes_left(no)?),
                None => bytes_left(pointer)?,
            };
        (Int::new(64, rest).active_bits() <= width).then(|| self.context.int(Int::new(width, rest)))
    }
}
