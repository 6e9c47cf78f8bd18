//! The left side of a rule as terms, with all that the matcher may have seen left open.
//!
//! Recursion follows the pattern, whose size the rule checker bounds.

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{FloatKind, FloatPredicate, IntPredicate};
use foldwright_rewrite::eval::LaneType;
use foldwright_rewrite::literal_lane;
use foldwright_rules::{ExprKind, Literal, PatternKind, Query, Register, Rule};

use super::answers;
use crate::semantics::{Lane, Machine, Operation};
use crate::smt::{Sort, Term, Terms};

pub(super) struct Left<'t, 'r> {
    pub terms: &'t Terms,
    pub rule: &'r Rule,
    /// By class.
    pub types: &'r [LaneType],
    /// By register.
    pub lanes: Vec<Lane<'t>>,
    /// By register, for those that hold an operation.
    pub operations: Vec<Option<Operation<'t>>>,
    pub answers: Vec<(Query, [Register; 2], Term<'t>)>,
    /// Runs the operations that only the root sees. The rule may pick among their choices.
    pub source: Machine<'t>,
    /// Runs those that the right side or an analysis sees too, whose choices it must live with.
    pub shared: Machine<'t>,
    /// That the literals fit their types, and that the answers are sound.
    pub assumed: Term<'t>,
    /// Whether an input is poison, or an operation is by something that the rule does not mention.
    pub has_outside_poison: Term<'t>,
    /// Whether subnormal operands are taken for zero: those of `float`, then those of other types.
    flushes: [Term<'t>; 2],
    is_shared: Vec<bool>,
}

/// The registers whose values are seen apart from the root, and those that they are made of.
fn shared_registers(rule: &Rule) -> Vec<bool> {
    // The other users of a `freeze` see what it chose.
    let mut is_shared: Vec<bool> = (rule.patterns.iter().enumerate())
        .map(|(register, pattern)| {
            register > 0
                && !pattern.once
                && matches!(pattern.kind, PatternKind::Operation { opcode: Opcode::Freeze, .. })
        })
        .collect();
    for expr in &rule.exprs {
        match expr.kind {
            ExprKind::Matched(register) => is_shared[register] = true,
            ExprKind::Ask(query, registers) if answers::is_about_values(query) => {
                registers.into_iter().for_each(|register| is_shared[register] = true);
            }
            _ => {}
        }
    }
    // A repeated name refers backwards, so each round settles one more level of those.
    for _ in 0..rule.patterns.len() {
        for (register, pattern) in rule.patterns.iter().enumerate() {
            is_shared[register] |= is_shared[pattern.parent];
            if let PatternKind::Same(first) = pattern.kind {
                is_shared[first] |= is_shared[register];
            }
        }
    }
    is_shared
}

impl<'t, 'r> Left<'t, 'r> {
    pub fn new(terms: &'t Terms, rule: &'r Rule, types: &'r [LaneType]) -> Option<Self> {
        let count = rule.patterns.len();
        let mut left = Self {
            terms,
            rule,
            types,
            lanes: vec![Lane::defined(terms.number(1, 0)); count],
            operations: vec![None; count],
            answers: Vec::new(),
            source: Machine::new(terms),
            shared: Machine::new(terms),
            assumed: terms.truth(true),
            has_outside_poison: terms.truth(false),
            flushes: [(); 2].map(|()| terms.variable(Sort::Bool)),
            is_shared: shared_registers(rule),
        };
        left.encode(0)?;
        Some(left)
    }

    pub fn type_of(&self, register: Register) -> LaneType {
        self.types[self.rule.patterns[register].class]
    }

    pub fn is_undefined(&self) -> Term<'t> {
        self.source.undefined | self.shared.undefined
    }

    /// Whether subnormal operands of this type are taken for zero.
    pub fn flushes(&self, ty: LaneType) -> Term<'t> {
        self.flushes[usize::from(ty != LaneType::Float(FloatKind::Single))]
    }

    /// The bits of a literal, and whether its type holds it.
    pub fn literal(&self, literal: Literal, ty: LaneType) -> (Term<'t>, Term<'t>) {
        let bits = literal_lane(literal, ty).and_then(|lane| lane.bits());
        let fits = self.terms.truth(bits.is_some());
        (bits.map_or(self.terms.number(ty.bits(), 0), |bits| self.terms.constant(bits)), fits)
    }

