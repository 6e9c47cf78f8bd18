//! The verifier. Bodies are checked in parallel, and the first error in program order is reported.
//!
//! An unknown operation gets the benefit of the doubt: it may be a terminator, a symbol table or an
//! affine scope, and its regions may be graphs.

mod shape;
mod structure;

use std::cell::RefCell;
use std::ops::Deref;

use foldwright_ir::{BodyId, Region, Type};
use foldwright_rewrite::parallel::{batches, map_with_state};

use self::shape::Signatures;
use crate::dialects::OpKind;
use crate::dialects::affine::Roles;
use crate::model::{Attr, Declaration, Module, Nested, OpRef, Report, Symbols};

/// How many operations a thread takes at a time.
const BATCH_OPS: usize = 500;

/// The outcome of a check. The message goes after `'name' op`.
pub type Verdict = Result<(), String>;

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use ensure;

/// An operation that is being verified, with what is around it. It dereferences to [`OpRef`].
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub view: OpRef<'a>,
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub body_id: BodyId,
    /// The isolated operation whose body this is.
    pub owner: OpRef<'a>,
    /// The region, of those around the operation, that belongs to the nearest affine scope or
    /// unknown operation.
    pub affine_scope: Region,
    /// Which values of the body have been found to be affine dimensions and symbols.
    pub affine_roles: &'a RefCell<Roles>,
    /// Whether an unknown operation is around this one.
    pub is_in_unknown: bool,
}

impl<'a> Deref for Check<'a> {
    type Target = OpRef<'a>;

    #[inline]
    fn deref(&self) -> &OpRef<'a> {
        &self.view
    }
}

impl<'a> Check<'a> {
    /// The operation directly around this one, which may be the owner of the body.
    #[inline]
    pub fn enclosing(&self) -> OpRef<'a> {
        self.parent().unwrap_or(self.owner)
    }

    /// The declaration of this kind that a symbol reference names. There is none to check against
    /// if an unknown operation, which may have symbols of its own, is around this one.
    pub fn symbol(
        &self,
        reference: Attr,
        kind: impl Into<OpKind>,
    ) -> Result<Option<&'a Declaration>, String> {
        let kind = kind.into();
        match self.symbols.resolve(self.context, self.body_id, reference) {
            _ if self.is_in_unknown => Ok(None),
            Some(declaration) if declaration.kind == kind => Ok(Some(declaration)),
            _ => Err(format!(
                "'{}' does not reference a valid '{}'",
                self.context.attr_text(reference),
                kind.info().name
            )),
        }
    }

    /// Checks that two lists of types are equal; `what` names the two, as in "operands and results".
    pub fn same_types(
        &self,
        what: &str,
        first: impl ExactSizeIterator<Item = Type>,
        second: impl ExactSizeIterator<Item = Type>,
    ) -> Verdict {
        ensure!(
            first.len() == second.len(),
            "has different numbers of {what}: {} and {}",
            first.len(),
            second.len()
        );
        match first.zip(second).enumerate().find(|(_, (one, other))| one != other) {
            Some((index, (one, other))) => {
                let [one, other] = [one, other].map(|ty| self.context.type_text(ty));
                Err(format!(
                    "has a type mismatch between {what} at #{index}: '{one}' and '{other}'"
                ))
            }
            None => Ok(()),
        }
    }
}

/// Checks a whole module.
pub fn verify_module(module: &Module) -> Result<(), Report> {
    let root = module.root();
    let bodies = module.descendants(root);
    let symbols = Symbols::new(module, &bodies);
    let mut is_in_unknown = vec![false; module.bodies.len()];
    for nested in &bodies {
        let is_direct =
            module.owner(*nested).parent().is_some_and(|parent| parent.kind().is_unknown());
        is_in_unknown[nested.body.index() as usize] =
            is_direct || is_in_unknown[nested.parent.index() as usize];
    }
    // The top body is checked as if the module in it were around it too.
    let all: Vec<Nested> =
        std::iter::once(Nested { body: Module::TOP, ..root }).chain(bodies).collect();
    let error_in = |signatures: &mut Signatures, nested: Nested| {
        let owner = module.owner(nested);
        let is_in_unknown = is_in_unknown[nested.body.index() as usize];
        let view = OpRef { body: module.body(nested.body), ..owner };
        let (body_id, affine_scope) = (nested.body, Region::ROOT);
        let affine_roles = &RefCell::default();
        let check = Check {
            view,
            module,
            symbols: &symbols,
            body_id,
            owner,
            affine_scope,
            affine_roles,
            is_in_unknown,
        };
        structure::verify_body(check, signatures).err()
    };
    let jobs = batches(all.iter().map(|it| module.body(it.body).op_capacity()), BATCH_OPS);
    let (errors, _) = map_with_state(&jobs, Signatures::default, |signatures, batch| {
        all[batch.clone()].iter().find_map(|&nested| error_in(signatures, nested))
    });
    match (errors.into_iter().flatten().next(), symbols.redefinition) {
        (Some(error), _) => Err(error),
        (None, Some((name, later))) => {
            let name = module.context.text(name).escape_ascii();
            Err(Report::error(later.location, format!("redefinition of symbol named '{name}'")))
        }
        (None, None) => Ok(()),
    }
}
