//! `--affine-simplify-structures`: simplifies each map and set that is an attribute of an operation,
//! and then canonicalises `affine.apply`, `affine.for` and `affine.if`, and nothing else.

use std::sync::LazyLock;

use foldwright_ir::{Body, Op, Region};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;

use crate::dialects::affine::PATTERNS;
use crate::dialects::{Affine, OpKind};
use crate::fold::effects::DeadCode;
use crate::fold::{Change, Folded, Folder, PatternTable, Site};
use crate::model::{Attr, AttrData, Entries, MlirContext, NamedAttr};
use crate::passes::Scope;

pub const NAME: &str = "affine-simplify-structures";

pub fn simplify_structures(body: &mut Body, scope: &mut Scope<'_>) {
    let mut ops: Vec<Op> = body.walk(Region::ROOT).collect();
    let mut simplifier = Simplifier { context: scope.context, dictionaries: FxHashMap::default() };
    for &op in &ops {
        simplifier.simplify_attributes(body, op);
    }
    ops.retain(|&op| {
        matches!(OpKind::of(body, op), OpKind::Affine(Affine::Apply | Affine::For | Affine::If))
    });
    let mut work = scope.start_work(body);
    canonicalize(body, scope, &ops, &mut work);
    scope.finish_work(NAME, work, body);
}

struct Simplifier<'a> {
    context: &'a MlirContext,
    dictionaries: FxHashMap<Attr, Attr>,
}

impl Simplifier<'_> {
    fn simplify_attributes(&mut self, body: &mut Body, op: Op) {
        let view = self.context.op(body, op);
        let [properties, attributes] = [view.properties_attr(), view.attributes_attr()]
            .map(|it| it.map(|it| self.dictionary(it)));
        // What the properties of an unknown operation mean is not ours to say.
        if !view.kind().is_unknown() {
            self.context.set_properties(body, op, properties);
        }
        self.context.set_attributes(body, op, attributes);
    }

    fn dictionary(&mut self, dictionary: Attr) -> Attr {
        let (context, table) = (self.context, &self.context.affine);
        let simplified = |&NamedAttr { name, value }: &NamedAttr| {
            let value = match *context.attr_data(value) {
                AttrData::AffineMap(map) => {
                    context.make_attr(AttrData::AffineMap(table.simplify_map(map)))
                }
                AttrData::IntegerSet(set) => {
                    context.make_attr(AttrData::IntegerSet(table.simplify_set(set)))
                }
                _ => value,
            };
            NamedAttr { name, value }
        };
        *self.dictionaries.entry(dictionary).or_insert_with(|| {
            context.dictionary(
                context.entries(Some(dictionary)).iter().map(simplified).collect::<Entries>(),
            )
        })
    }
}

/// Rewrites `ops`, which are in program order, until nothing changes.
fn canonicalize(body: &mut Body, scope: &Scope<'_>, ops: &[Op], work: &mut Work<'static>) {
    let folder = Folder::new(scope, body);
    while !work.is_spent() {
        let edits = body.edits();
        for &op in ops {
            while work.spend(1)
                && body.is_placed(op)
                && rewrite(&mut folder.site(body, work, op)).is_some()
            {}
        }
        let dead_code = DeadCode::default();
        for &op in ops.iter().rev() {
            if body.is_placed(op)
                && body.is_unused(op)
                && dead_code.is_removable(scope.context.op(body, op))
            {
                body.erase(op);
            }
        }
        if body.edits() == edits {
            break;
        }
    }
}

fn rewrite(site: &mut Site<'_>) -> Option<Change> {
    static TABLE: LazyLock<PatternTable> = LazyLock::new(|| PatternTable::new(PATTERNS));
    match site.fold() {
        Some(Folded::Updated) => Some(Change::Updated),
        Some(Folded::Results(results)) => site.replace_by_known(&results),
        None if site.folder.is_on_cycle(site.op) => None,
        None => TABLE.of(site.view().kind()).iter().find_map(|pattern| (pattern.run)(site)),
    }
}
