//! What a body needs of the module around it. Bodies are converted in parallel, so they only ask,
//! and their requests are granted afterwards in program order.

use foldwright_ir::{
    Block, Body, BodyId, Detail, Location, Op, Position, Region, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use super::{Lowering, Values};
use crate::dialects::{Llvm, OpKind, llvm};
use crate::model::{Attr, Builder, Draft, MlirContext, Module, Report, Types};

/// One request of a body.
pub enum Request {
    /// The declaration of a function of the run-time library.
    Function { name: Symbol, ty: Type, location: Option<Location> },
    /// A private constant with a fresh name made from `stem`, and the `addressof` that needs it.
    Constant { stem: &'static str, ty: Type, value: Attr, user: Op },
    /// The body of a new operation that is isolated from above.
    Body(Op, Box<Body>),
}

impl Lowering<'_> {
    /// Calls a function of the run-time library, which gets declared. `result` may be `void`.
    pub fn call_library(&mut self, name: &str, arguments: &[Value], result: Type) -> Op {
        let name = self.context.symbol(name.as_bytes());
        self.declare(name, &arguments.iter().map(|&it| self.ty(it)).collect::<Types>(), result);
        self.call(name, arguments, result)
    }

    /// Asks for the declaration of a function of the run-time library.
    pub fn declare(&mut self, name: Symbol, parameters: &[Type], result: Type) {
        let ty = self.context.function_type(result, parameters);
        self.requests.push(Request::Function { name, ty, location: self.location });
    }

    /// Makes an operation that is isolated from above, with an empty region.
    pub fn insert_declaration(&mut self, draft: Draft) {
        self.insert_with_body(draft, self.context.new_body(0));
    }

    /// Makes an operation that is isolated from above. `build` fills its one block, which has
    /// arguments of these types.
    pub fn insert_definition(
        &mut self,
        draft: Draft,
        arguments: &[Type],
        build: impl FnOnce(&mut Lowering<'_>, &[Value]),
    ) {
        let mut body = self.context.new_body(0);
        let mut inner = Lowering::new(self.context, &mut body, self.site, self.target);
        inner.location = self.location;
        let arguments = inner.start_body(arguments);
        build(&mut inner, &arguments);
        self.insert_with_body(draft, body);
    }

    /// Gives an empty body a block with arguments of these types, and goes there.
    pub fn start_body(&mut self, types: &[Type]) -> Values {
        let entry = self.body.create_block();
        self.body.place_block(entry, Region::ROOT, None);
        self.position = Position::End(entry);
        self.push_arguments(entry, types)
    }

    /// Adds arguments of these types to a block.
    pub fn push_arguments(&mut self, block: Block, types: &[Type]) -> Values {
        let push = |&ty| {
            let argument = self.body.push_argument(block, ty);
            self.body.set_argument_location(argument, self.location);
            argument
        };
        types.iter().map(push).collect()
    }

    fn insert_with_body(&mut self, draft: Draft, body: Body) {
        // The real id is known only when the request is granted.
        let op = self.insert(draft.body(Module::TOP));
        self.requests.push(Request::Body(op, Box::new(body)));
    }
}

/// Grants the requests of all the bodies.
pub(super) struct Grants<'a> {
    module: &'a mut Module,
    /// How many fresh names have been tried for each stem in each symbol table.
    tried: FxHashMap<(BodyId, &'static str), usize>,
    /// What each symbol table that has been looked at declares now.
    present: FxHashMap<BodyId, FxHashMap<Symbol, Op>>,
}

impl<'a> Grants<'a> {
    pub fn new(module: &'a mut Module) -> Self {
        Self { module, tried: FxHashMap::default(), present: FxHashMap::default() }
    }

    /// Grants one request of the body `from`, whose symbols are those of the body `table`.
    pub fn grant(&mut self, from: BodyId, table: BodyId, request: Request) -> Result<(), Report> {
        match request {
            Request::Function { name, ty, location } => {
                return self.declare_function(table, name, ty, location);
            }
            Request::Constant { stem, ty, value, user } => {
                let name = self.fresh_name(table, stem);
                let (context, body) = self.module.edit(from);
                context.set_property(body, user, "global_name", Some(context.symbol_ref(name)));
                let location = body.location(user);
                let draft = llvm::global_draft(context, name, ty, "private", 0);
                let draft =
                    draft.property("constant", context.unit_attr()).property("value", value);
                self.add(table, name, draft, location);
            }
            Request::Body(op, nested) => {
                let nested = self.module.add_body(*nested);
                let (_, body) = self.module.edit(from);
                if let Detail::Dialect { name, properties, .. } = body.detail(op) {
                    body.set_detail(op, Detail::Dialect { name, properties, body: Some(nested) });
                }
            }
        }
        Ok(())
    }

    fn names(&mut self, table: BodyId) -> &mut FxHashMap<Symbol, Op> {
        let (context, body) = (&self.module.context, self.module.body(table));
        let declared = || {
            body.root_ops()
                .filter_map(|op| Some((context.op(body, op).symbol_name()?, op)))
                .collect()
        };
        self.present.entry(table).or_insert_with(declared)
    }

    fn declare_function(
        &mut self,
        table: BodyId,
        name: Symbol,
        ty: Type,
        location: Option<Location>,
    ) -> Result<(), Report> {
        let Some(&known) = self.names(table).get(&name) else {
            self.add(table, name, llvm::function_draft(&self.module.context, name, ty), location);
            return Ok(());
        };
        let context = &self.module.context;
        let known = context.op(self.module.body(table), known);
        if known.kind() == OpKind::Llvm(Llvm::Func)
            && known.type_property("function_type") == Some(ty)
        {
            return Ok(());
        }
        Err(clash(context, name, ty, location))
    }

    /// `stem`, or else the first of `stem_0`, `stem_1`... that is free.
    fn fresh_name(&mut self, table: BodyId, stem: &'static str) -> Symbol {
        loop {
            let tried = self.tried.entry((table, stem)).or_default();
            let text =
                tried.checked_sub(1).map_or(stem.to_owned(), |number| format!("{stem}_{number}"));
            *tried += 1;
            let name = self.module.context.symbol(text.as_bytes());
            if !self.names(table).contains_key(&name) {
                return name;
            }
        }
    }

    /// Puts a declaration first in a symbol table.
    fn add(&mut self, table: BodyId, name: Symbol, draft: Draft, location: Option<Location>) {
        let empty = self.module.context.new_body(0);
        let draft = draft.body(self.module.add_body(empty));
        let (context, body) = self.module.edit(table);
        let op = Builder { context, position: Position::Start(body.entry()), body, location }
            .insert(draft);
        self.names(table).insert(name, op);
    }
}

fn clash(context: &MlirContext, name: Symbol, ty: Type, location: Option<Location>) -> Report {
    let (name, ty) = (context.text(name).escape_ascii(), context.type_text(ty));
    let cause = format!("lowering this needs '@{name}' to be an 'llvm.func' of type '{ty}'");
    Report::error(location, cause).with_note("the module declares it otherwise; rename that symbol")
}
