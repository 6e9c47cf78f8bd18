//! `--symbol-dce`: erases the symbols that nothing outside can name and nothing live names.

use foldwright_ir::{BodyId, Op, Region};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, Pass, PassInfo};
use crate::definition::Traits;
use crate::model::{Declaration, Module, Nested, OpRef, References, Report, Symbols};

pub(super) const PASS: PassInfo = PassInfo {
    names: &["symbol-dce"],
    summary: "Erase private symbols that nothing uses",
    anchor: None,
    build: |_| Ok(Pass::on_module(|module, root, _| run(module, root))),
};

fn run(module: &mut Module, root: Nested) -> Outcome {
    let owner = module.owner(root);
    if !owner.has(Traits::SYMBOL_TABLE) {
        let name = owner.name().escape_ascii();
        let cause = format!("'symbol-dce' cannot run on '{name}', which is no symbol table");
        return Err(Report::error(owner.location(), cause));
    }
    let symbols = Symbols::new(module, &module.descendants(module.root()));
    let mut marks = Marks {
        module,
        symbols: &symbols,
        live: FxHashSet::default(),
        pending: Vec::new(),
        references: FxHashMap::default(),
        exposed: FxHashSet::default(),
        candidates: Vec::new(),
    };
    let is_exposed = root != module.root()
        && Declaration::of(root.parent, owner).is_visible(&module.context, true);
    marks.mark_named(root.body, owner);
    marks.enter(root.body, is_exposed);
    while let Some((body, op)) = marks.pending.pop() {
        marks.visit(body, op);
    }
    let Marks { live, candidates, .. } = marks;
    for (body, op) in candidates.into_iter().filter(|candidate| !live.contains(candidate)) {
        module.edit(body).1.erase(op);
    }
    Ok(())
}

struct Marks<'a> {
    module: &'a Module,
    symbols: &'a Symbols,
    live: FxHashSet<(BodyId, Op)>,
    /// Live operations directly in a body that have not been searched yet.
    pending: Vec<(BodyId, Op)>,
    /// The search in each table.
    references: FxHashMap<Option<BodyId>, References>,
    /// The tables that code outside may name.
    exposed: FxHashSet<BodyId>,
    /// The symbols of the live tables that go unless something names them.
    candidates: Vec<(BodyId, Op)>,
}

impl Marks<'_> {
    /// Marks the operations of a live body that stay in any case.
    fn enter(&mut self, id: BodyId, is_exposed: bool) {
        let (context, body) = (&self.module.context, self.module.body(id));
        let is_table = self.symbols.table_of(id) == Some(id);
        self.exposed.extend(is_exposed.then_some(id));
        for op in body.root_ops().map(|op| context.op(body, op)) {
            let may_go = is_table
                && op.has(Traits::SYMBOL)
                && op.symbol_name().is_some()
                && !Declaration::of(id, op).is_visible(context, is_exposed);
            if may_go {
                self.candidates.push((id, op.op));
            } else if self.live.insert((id, op.op)) {
                self.pending.push((id, op.op));
            }
        }
    }

    fn visit(&mut self, id: BodyId, op: Op) {
        let (context, body) = (&self.module.context, self.module.body(id));
        let nested = body.regions_of(op).flat_map(|region: Region| body.walk(region));
        for op in std::iter::once(op).chain(nested).map(|op| context.op(body, op)) {
            self.mark_named(id, op);
            if let Some(inner) = op.nested_body() {
                let is_exposed =
                    self.exposed.contains(&id) && Declaration::of(id, op).is_visible(context, true);
                self.mark_named(inner, op);
                self.enter(inner, is_exposed);
            }
        }
    }

    fn mark_named(&mut self, id: BodyId, op: OpRef<'_>) {
        let attrs = op.properties_attr().into_iter().chain(op.attributes_attr());
        let references = self.references.entry(self.symbols.table_of(id)).or_default();
        references.search(op.context, attrs, |path| {
            let named = self.symbols.along(id, path).map(|symbol| (symbol.parent, symbol.op));
            self.pending.extend(named.filter(|&symbol| self.live.insert(symbol)));
        });
    }
}
