//! Walking and editing one function.

use foldwright_ir::{
    self as ir, Body, BodyId, GlobalId, NewOp, Op, Opcode, Position, Predicate, Region, Type,
};
use foldwright_llvm::Scope;
use foldwright_mlir::dialects::OpKind;
use foldwright_mlir::model::{Builder, Draft};
use foldwright_num::{FloatPredicate, Int, IntPredicate};
use foldwright_rewrite::{Host, Numbers};

use crate::module::Contents;
use crate::view::mlir_functions;
use crate::{Error, Module};

/// An instruction of LLVM IR, or an operation of MLIR. It serves until it is erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    owner: Owner,
    op: Op,
}

/// An argument, a result or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    owner: Owner,
    value: ir::Value,
}

/// The module that a handle is of, and the index of the body there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner {
    module: u64,
    body: u32,
}

/// A function of a [`Module`].
///
/// An edit is checked for its types at once, and for all else when the module is next printed or
/// run. A handle of another function, or of what has been erased, is an error.
///
/// ```
/// let mut module = foldwright::Module::read("define i32 @f(i32 %x) {
///   %y = mul i32 %x, 2
///   ret i32 %y
/// }")?;
/// let mut function = module.function("f")?;
/// let product = function.operations()[0];
/// assert_eq!(function.name_of(product)?, "mul");
/// let x = function.operands(product)?[0];
/// let sum = function.build(product, "add", &[x, x])?;
/// function.replace(function.results(product)?[0], sum)?;
/// function.erase(product)?;
/// assert!(module.to_text()?.contains("add i32 %x, %x"));
/// # Ok::<(), foldwright::Error>(())
/// ```
pub struct Function<'m> {
    module: &'m mut Module,
    owner: Owner,
}

