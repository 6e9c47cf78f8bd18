//! What is asked of a module of either IR, without changing it.

use foldwright_ir::Region;
use foldwright_llvm::module::{AttributeKind, Module as LlvmModule};
use foldwright_llvm::{Scope, passes, text};
use foldwright_mlir::definition::Traits;
use foldwright_mlir::fold::effects::constant_trips;
use foldwright_mlir::model::{Module as MlirModule, Nested};

use crate::{Language, TripCount};

#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Llvm(&'a LlvmModule),
    Mlir(&'a MlirModule),
}

/// The functions that have a body, each with its name.
pub(crate) fn mlir_functions(module: &MlirModule) -> Vec<(String, Nested)> {
    let named = |nested: Nested| {
        let owner = Some(module.owner(nested)).filter(|it| it.has(Traits::FUNCTION))?;
        module.body(nested.body).first_block(Region::ROOT)?;
        Some((
            String::from_utf8_lossy(module.context.text(owner.symbol_name()?)).into_owned(),
            nested,
        ))
    };
    module.descendants(module.root()).into_iter().filter_map(named).collect()
}

impl View<'_> {
    pub fn language(self) -> Language {
        match self {
            Self::Llvm(_) => Language::Llvm,
            Self::Mlir(_) => Language::Mlir,
        }
    }

    /// The name and the text of each function that has a body.
    pub fn function_texts(self) -> Vec<(String, String)> {
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match self {
            Self::Llvm(module) => {
                let texts = text::print_functions(module).into_iter();
                texts.map(|(id, text)| (lossy(&module.globals[id].name), lossy(&text))).collect()
            }
            Self::Mlir(module) => {
                let print =
                    |nested| lossy(&foldwright_mlir::text::print_function(module, nested)) + "\n";
                mlir_functions(module)
                    .into_iter()
                    .map(|(name, nested)| (name, print(nested)))
                    .collect()
            }
        }
    }

    /// The number of operations in all bodies.
    pub fn size(self) -> usize {
        match self {
            Self::Llvm(module) => {
                module.bodies.iter().flatten().map(|body| body.root_ops().count()).sum()
            }
            Self::Mlir(module) => {
                let bodies = mlir_functions(module).into_iter().map(|it| module.body(it.1.body));
                bodies.map(|body| body.walk(Region::ROOT).count()).sum()
            }
        }
    }

    /// Whether there are functions, and no pass would touch any.
    pub fn is_all_optnone(self) -> bool {
        let Self::Llvm(module) = self else { return false };
        let defined = module.globals.order.iter().filter(|&&id| module.body(id).is_some());
        let has = |id, kind| Scope::new(module, id).function_has(kind);
        // Clang leaves the attribute off what must be inlined.
        let mut others = defined.filter(|&&id| !has(id, AttributeKind::AlwaysInline)).peekable();
        others.peek().is_some() && others.all(|&id| has(id, AttributeKind::OptNone))
    }

    pub fn trip_counts(self) -> Vec<TripCount> {
        match self {
            Self::Llvm(module) => {
                let public = |passes::TripCount { function, header, exact, at_most, repeats }| {
                    TripCount { function, name: header, exact, at_most, back_edges: repeats }
                };
                passes::trip_counts(module).into_iter().map(public).collect()
            }
            Self::Mlir(module) => {
                let mut counts = Vec::new();
                for (function, nested) in mlir_functions(module) {
                    let body = module.body(nested.body);
                    let ops = body.walk(Region::ROOT).map(|op| module.context.op(body, op));
                    counts.extend(ops.filter(|op| op.has(Traits::LOOP)).zip(1..).map(
                        |(op, number)| {
                            let (name, exact) = (
                                format!("{} #{number}", op.name().escape_ascii()),
                                constant_trips(op),
                            );
                            TripCount {
                                function: function.clone(),
                                name,
                                exact,
                                at_most: exact,
                                back_edges: None,
                            }
                        },
                    ));
                }
                counts
            }
        }
    }
}
