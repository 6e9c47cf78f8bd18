//! Translates MLIR's `llvm` dialect to LLVM IR.
//!
//! Every attribute of an operation is translated, or is a hint and dropped with a warning, or is an
//! error. The result is verified, and a fault in it is reported at the operation that it came from.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod types;

use std::cell::RefCell;

use foldwright_ir::{Location, Symbol, Type};
use foldwright_llvm::module::Module as LlvmModule;
use foldwright_llvm::text::ReadOptions;
use foldwright_llvm::upgrade::{Checks, upgrade};
use foldwright_llvm::verify::Place;
use foldwright_mlir::model::{MlirContext, Module as MlirModule, OpRef, Report};
use rustc_hash::FxHashMap;

/// What `mlir-translate` calls every module.
const MODULE_NAME: &[u8] = b"LLVMDialectModule";

type Result<T> = std::result::Result<T, Report>;

/// Why an operation cannot be translated, as it follows the operation's name.
type Translated<T> = std::result::Result<T, String>;

struct Translator<'m> {
    source: &'m MlirModule,
    context: &'m MlirContext,
    module: LlvmModule,
    types: RefCell<FxHashMap<Type, Type>>,
    /// The first place of each kind of hint that was dropped.
    dropped: RefCell<Vec<(Symbol, Option<Location>)>>,
}

/// The LLVM IR of a verified module, with warnings. `triple` replaces the module's own.
pub fn translate(source: &MlirModule, triple: Option<&str>) -> Result<(LlvmModule, Vec<Report>)> {
    let (context, root) = (&source.context, source.root());
    let (owner, holder) = (source.owner(root), source.body(root.body));
    let (module, types, dropped) = Default::default();
    let mut it = Translator { source, context, module, types, dropped };
    it.set_target(owner, triple).map_err(|cause| owner.error(cause))?;
    let symbols: Vec<OpRef<'_>> = holder.root_ops().map(|op| context.op(holder, op)).collect();
    for &symbol in &symbols {
        let global = it.declare(symbol).map_err(|cause| symbol.error(cause))?;
        it.module.globals.push(global);
    }
    let ids = it.module.globals.order.clone();
    let origins: Vec<_> = symbols
        .iter()
        .zip(ids)
        .map(|(&symbol, id)| it.define(symbol, id))
        .collect::<Result<_>>()?;
    upgrade(&mut it.module, Checks::Run).map_err(|error| {
        let location = match error.place {
            Place::Op(id, op) => origins[id.index() as usize][op],
            Place::Global(id) => symbols.get(id.index() as usize).and_then(|it| it.location()),
            Place::Module | Place::Metadata(_) => None,
        };
        Report::error(
            location.or(owner.location()),
            format!("this is not valid as LLVM IR: {error}"),
        )
    })?;
    let warning = |(name, location)| {
        Report::warning(
            location,
            format!("dropping the hint '{}'", context.text(name).escape_ascii()),
        )
    };
    Ok((it.module, it.dropped.into_inner().into_iter().map(warning).collect()))
}

impl<'m> Translator<'m> {
    fn set_target(&mut self, owner: OpRef<'_>, triple: Option<&str>) -> Translated<()> {
        let text = |name| {
            owner
                .attribute(name)
                .and_then(|it| self.context.as_string(it))
                .map_or(Vec::new(), |it| self.context.text(it).into())
        };
        (self.module.triple, self.module.data_layout_text) =
            (text("llvm.target_triple"), text("llvm.data_layout"));
        (self.module.identifier, self.module.source_filename) =
            (MODULE_NAME.into(), MODULE_NAME.into());
        if let Some(name) = ["dlti.dl_spec", "llvm.module_asm"]
            .into_iter()
            .find(|name| owner.attribute(name).is_some())
        {
            return Err(format!("has the attribute '{name}', which cannot be translated"));
        }
        let faults =
            ReadOptions { triple, ..ReadOptions::default() }.settle_target(&mut self.module);
        faults
            .into_iter()
            .next()
            .map_or(Ok(()), |(_, cause)| Err(format!("has an invalid target: {cause}")))
    }

    /// The text of a property that is a string.
    fn text(&self, op: OpRef<'_>, name: &str) -> Option<&'m [u8]> {
        Some(self.context.text(self.context.as_string(op.property(name)?)?))
    }

    /// The same, as a string of the LLVM module.
    fn symbol(&self, op: OpRef<'_>, name: &str) -> Option<Symbol> {
        self.text(op, name).filter(|it| !it.is_empty()).map(|it| self.module.context.symbol(it))
    }

    /// The word of a property such as `#llvm.linkage<private>`.
    fn keyword(&self, op: OpRef<'_>, name: &str, mnemonic: &str) -> Option<&'m [u8]> {
        Some(self.context.dialect_parameter(op.property(name)?, "llvm", mnemonic)?.trim_ascii())
    }
}
