//! What a value may be, and how two such claims join.

use foldwright_ir::{Body, Type, Value};
use foldwright_num::Range;
use foldwright_rewrite::Host;

use crate::Scope;

/// Wider integers are followed only as constants.
const WIDEST_RANGE: u32 = 1024;
/// A struct with more fields is followed only as a whole.
const MOST_FIELDS: usize = 32;

/// What a value may be besides poison.
#[derive(Clone, PartialEq, Default)]
pub(super) enum Extent {
    /// Nothing: it is poison, or has not been reached.
    #[default]
    Empty,
    Undef,
    Constant(Value),
    /// Each lane is in a range that has several members, but not all.
    Range(Range),
    NonNull,
    /// Each field of a struct. A field is never taken apart in its turn.
    Fields(Box<[State]>),
    Anything,
}

#[derive(Clone, PartialEq, Default)]
pub(super) struct State {
    pub extent: Extent,
    /// Whether the extent holds only if some `undef` is chosen to fit it. Such a value may be
    /// replaced by a constant, but it proves no flag.
    pub rests_on_undef: bool,
}

impl From<Extent> for State {
    fn from(extent: Extent) -> Self {
        Self { extent, rests_on_undef: false }
    }
}

impl State {
    /// Whether the running program may stray outside the extent. It cannot for a constant, which
    /// takes the value's place.
    pub fn is_tentative(&self) -> bool {
        match self.extent {
            Extent::Undef | Extent::Empty => true,
            Extent::Constant(_) | Extent::Anything => false,
            _ => self.rests_on_undef,
        }
    }
}

/// Makes and reads the states of one function's values.
#[derive(Clone, Copy)]
pub(super) struct Lattice<'a> {
    pub scope: Scope<'a>,
    pub body: &'a Body,
}

impl Lattice<'_> {
    pub fn of_constant(self, constant: Value) -> State {
        State::from(match self.scope.context {
            context if context.is_poison(constant) => Extent::Empty,
            context if context.is_undef(constant) => Extent::Undef,
            _ => Extent::Constant(constant),
        })
    }

    pub fn of_range(self, ty: Type, range: Range) -> State {
        let context = self.scope.context;
        State::from(match range.as_single() {
            Some(number) => Extent::Constant(context.splat(ty, context.int(number))),
            None if range.is_empty() => Extent::Empty,
            None if range.is_full() => Extent::Anything,
            None => Extent::Range(range),
        })
    }

    /// What attributes and metadata say of a value.
    pub fn declared(self, value: Value) -> State {
        let ty = self.body.ty(value);
        if self.scope.is_non_null(self.body, value) {
            return Extent::NonNull.into();
        }
        let range = self.width(ty).and_then(|_| self.scope.declared_range(self.body, value));
        range.map_or(Extent::Anything.into(), |range| self.of_range(ty, range))
    }

    /// The constant that may take the place of a value in this state.
    pub fn constant(self, state: &State, ty: Type) -> Option<Value> {
        let context = self.scope.context;
        match &state.extent {
            Extent::Empty => Some(context.poison(ty)),
            Extent::Undef => Some(context.undef(ty)),
            Extent::Constant(constant) => Some(*constant),
            Extent::Fields(fields) => {
                let typed = fields.iter().zip(context.struct_body(ty)?.fields);
                let fields: Option<Vec<Value>> =
                    typed.map(|(field, &ty)| self.constant(field, ty)).collect();
                Some(context.aggregate(ty, &fields?))
            }
            _ => None,
        }
    }

    /// The width of the lanes of a type whose values have ranges.
    pub fn width(self, ty: Type) -> Option<u32> {
        self.scope.context.lane_width(ty).filter(|&width| width <= WIDEST_RANGE)
    }

    /// The range of each lane, if values of the type have one.
    pub fn range(self, state: &State, ty: Type) -> Option<Range> {
        let width = self.width(ty)?;
        let known = match &state.extent {
            Extent::Range(range) => Some(range.clone()),
            &Extent::Constant(constant) => (self.scope.splat_int(constant).map(Range::single))
                .or_else(|| self.scope.declared_range(self.body, constant)),
            _ => None,
        };
        Some(known.unwrap_or_else(|| Range::full(width)))
    }

    pub fn is_non_null(self, state: &State) -> bool {
        match state.extent {
            Extent::Constant(constant) => self.scope.is_non_null(self.body, constant),
            _ => state.extent == Extent::NonNull,
        }
    }

    /// The state of each field, if `ty` is a small struct.
    pub fn fields(self, state: &State, ty: Type) -> Option<Box<[State]>> {
        let context = self.scope.context;
        let count = context.struct_body(ty)?.fields.len();
        let field = |index: usize| match &state.extent {
            Extent::Fields(fields) => Some(fields[index].clone()),
            &Extent::Constant(whole) => {
                Some(self.of_constant(context.element(whole, index as u64)?))
            }
            _ => Some(state.clone()),
        };
        (count <= MOST_FIELDS).then(|| (0..count).map(field).collect())?
    }

    /// The state of a struct whose fields are in these.
    pub fn of_fields(self, mut fields: Box<[State]>) -> State {
        for field in fields.iter_mut().filter(|it| matches!(it.extent, Extent::Fields(_))) {
            *field = Extent::Anything.into();
        }
        match fields.iter().all(|field| field.extent == Extent::Anything) {
            true => Extent::Anything.into(),
            false => Extent::Fields(fields).into(),
        }
    }

    /// The least state that allows all that either does.
    pub fn join(self, one: &State, other: &State, ty: Type) -> State {
        let is_whole = |state: &State| matches!(state.extent, Extent::Empty | Extent::Anything);
        if one != other
            && !is_whole(one)
            && !is_whole(other)
            && let Some((ones, others)) = self.fields(one, ty).zip(self.fields(other, ty))
            && let Some(layout) = self.scope.context.struct_body(ty)
        {
            let pairs = ones.iter().zip(&others).zip(layout.fields);
            return self.of_fields(
                pairs.map(|((one, other), &ty)| self.join_whole(one, other, ty)).collect(),
            );
        }
        self.join_whole(one, other, ty)
    }

    fn join_whole(self, one: &State, other: &State, ty: Type) -> State {
        let extent = match (&one.extent, &other.extent) {
            (one, other) if one == other => one.clone(),
            (Extent::Empty, extent) | (extent, Extent::Empty) => extent.clone(),
            (Extent::Undef, extent) | (extent, Extent::Undef) => extent.clone(),
            _ if self.is_non_null(one) && self.is_non_null(other) => Extent::NonNull,
            _ => match self.range(one, ty).zip(self.range(other, ty)) {
                Some((one, other)) => self.of_range(ty, one.union(&other)).extent,
                None => Extent::Anything,
            },
        };
        let has_undef = |state: &State| state.rests_on_undef || state.extent == Extent::Undef;
        let rests_on_undef = extent != Extent::Anything && (has_undef(one) || has_undef(other));
        State { extent, rests_on_undef }
    }
}
