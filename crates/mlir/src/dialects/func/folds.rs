//! The canonicalisation patterns of the `func` dialect.

use super::Func;
use crate::fold::{Change, Pattern, Site, on};

pub(crate) static PATTERNS: &[Pattern] = &[on!(call_known_function, Func::CallIndirect)];

/// `call_indirect(constant @f, arguments)` --> `call @f(arguments)`.
fn call_known_function(site: &mut Site<'_>) -> Option<Change> {
    let callee = site.producer(site.operand(0), Func::Constant)?.constant()?;
    let arguments = site.view().operands()[1..].to_vec();
    site.body.set_operands(site.op, &arguments);
    site.context.set_kind(site.body, site.op, Func::Call);
    site.context.set_property(site.body, site.op, "callee", Some(callee));
    Some(Change::Updated)
}