    /// Any sound answer of an analysis, and the same one each time that it is asked.
    pub fn ask(&mut self, query: Query, about: [Register; 2], width: u32) -> Term<'t> {
        if let Some(&(.., answer)) = self.answers.iter().find(|it| (it.0, it.1) == (query, about)) {
            return answer;
        }
        let answer = self.terms.variable(Sort::Bits(width));
        self.assumed &= answers::is_sound(self, query, about, answer);
        self.answers.push((query, about, answer));
        answer
    }

    fn encode(&mut self, register: Register) -> Option<Lane<'t>> {
        let (terms, ty) = (self.terms, self.type_of(register));
        self.lanes[register] = match self.rule.patterns[register].kind {
            PatternKind::Any => {
                self.perhaps_poison(Lane::defined(terms.variable(Sort::Bits(ty.bits()))))
            }
            PatternKind::Same(first) => self.lanes[first],
            PatternKind::Constant { literal: None, .. } => {
                Lane::defined(terms.variable(Sort::Bits(ty.bits())))
            }
            PatternKind::Constant { literal: Some(literal), .. } => {
                let (bits, fits) = self.literal(literal, ty);
                self.assumed &= fits;
                Lane::defined(bits)
            }
            PatternKind::Operation { opcode, flags, predicate, .. } => {
                let operation = Operation {
                    opcode,
                    flags: self.open_flags(register, opcode, flags),
                    predicates: self.open_predicates(opcode, predicate),
                    operand: self.type_of(register + 1),
                    result: ty,
                };
                self.run(register, operation)?
            }
        };
        Some(self.lanes[register])
    }

    fn run(&mut self, register: Register, operation: Operation<'t>) -> Option<Lane<'t>> {
        let rule = self.rule;
        let operands: Vec<_> =
            rule.operands_of(register).map(|it| self.encode(it)).collect::<Option<_>>()?;
        let (flushes, is_shared) = (self.flushes(operation.operand), self.is_shared[register]);
        let machine = if is_shared { &mut self.shared } else { &mut self.source };
        machine.flushes_subnormals = flushes;
        let lane = machine.apply(&operation, &operands)?;
        // Elsewhere more poison only gives the rule more room.
        let may_have_more = is_shared && operation.opcode != Opcode::Freeze;
        self.operations[register] = Some(operation);
        Some(if may_have_more { self.perhaps_poison(lane) } else { lane })
    }

    fn perhaps_poison(&mut self, lane: Lane<'t>) -> Lane<'t> {
        let is_poison = self.terms.variable(Sort::Bool);
        self.has_outside_poison |= is_poison;
        lane.poisoned_if(is_poison)
    }

    /// The required flags, and a variable for each that the rule asks about or could be hurt by.
    fn open_flags(
        &self,
        register: Register,
        opcode: Opcode,
        required: Flags,
    ) -> Vec<(Flags, Term<'t>)> {
        let asked = self.rule.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::HasFlags(at, flags) if at == register => Some(flags),
            _ => None,
        });
        let unseen = self.is_shared[register].then_some(Flags::NSZ & opcode.allowed_flags());
        let open = asked.chain(unseen).collect::<Flags>() - required;
        let variables = open.iter().map(|flag| (flag, self.terms.variable(Sort::Bool)));
        variables.chain([(required, self.terms.truth(true))]).collect()
    }

    fn open_predicates(
        &mut self,
        opcode: Opcode,
        required: Option<Predicate>,
    ) -> Vec<(Predicate, Term<'t>)> {
        let all = match (required, opcode) {
            (Some(predicate), _) => return vec![(predicate, self.terms.truth(true))],
            (_, Opcode::ICmp) => IntPredicate::ALL.map(Predicate::Int).to_vec(),
            (_, Opcode::FCmp) => FloatPredicate::ALL.map(Predicate::Float).to_vec(),
            _ => return Vec::new(),
        };
        let which = self.terms.variable(Sort::Bits(4));
        self.assumed &= which.ule(which.like(all.len() as i64 - 1));
        all.into_iter()
            .zip(0..)
            .map(|(it, number)| (it, which.equals(which.like(number))))
            .collect()
    }
}
