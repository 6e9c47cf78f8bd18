//! The ways in which the run of the target can fail to refine that of the source.

use foldwright_ir::Type;

use super::calls::Call;
use super::encoding::{Lanes, merge};
use super::memory::Moment;
use super::objects::Storage;
use super::pointer::{Byte, Pointer, same_object};
use super::run::{Ending, Exit, Run};
use super::undef::Role;
use crate::semantics::Lane;
use crate::smt::Term;

/// What the source and the target have in one place.
pub(super) struct Pair<'t> {
    pub ty: Type,
    pub lanes: [Lane<'t>; 2],
}

pub(super) struct Failure<'t> {
    pub when: Term<'t>,
    pub what: String,
    pub pairs: Vec<Pair<'t>>,
    /// Whether the pair is the byte at the probe.
    pub is_in_memory: bool,
}

pub(super) struct Comparison<'w, 't, 'm> {
    pub source: Run<'w, 't, 'm>,
    pub target: Run<'w, 't, 'm>,
    pub failures: Vec<Failure<'t>>,
    doubts: Vec<(Term<'t>, String)>,
    axioms: Term<'t>,
}

/// Whether `new` may stand in for `old`. Where null is no object's address, a pointer with no
/// provenance may gain one.
pub(super) fn refines<'t>(
    old: Lane<'t>,
    new: Lane<'t>,
    ty: Type,
    may_gain_provenance: bool,
) -> Term<'t> {
    if !ty.is_pointer() {
        return old.is_refined_by(new);
    }
    let [one, other] = [old, new].map(|it| Pointer::of(it.bits));
    let gains = one.object.terms().truth(may_gain_provenance) & one.object.is_zero();
    let is_same =
        one.address.equals(other.address) & (gains | same_object(one.object, other.object));
    old.poison | !new.poison & is_same
}

impl<'w, 't, 'm> Comparison<'w, 't, 'm> {
    pub fn new(source: Run<'w, 't, 'm>, target: Run<'w, 't, 'm>) -> Self {
        let axioms = source.terms.truth(true);
        let mut this = Self { source, target, failures: Vec::new(), doubts: Vec::new(), axioms };
        this.compare_calls();
        this.fail(
            this.target.undefined,
            "the target has undefined behaviour, and the source has none",
        );
        this.compare_exits();
        let is_mispaired = this.source.is_mispaired_with(&this.target);
        let what = "a change in the shape of an object that escapes".into();
        this.source.gaps.extend((!is_mispaired.is_false()).then_some((is_mispaired, what)));
        this.separate_objects();
        this.axioms &= this.source.axioms & this.target.axioms;
        this
    }

    /// Each thing that keeps a failure from being a counterexample.
    pub fn caveats(&self) -> impl Iterator<Item = (Term<'t>, String)> {
        let runs = [&self.source, &self.target];
        let gaps = runs.into_iter().flat_map(|run| &run.gaps);
        let doubts = self.doubts.iter().chain(runs.into_iter().flat_map(|run| &run.doubts));
        (gaps.map(|(when, what)| (*when, format!("{what} is not modelled"))))
            .chain(doubts.map(|(when, what)| (*when, format!("a difference rests on {what}"))))
    }

