//! Symbol tables: a snapshot of what each module declares, which outlives edits of the bodies.

use foldwright_ir::{BodyId, Location, Op, Symbol};
use rustc_hash::FxHashMap;

use super::{Attr, AttrData, MlirContext, Module, NamedAttr, Nested, OpRef};
use crate::definition::Traits;
use crate::dialects::OpKind;

/// What can be known of an operation without its body: a function's name, type and attributes.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// The body that holds `op`.
    pub parent: BodyId,
    pub op: Op,
    pub kind: OpKind,
    pub properties: Option<Attr>,
    pub attributes: Option<Attr>,
    pub location: Option<Location>,
    /// The operation's own body, if it is isolated from above.
    pub body: Option<BodyId>,
}

impl Declaration {
    /// The declaration of an operation of the body `parent`.
    pub fn of(parent: BodyId, op: OpRef<'_>) -> Self {
        Self {
            parent,
            op: op.op,
            kind: op.kind(),
            properties: op.properties_attr(),
            attributes: op.attributes_attr(),
            location: op.location(),
            body: op.nested_body(),
        }
    }

    /// The inherent attribute called `name`.
    pub fn property(&self, context: &MlirContext, name: &str) -> Option<Attr> {
        context.find(context.entries(self.properties), name)
    }

    /// Whether code outside the operation that a pass runs on may name this symbol, given whether it
    /// may name the table that holds it.
    pub fn is_visible(&self, context: &MlirContext, is_table_visible: bool) -> bool {
        let stated = self.property(context, "sym_visibility");
        let stated = stated.or_else(|| context.find(self.attributes(context), "sym_visibility"));
        let visibility = stated.and_then(|it| context.as_string(it)).map(|it| context.text(it));
        match visibility {
            Some(b"private") => false,
            Some(b"nested") => is_table_visible,
            _ => true,
        }
    }

    /// The discardable attributes.
    pub fn attributes<'a>(&self, context: &'a MlirContext) -> &'a [NamedAttr] {
        context.entries(self.attributes)
    }
}

/// The symbols of all the modules in a file.
#[derive(Default)]
pub struct Symbols {
    declarations: FxHashMap<(BodyId, Symbol), Declaration>,
    /// For each live body, the nearest body around it that is a symbol table, or itself.
    tables: Vec<Option<BodyId>>,
    /// The first declaration whose name an earlier one of its table has.
    pub redefinition: Option<(Symbol, Declaration)>,
}

impl Symbols {
    /// The symbols that these bodies declare; `bodies` is [`Module::descendants`] of the root.
    pub fn new(module: &Module, bodies: &[Nested]) -> Self {
        let mut symbols = Self { tables: vec![None; module.bodies.len()], ..Self::default() };
        for &nested in bodies {
            let is_table = module.owner(nested).has(Traits::SYMBOL_TABLE);
            symbols.tables[nested.body.index() as usize] =
                if is_table { Some(nested.body) } else { symbols.table_of(nested.parent) };
            if is_table {
                symbols.declare_all(module, nested.body);
            }
        }
        symbols
    }

    fn declare_all(&mut self, module: &Module, table: BodyId) {
        let body = module.body(table);
        for op in body.root_ops().map(|op| module.context.op(body, op)) {
            let Some(name) = op.symbol_name() else { continue };
            let declaration = Declaration::of(table, op);
            if self.declarations.insert((table, name), declaration).is_some() {
                self.redefinition.get_or_insert((name, declaration));
            }
        }
    }

    /// The body of the module in which the operations of `body` look names up.
    pub fn table_of(&self, body: BodyId) -> Option<BodyId> {
        self.tables.get(body.index() as usize).copied().flatten()
    }

    /// What `@name` means to an operation of the body `from`.
    pub fn lookup(&self, from: BodyId, name: Symbol) -> Option<&Declaration> {
        self.declarations.get(&(self.table_of(from)?, name))
    }

    /// What each of the names of `@outer::@inner` means to an operation of the body `from`, as far
    /// as they are declared.
    pub fn along(&self, from: BodyId, path: &[Symbol]) -> impl Iterator<Item = &Declaration> {
        path.iter().scan(self.table_of(from), |table, &name| {
            self.declarations.get(&((*table)?, name)).inspect(|found| *table = found.body)
        })
    }

    /// What a flat or nested symbol reference means to an operation of the body `from`.
    pub fn resolve(&self, context: &MlirContext, from: BodyId, path: Attr) -> Option<&Declaration> {
        let AttrData::SymbolRef(path) = context.attr_data(path) else { return None };
        self.along(from, path).nth(path.len().checked_sub(1)?)
    }
}
