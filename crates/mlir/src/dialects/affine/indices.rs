//! The mixed-radix basis of `affine.linearize_index` and `affine.delinearize_index`.

use foldwright_ir::{Type, Value};

use super::Affine;
use crate::definition::{AttrClass, AttrRule, Hook, Inherent};
use crate::model::{DYNAMIC, Draft, MlirContext, OpRef, Shape};
use crate::verify::{Check, Verdict, ensure};

/// The promise that each digit is within its extent. MLIR writes it as `unit` or `false`.
pub(super) const DISJOINT: Inherent =
    Inherent::defaulted("disjoint", AttrRule::Is(&UNIT_OR_BOOL), |context| {
        context.bool_attr(false)
    });

const UNIT_OR_BOOL: AttrClass = AttrClass {
    description: "a unit or a bool",
    accepts: |context, attr| {
        attr == context.unit_attr() || context.attr_type(attr) == Some(Type::I1)
    },
};

pub(super) const DISJOINT_KEYWORD: Hook = Hook {
    parse: |parser| {
        if parser.eat(DISJOINT.name) {
            parser.set(DISJOINT.name, parser.context.unit_attr());
        }
        Ok(())
    },
    print: |printer, op| printer.text(if is_disjoint(op) { " disjoint" } else { "" }),
    covers: &[DISJOINT.name],
};

/// Whether an `affine.linearize_index` promises that each digit is within its extent.
pub fn is_disjoint(op: OpRef<'_>) -> bool {
    op.property(DISJOINT.name).is_some_and(|promise| op.context.as_i64(promise) != Some(0))
}

/// A size or an index that is either a number or a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extent {
    Static(i64),
    Dynamic(Value),
}

/// The extent of each digit of a linear index, outermost first. Only the first may have none.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Basis(pub Vec<Option<Extent>>);

impl Basis {
    /// The property that holds the numbers, with [`DYNAMIC`] for each operand.
    pub const PROPERTY: &str = "static_basis";

    /// The basis of either operation.
    pub fn of(op: OpRef<'_>) -> Self {
        let (numbers, mut operands) =
            (op.array_property(Self::PROPERTY), op.group(1).iter().copied());
        let given = numbers.iter().map(|&number| match number {
            DYNAMIC => operands.next().map(Extent::Dynamic),
            _ => Some(Extent::Static(number)),
        });
        Self(std::iter::repeat_n(None, digit_count(op) - numbers.len()).chain(given).collect())
    }

    /// The extents that are numbers or [`DYNAMIC`], and those that are values.
    pub fn split(&self) -> (Shape, Vec<Value>) {
        let mut values = Vec::new();
        let number = |extent: &Extent| match *extent {
            Extent::Static(number) => number,
            Extent::Dynamic(value) => {
                values.push(value);
                DYNAMIC
            }
        };
        (self.0.iter().flatten().map(number).collect(), values)
    }

    /// The operation that cuts `index` into digits.
    pub fn delinearize(&self, context: &MlirContext, index: Value) -> Draft {
        let (numbers, values) = self.split();
        Draft::grouped(Affine::Delinearize, &[&[index], &values], &vec![Type::INDEX; self.0.len()])
            .property(Self::PROPERTY, context.dense_array(Type::I64, &numbers))
    }

    /// The operation that joins `digits`.
    pub fn linearize(&self, context: &MlirContext, digits: &[Value], is_disjoint: bool) -> Draft {
        let (numbers, values) = self.split();
        let draft = Draft::grouped(Affine::Linearize, &[digits, &values], &[Type::INDEX])
            .property(Self::PROPERTY, context.dense_array(Type::I64, &numbers));
        if is_disjoint { draft.property(DISJOINT.name, context.unit_attr()) } else { draft }
    }
}

fn digit_count(op: OpRef<'_>) -> usize {
    if op.kind() == Affine::Linearize { op.group(0).len() } else { op.result_types().len() }
}

fn verify_basis(check: &Check<'_>, complaint: &str) -> Verdict {
    let numbers = check.array_property(Basis::PROPERTY);
    ensure!(
        matches!(digit_count(check.view).checked_sub(numbers.len()), Some(0 | 1)),
        "{complaint}"
    );
    let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(dynamic == check.group(1).len(), "mismatch between dynamic and static basis");
    Ok(())
}

pub(super) fn verify_delinearize(check: &Check<'_>) -> Verdict {
    verify_basis(check, "should return an index for each basis element and up to one extra index")?;
    let is_valid = |&number: &i64| number > 0 || number == DYNAMIC;
    ensure!(
        check.array_property(Basis::PROPERTY).iter().all(is_valid),
        "no basis element may be statically non-positive"
    );
    Ok(())
}

pub(super) fn verify_linearize(check: &Check<'_>) -> Verdict {
    verify_basis(check, "should be passed a basis element for each index except possibly the first")
}