    pub fn doubts(&self) -> Term<'t> {
        self.source.terms.any(self.caveats().map(|it| it.0))
    }

    /// When the source is defined, and the target is not known to refine it.
    pub fn fails(&self) -> Term<'t> {
        let gaps = self.source.gaps.iter().chain(&self.target.gaps).map(|it| it.0);
        let any = self.source.terms.any(self.failures.iter().map(|it| it.when).chain(gaps));
        self.axioms & !self.source.undefined & any
    }

    fn fail(&mut self, when: Term<'t>, what: impl Into<String>) {
        if !when.is_false() {
            self.failures.push(Failure {
                when,
                what: what.into(),
                pairs: Vec::new(),
                is_in_memory: false,
            });
        }
    }

    fn doubt(&mut self, when: Term<'t>, what: &str) {
        if !when.is_false() {
            self.doubts.push((when, what.into()));
        }
    }

    fn separate_objects(&mut self) {
        if !(self.source.objects.are_addresses_seen || self.target.objects.are_addresses_seen) {
            return;
        }
        let measured = [&self.target, &self.source].map(|run| run.objects.measured.clone());
        match self.source.separation(&measured[0]).zip(self.target.separation(&measured[1])) {
            Some((one, other)) => self.axioms &= one & other,
            None => self.doubt(self.source.terms.truth(true), "the addresses of many objects"),
        }
    }

    /// Compares two values where `happens`, and gives when they differ.
    fn compare_values(
        &mut self,
        happens: Term<'t>,
        values: [Lanes<'t>; 2],
        types: &[Type],
        what: &str,
    ) -> Term<'t> {
        let terms = self.source.terms;
        let may_gain = !self.source.world.is_null_valid;
        let mut samples = vec![(values, what.to_owned())];
        // A value that the source has settled on must not become one that differs at each use.
        if self.source.has_settled_choices() {
            let [old, new] = &samples[0].0;
            let again =
                [self.source.sample(old, Role::Rival), self.target.sample(new, Role::Rival)];
            if again[1] != *new {
                samples.push((
                    again,
                    format!("{what} is undef in the target, and at a second use it"),
                ));
            }
        }
        let mut differs = terms.truth(false);
        for (earlier_uses, ([old, new], what)) in samples.into_iter().enumerate() {
            let lanes = old.into_iter().zip(new).zip(types);
            let pairs: Vec<_> =
                lanes.map(|((old, new), &ty)| Pair { ty, lanes: [old, new] }).collect();
            let mut when = terms.truth(false);
            for &Pair { ty, lanes: [old, new] } in &pairs {
                let fails = happens & !refines(old, new, ty, may_gain);
                if ty.is_pointer() {
                    self.doubt_provenance(
                        fails & !new.poison,
                        [old, new].map(|it| Pointer::of(it.bits)),
                    );
                }
                when |= fails;
            }
            if earlier_uses > 0 && self.target.undefs.has_open_choices {
                self.doubt(when & !differs, "whether a float operation chooses anew at each use");
            }
            differs |= when;
            self.failures.push(Failure {
                when,
                what: format!("{what} differs"),
                pairs,
                is_in_memory: false,
            });
        }
        differs
    }

    fn doubt_provenance(&mut self, fails: Term<'t>, [old, new]: [Pointer<'t>; 2]) {
        let moved = fails & !same_object(old.object, new.object);
        self.doubt(moved & old.is_local(), "which local objects correspond");
        let is_loose = old.is_wild() | new.is_wild() | old.object.is_zero() | new.object.is_zero();
        self.doubt(
            moved & is_loose & old.address.equals(new.address),
            "the provenance of an integer",
        );
    }

    /// Compares the bytes at the probe where `happens`, and gives when they differ.
    fn compare_bytes(&mut self, happens: Term<'t>, bytes: [Byte<'t>; 2], what: &str) -> Term<'t> {
        let probe = self.source.world.probe;
        let happens = happens & self.source.is_within(probe, self.source.world.size(1));
        let [old, new] = bytes.map(|it| Pointer::with_provenance(it.provenance, it.data));
        let lanes = bytes.map(|it| vec![Lane { bits: it.data, poison: it.poison }]);
        let first = self.failures.len();
        let differs = self.compare_values(happens, lanes, &[Type::I8], what);
        self.failures[first..].iter_mut().for_each(|it| it.is_in_memory = true);
        // Bytes that were read at another type than they were written at keep no sure provenance.
        let minds = !bytes[0].poison & !self.source.has_punned;
        let moves = happens & minds & !same_object(old.object, new.object);
        self.fail(moves, format!("{what} holds a pointer into another object"));
        self.doubt_provenance(moves, [old, new]);
        differs | moves
    }

    fn compare_memory(&mut self, happens: Term<'t>, moments: [Moment; 2], what: &str) -> Term<'t> {
        if happens.is_false() {
            return happens;
        }
        let probe = self.source.world.probe;
        let bytes = [self.source.byte(moments[0], probe), self.target.byte(moments[1], probe)];
        self.compare_bytes(happens, bytes, what)
    }

    fn compare_calls(&mut self) {
        let (terms, olds) = (self.source.terms, self.source.calls.clone());
        for new in self.target.calls.clone() {
            let name = new.name.as_ref().map_or("a pointer".into(), |it| format!("@{it}"));
            let mut is_matched = terms.truth(new.is_speculatable);
            for old in olds.iter().filter(|old| old.is_event() == new.is_event()) {
                if self.source.check_size().is_err() {
                    self.source.gaps.push((terms.truth(true), "a function of this size".into()));
                    return;
                }
                if new.is_event() {
                    let happens = old.when & new.when & old.epoch.equals(new.epoch);
                    let differs = self.compare_events(happens, old, &new, &name);
                    let is_odd = |it: &Call<'t>| it.is_familiar || !it.is_unrestricted();
                    let is_unsure =
                        is_odd(old) || is_odd(&new) || old.name.is_some() != new.name.is_some();
                    self.doubt(differs & terms.truth(is_unsure), "what a callee can tell apart");
                } else {
                    let answers = old.answers(&new) & !is_matched;
                    let is_read = old.read.holds(self.source.world.probe.object);
                    let differs = self.compare_memory(
                        new.when & answers & is_read,
                        [old.moment, new.moment],
                        &format!("what {name} reads"),
                    );
                    self.doubt(differs, "what a callee can tell apart");
                    is_matched |= answers;
                }
            }
            if !new.is_event() {
                self.fail(
                    new.when & !is_matched,
                    format!("only the target makes this call of {name}"),
                );
                let is_similar = terms.any(olds.iter().map(|old| old.has_callee_of(&new)));
                self.doubt(new.when & !is_matched & is_similar, "what a callee can tell apart");
            }
        }
    }

    fn compare_events(
        &mut self,
        happens: Term<'t>,
        old: &Call<'t>,
        new: &Call<'t>,
        name: &str,
    ) -> Term<'t> {
        let terms = self.source.terms;
        let is_other = happens & !old.has_callee_of(new);
        self.fail(is_other, format!("the target calls {name} where the source makes another call"));
        let happens = happens & old.has_callee_of(new);
        if happens.is_false() {
            return is_other;
        }
        let overpromises = happens & terms.truth(!old.promises_all_of(new));
        self.fail(overpromises, format!("the target promises more of its call of {name}"));
        self.doubt(
            happens & terms.truth(!new.promises_all_of(old)),
            "a promise that a call has lost",
        );
        let arguments = [old.arguments.clone(), new.arguments.clone()];
        let differs = self.compare_values(
            happens,
            arguments,
            &old.types,
            &format!("what is passed to {name}"),
        );
        let is_read = old.read.holds(self.source.world.probe.object);
        let misleads = self.compare_memory(
            happens & is_read,
            [old.moment, new.moment],
            &format!("the memory that {name} sees"),
        );
        is_other | overpromises | differs | misleads
    }

    fn compare_exits(&mut self) {
        let (terms, world) = (self.source.terms, self.source.world);
        let ends = |run: &Run<'_, 't, '_>, ending| {
            terms.any(run.exits.iter().filter(|it| it.ending == ending).map(|it| it.when))
        };
        let [returns, unwinds, halts] = [Ending::Returns, Ending::Unwinds, Ending::Halts]
            .map(|it| [ends(&self.source, it), ends(&self.target, it)]);
        let epochs = [&self.source, &self.target].map(|run| {
            run.exits.iter().fold(run.epoch, |other, exit| exit.when.choose(exit.epoch, other))
        });
        let both_end = terms.all([0, 1].map(|side| returns[side] | unwinds[side] | halts[side]));
        let skips = both_end & epochs[0].differs(epochs[1]);
        self.fail(skips, "the target makes more or fewer calls than the source");
        let calls = self.source.calls.iter().chain(&self.target.calls);
        let may_be_idle =
            calls.filter(|it| it.is_event() && !it.is_unrestricted()).map(|it| it.when);
        self.doubt(skips & terms.any(may_be_idle), "what a callee can tell apart");
        for (ending, text) in
            [(returns, "returns"), (unwinds, "unwinds"), (halts, "never comes back")]
        {
            self.fail(
                both_end & ending[0] & !ending[1],
                format!("the source {text}, and the target does otherwise"),
            );
        }
        self.doubt(unwinds[0] | unwinds[1], "an exception");
        let is_query = |it: &&Call<'t>| !it.is_event();
        let queries = self.source.calls.iter().filter(is_query).map(|it| it.when);
        self.doubt(terms.any(queries) & halts[0], "a call without effects that does not return");
        let values = [&self.source, &self.target].map(|run| {
            let exits = run.exits.iter().filter(|it| it.ending == Ending::Returns);
            merge(exits.map(|Exit { when, value, .. }| (*when, value.clone())).collect())
        });
        if let [Some(old), Some(new)] = values {
            self.compare_values(returns[0] & returns[1], [old, new], &world.result, "the result");
        }
        let leave = returns[0] & returns[1] | unwinds[0] & unwinds[1];
        let Some((old, new)) = self.source.last_byte().zip(self.target.last_byte()) else { return };
        let object = world.probe.object;
        let is_kept = self.source.objects.locals.iter().filter(|it| it.storage == Storage::Heap);
        let is_kept =
            terms.any(is_kept.map(|it| {
                same_object(it.object, object) & (it.is_given | it.is_exposed | it.is_held)
            }));
        let is_seen = leave & self.source.is_alive(object) & (!world.probe.is_local() | is_kept);
        let differs = self.compare_bytes(is_seen, [old, new], "the memory at the end");
        let is_freed = is_seen & returns[0] & !self.target.is_alive(object);
        self.fail(is_freed, "the target frees an object that the source keeps");
        self.doubt((differs | is_freed) & world.probe.is_local(), "which local objects correspond");
    }
}

impl<'t> Run<'_, 't, '_> {
    /// The byte at the probe when the function returns or unwinds.
    fn last_byte(&mut self) -> Option<Byte<'t>> {
        let exits = self.exits.iter().filter(|it| it.ending != Ending::Halts);
        let exits: Vec<_> = exits.map(|it| (it.when, it.moment)).collect();
        let bytes =
            exits.into_iter().map(|(when, moment)| (when, self.byte(moment, self.world.probe)));
        bytes.reduce(|other, (when, byte)| (when, byte.or_else(when, other.1))).map(|it| it.1)
    }

    fn has_settled_choices(&self) -> bool {
        let is_open = |variable| {
            self.undefs.variables.get(variable).is_some_and(|it| it.role != Role::Settled)
        };
        self.machine.choices.iter().any(|it| !is_open(&it.variable))
    }
}
