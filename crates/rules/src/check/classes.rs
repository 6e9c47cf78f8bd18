//! Type inference: which values of a rule must have one scalar type, and of what sort.

use foldwright_ir::{Diagnostic, Flags, Opcode};
use smallvec::{SmallVec, smallvec};

use super::{Checked, error};
use crate::rule::{Class, ClassInfo, Domain, Expr, ExprKind, Pattern};
use crate::syntax::Tree;

/// The width of a number that is compared only with counts and literals.
const COUNT_WIDTH: u32 = 64;

/// A union-find forest; only a root's domain counts.
#[derive(Default)]
pub struct Classes {
    parents: Vec<Class>,
    domains: Vec<Domain>,
}

/// The classes of an operation's operands and of its result.
pub struct Signature {
    pub operands: SmallVec<[Class; 3]>,
    pub result: Class,
}

fn intersection(one: Domain, other: Domain) -> Option<Domain> {
    use Domain::{Any, Comparable, Fixed, Int};
    match (one, other) {
        _ if one == other => Some(one),
        (Any, narrow) | (narrow, Any) => Some(narrow),
        (Comparable | Int, Fixed(_)) | (Comparable, Int) => Some(other),
        (Fixed(_), Comparable | Int) | (Int, Comparable) => Some(one),
        _ => None,
    }
}

impl Classes {
    pub fn fresh(&mut self, domain: Domain) -> Class {
        self.parents.push(self.parents.len());
        self.domains.push(domain);
        self.parents.len() - 1
    }

    pub fn boolean(&mut self) -> Class {
        self.fresh(Domain::Fixed(1))
    }

    fn root(&self, mut class: Class) -> Class {
        while self.parents[class] != class {
            class = self.parents[class];
        }
        class
    }

    pub fn unify(&mut self, one: Class, other: Class, place: &Tree<'_>) -> Checked<()> {
        let (one, other) = (self.root(one), self.root(other));
        let Some(domain) = intersection(self.domains[one], self.domains[other]) else {
            return error(place, "this cannot have the type that is needed here");
        };
        self.parents[one.max(other)] = one.min(other);
        self.domains[one.min(other)] = domain;
        Ok(())
    }

    pub fn restrict(&mut self, class: Class, domain: Domain, place: &Tree<'_>) -> Checked<()> {
        let wanted = self.fresh(domain);
        self.unify(class, wanted, place)
    }

    /// Fresh classes for one use of an opcode.
    pub fn signature(&mut self, opcode: Opcode, place: &Tree<'_>) -> Checked<Signature> {
        use Domain::{Any, Comparable, Fixed, Float, Int};
        let mut between = |from, to| {
            let operands = smallvec![self.fresh(from); opcode.arity().unwrap_or(0)];
            Signature { operands, result: self.fresh(to) }
        };
        Ok(match opcode {
            Opcode::ICmp => between(Comparable, Fixed(1)),
            Opcode::FCmp => between(Float, Fixed(1)),
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::UCmp | Opcode::SCmp => {
                between(Int, Int)
            }
            Opcode::FpTrunc | Opcode::FpExt => between(Float, Float),
            Opcode::UiToFp | Opcode::SiToFp => between(Int, Float),
            Opcode::FpToUi | Opcode::FpToSi | Opcode::FpToUiSat | Opcode::FpToSiSat => {
                between(Float, Int)
            }
            Opcode::Bitcast if place.name == "to_bits" => between(Float, Int),
            Opcode::Bitcast if place.name == "from_bits" => between(Int, Float),
            Opcode::Ldexp => {
                let result = self.fresh(Float);
                Signature { operands: smallvec![result, self.fresh(Int)], result }
            }
            Opcode::IsFpClass => {
                let operands = smallvec![self.fresh(Float), self.fresh(Fixed(32))];
                Signature { operands, result: self.boolean() }
            }
            Opcode::Select => {
                let result = self.fresh(Any);
                Signature { operands: smallvec![self.boolean(), result, result], result }
            }
            Opcode::Abs | Opcode::Ctlz | Opcode::Cttz => {
                let result = self.fresh(Int);
                Signature { operands: smallvec![result, self.boolean()], result }
            }
            Opcode::Powi => return unsupported(opcode, place),
            _ if opcode.is_cast() || !opcode.is_lane_wise() => return unsupported(opcode, place),
            _ => {
                let is_float = opcode.allowed_flags() == Flags::FAST;
                let domain = if is_float { Float } else { Int };
                let result = self.fresh(if opcode == Opcode::Freeze { Any } else { domain });
                Signature { operands: smallvec![result; opcode.arity().unwrap_or(0)], result }
            }
        })
    }

    /// Numbers the classes densely, and makes sure that a match tells the type of each.
    pub fn resolve(
        self,
        patterns: &mut [Pattern],
        exprs: &mut [Expr],
        offsets: &[usize],
    ) -> Checked<Vec<ClassInfo>> {
        let mut numbers: Vec<Option<Class>> = vec![None; self.parents.len()];
        let mut infos: Vec<ClassInfo> = Vec::new();
        let mut number = |class, witness| {
            let root = self.root(class);
            *numbers[root].get_or_insert_with(|| {
                infos.push(ClassInfo { domain: self.domains[root], witness });
                infos.len() - 1
            })
        };
        for (register, pattern) in patterns.iter_mut().enumerate() {
            pattern.class = number(pattern.class, Some(register));
        }
        for expr in exprs.iter_mut() {
            expr.class = number(expr.class, None);
            if let ExprKind::Width(class) = &mut expr.kind {
                *class = number(*class, None);
            }
        }
        // Equal addresses need not be the same pointer, so what is both compared and passed on
        // is an integer.
        let passed_on = &mut infos[patterns[0].class].domain;
        if *passed_on == Domain::Comparable {
            *passed_on = Domain::Int;
        }
        for (expr, &offset) in exprs.iter().zip(offsets).rev() {
            let info = &infos[expr.class];
            let is_open = info.witness.is_none() && !matches!(info.domain, Domain::Fixed(_));
            if is_open && (!expr.is_constant || info.domain == Domain::Float) {
                return Err(Diagnostic::error(offset, "the type of this cannot be told")
                    .with_note("write 'as x' after it to give it the type of x"));
            }
        }
        for info in infos.iter_mut().filter(|info| info.witness.is_none()) {
            if !matches!(info.domain, Domain::Fixed(_)) {
                info.domain = Domain::Fixed(COUNT_WIDTH);
            }
        }
        Ok(infos)
    }
}

fn unsupported<T>(opcode: Opcode, place: &Tree<'_>) -> Checked<T> {
    error(place, format!("'{}' cannot be used in a rule", opcode.name()))
}