impl<'m> Function<'m> {
    pub(crate) fn named(module: &'m mut Module, name: &str) -> Option<Self> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let body = match &module.contents {
            Contents::Llvm(inner) => {
                inner.globals.named(name.as_bytes()).filter(|&id| inner.body(id).is_some())?.index()
            }
            Contents::Mlir(inner) => {
                mlir_functions(inner).into_iter().find(|it| it.0 == name)?.1.body.index()
            }
        };
        Some(Self { owner: Owner { module: module.identity, body }, module })
    }

    fn body(&self) -> &Body {
        match &self.module.contents {
            Contents::Llvm(module) => {
                module.body(GlobalId::new(self.owner.body)).expect("it was found")
            }
            Contents::Mlir(module) => module.body(BodyId::new(self.owner.body)),
        }
    }

    fn body_mut(&mut self) -> &mut Body {
        self.module.is_unverified = true;
        match &mut self.module.contents {
            Contents::Llvm(module) => {
                module.bodies[self.owner.body as usize].as_mut().expect("it was found")
            }
            Contents::Mlir(module) => module.edit(BodyId::new(self.owner.body)).1,
        }
    }

    fn op(&self, Operation { owner, op }: Operation) -> Result<Op, Error> {
        let is_here = owner == self.owner && self.body().is_placed(op);
        is_here
            .then_some(op)
            .ok_or_else(|| Error::new("the operation is erased, or of another function"))
    }

    fn value(&self, Value { owner, value }: Value) -> Result<ir::Value, Error> {
        let body = self.body();
        let is_here = owner == self.owner
            && (value.is_constant() || body.defining_op(value).is_none_or(|it| body.is_placed(it)));
        is_here
            .then_some(value)
            .ok_or_else(|| Error::new("the value is erased, or of another function"))
    }

    fn operations_of(&self, ops: impl Iterator<Item = Op>) -> Vec<Operation> {
        ops.map(|op| Operation { owner: self.owner, op }).collect()
    }

    fn values_of(&self, values: impl Iterator<Item = ir::Value>) -> Vec<Value> {
        values.map(|value| Value { owner: self.owner, value }).collect()
    }

    /// The parameters.
    pub fn arguments(&self) -> Vec<Value> {
        self.values_of(self.body().arguments(self.body().entry()).iter().copied())
    }

    /// All operations in the order of the text, those in nested regions included.
    pub fn operations(&self) -> Vec<Operation> {
        self.operations_of(self.body().walk(Region::ROOT))
    }

    /// The name, such as `add`, `call` or `arith.addi`. A call of an intrinsic that rules know has
    /// the name that they give it, such as `umin`.
    pub fn name_of(&self, operation: Operation) -> Result<String, Error> {
        let (op, body) = (self.op(operation)?, self.body());
        Ok(match &self.module.contents {
            Contents::Llvm(_) if body.opcode(op) == Opcode::CondBr => "br".into(),
            Contents::Llvm(_) => body.opcode(op).name().into(),
            Contents::Mlir(module) => {
                String::from_utf8_lossy(module.context.op(body, op).name()).into_owned()
            }
        })
    }

    /// One line that shows the operation, for a person to read.
    pub fn describe(&self, operation: Operation) -> Result<String, Error> {
        let (op, body) = (self.op(operation)?, self.body());
        let numbers = Numbers::of(body);
        Ok(match &self.module.contents {
            Contents::Llvm(module) => {
                Scope::new(module, GlobalId::new(self.owner.body)).spell(body, op, &numbers)
            }
            Contents::Mlir(module) => module.context.op(body, op).spelled(&numbers),
        })
    }

    /// The operands. The last of an LLVM `call` is its callee.
    pub fn operands(&self, operation: Operation) -> Result<Vec<Value>, Error> {
        Ok(self.values_of(self.body().inputs(self.op(operation)?).iter().copied()))
    }

    /// The results.
    pub fn results(&self, operation: Operation) -> Result<Vec<Value>, Error> {
        Ok(self.values_of(self.body().results(self.op(operation)?)))
    }

    /// The operation that gives a value, unless it is an argument or a constant of LLVM IR.
    pub fn definition(&self, value: Value) -> Result<Option<Operation>, Error> {
        Ok(self
            .body()
            .defining_op(self.value(value)?)
            .map(|op| Operation { owner: self.owner, op }))
    }

    /// The operations that use a value, each once. There are none for a constant of LLVM IR.
    pub fn users(&self, value: Value) -> Result<Vec<Operation>, Error> {
        let (value, body) = (self.value(value)?, self.body());
        Ok(self.operations_of(
            body.walk(Region::ROOT)
                .filter(|&op| !value.is_constant() && body.operands(op).contains(&value)),
        ))
    }

    /// The number, if the value is an integer constant that fits when it is read as signed.
    pub fn as_integer(&self, value: Value) -> Result<Option<i64>, Error> {
        let value = self.value(value)?;
        Ok(match &self.module.contents {
            Contents::Llvm(module) => module.context.as_int(value).and_then(Int::to_i64),
            Contents::Mlir(module) => module.context.constant_i64(self.body(), value),
        })
    }

    /// An integer constant of the type of `like`, that can be used at `before`.
    pub fn integer(&mut self, before: Operation, like: Value, number: i64) -> Result<Value, Error> {
        let (before, ty) = (self.op(before)?, self.body().ty(self.value(like)?));
        if !ty.is_int() && ty != Type::INDEX {
            return Err(Error::new("the value is no integer"));
        }
        let value = match &mut self.module.contents {
            Contents::Llvm(module) => module.context.int_of(ty, number),
            Contents::Mlir(module) => {
                self.module.is_unverified = true;
                let (context, body) = module.edit(BodyId::new(self.owner.body));
                Builder::before(context, body, before).int_constant(ty, number)
            }
        };
        Ok(Value { owner: self.owner, value })
    }

    /// Makes an operation just before another, and gives its result.
    ///
    /// It is arithmetic, logic, a `select` or a comparison, named as in the text: `add`, `fneg`,
    /// `icmp ult`, `arith.muli`, `arith.cmpf olt`.
    pub fn build(
        &mut self,
        before: Operation,
        name: &str,
        operands: &[Value],
    ) -> Result<Value, Error> {
        let before = self.op(before)?;
        let operands: Vec<_> =
            operands.iter().map(|&it| self.value(it)).collect::<Result<_, _>>()?;
        let (head, predicate) = name.split_once(' ').unwrap_or((name, ""));
        let kind = OpKind::named(head.as_bytes());
        let opcode = match self.module.contents {
            Contents::Llvm(_) => {
                Opcode::named(head).filter(|it| foldwright_llvm::intrinsics::name_of(*it).is_none())
            }
            Contents::Mlir(_) => kind.map(|it| it.info().opcode),
        };
        let is_plain = |it: &Opcode| {
            it.is_binary()
                || it.is_comparison()
                || matches!(it, Opcode::FNeg | Opcode::Select | Opcode::Freeze)
        };
        let refuse = |why: &str| Error::new(format!("cannot build '{name}': {why}"));
        let opcode = opcode
            .filter(is_plain)
            .ok_or_else(|| refuse("it is no arithmetic, logic, select or comparison"))?;
        let predicate = match opcode {
            Opcode::ICmp => {
                IntPredicate::from_name(predicate.as_bytes()).map(|it| Some(Predicate::Int(it)))
            }
            Opcode::FCmp => {
                FloatPredicate::from_name(predicate.as_bytes()).map(|it| Some(Predicate::Float(it)))
            }
            _ => predicate.is_empty().then_some(None),
        };
        let predicate = predicate.ok_or_else(|| refuse("the predicate does not fit it"))?;
        let types: Vec<Type> = operands
            .iter()
            .skip(usize::from(opcode == Opcode::Select))
            .map(|&it| self.body().ty(it))
            .collect();
        if opcode.arity() != Some(operands.len()) || types.iter().any(|&it| it != types[0]) {
            return Err(refuse("the number or the types of the operands do not fit it"));
        }
        let value = self.place(
            before,
            NewOp { predicate, ..NewOp::new(opcode, &operands) },
            kind,
            types[0],
        );
        Ok(Value { owner: self.owner, value })
    }

    fn place(
        &mut self,
        before: Op,
        new: NewOp<'_>,
        kind: Option<OpKind>,
        operand: Type,
    ) -> ir::Value {
        let compares = new.opcode.is_comparison();
        self.module.is_unverified = true;
        if let (Contents::Mlir(module), Some(kind)) = (&mut self.module.contents, kind) {
            let (context, body) = module.edit(BodyId::new(self.owner.body));
            let truths = || {
                context
                    .shaped_element(operand)
                    .map_or(Type::I1, |_| context.with_element(operand, Type::I1))
            };
            let draft =
                Draft::new(kind, new.operands, &[if compares { truths() } else { operand }]);
            return Builder::before(context, body, before)
                .value(new.predicate.into_iter().fold(draft, Draft::predicate));
        }
        let body = self.body_mut();
        let op = body.create(
            new,
            &[if compares { body.context().with_scalar(operand, Type::I1) } else { operand }],
        );
        body.set_location(op, body.location(before));
        body.place(op, Position::Before(before));
        body.result(op)
    }

    /// Makes every use of `old` a use of `new`, but for those by the operation that gives `new`.
    pub fn replace(&mut self, old: Value, new: Value) -> Result<(), Error> {
        let (old, new) = (self.value(old)?, self.value(new)?);
        if old.is_constant() || self.body().ty(old) != self.body().ty(new) {
            return Err(Error::new(
                "only an argument or a result can be replaced, and only at its own type",
            ));
        }
        let source = self.body().defining_op(new);
        self.body_mut().replace_uses_if(old, new, |_, place| Some(place.user) != source);
        Ok(())
    }

    /// Erases an operation whose results have no use, and which does not end its block.
    pub fn erase(&mut self, operation: Operation) -> Result<(), Error> {
        let op = self.op(operation)?;
        if !self.body().is_unused(op) || self.body().next_op(op).is_none() {
            return Err(Error::new("the operation is still used, or ends its block"));
        }
        self.body_mut().erase(op);
        Ok(())
    }
}
