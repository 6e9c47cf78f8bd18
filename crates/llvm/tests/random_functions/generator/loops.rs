//! Nests of loops that are tested at the top or the bottom, with `break` and `continue`.

use super::{PREDICATES, Writer};

/// The ways out of a loop and back to its header, as the entries of phis.
#[derive(Default)]
struct Ways {
    results: Vec<String>,
    counters: Vec<String>,
    carried: Vec<String>,
}

impl Writer {
    pub(super) fn loop_nest(&mut self, depth: u32) {
        let [header, exit, counter, carried, next] =
            ["loop", "exit", "%count", "%carried", "%next"].map(|stem| self.fresh(stem));
        let mut ways = Ways::default();
        let (start, first) = (self.operand(4), self.operand(8));
        self.enter(&mut ways, &start, &first);
        if self.random.u8(..4) == 0 {
            self.leave_if(&mut ways, &exit, Some(&header));
        } else {
            self.line(&format!("br label %{header}"));
        }
        let is_guarded = !ways.results.is_empty();
        let outside = self.values.len();
        self.start(&header);
        let phis_at = self.text.len();
        self.values.extend([(carried.clone(), 8), (counter.clone(), 4)]);
        let most = self.random.usize(..3);
        self.instructions(most);
        let visible = if is_guarded { outside } else { self.values.len() };

        let is_top_tested = self.random.u8(..3) > 0;
        if is_top_tested {
            self.test_counter(&counter);
            self.leave_if(&mut ways, &exit, None);
        }
        for _ in 0..self.random.usize(..3) {
            match self.random.u8(..8) {
                0..3 if depth > 0 => self.loop_nest(depth - 1),
                3 => self.branch(),
                4 => self.leave_if(&mut ways, &exit, None),
                5 => self.continue_if(&mut ways, &header, [&counter, &carried]),
                _ => self.instructions(3),
            }
        }
        let (flags, step) = (self.flags(&["nuw", "nsw"]), self.pick(&[1, 1, 1, -1, 2, 3]));
        self.line(&format!("{next} = add{flags} i4 {counter}, {step}"));
        let last = self.value(8);
        self.enter(&mut ways, &next, &last);
        if !is_top_tested || self.random.u8(..4) == 0 {
            self.test_counter(&next);
            self.leave_if(&mut ways, &exit, Some(&header));
        } else {
            self.line(&format!("br label %{header}"));
        }

        let [counters, values] = [ways.counters, ways.carried].map(|it| it.join(", "));
        let phis = format!("{counter} = phi i4 {counters}\n{carried} = phi i8 {values}\n");
        self.text.insert_str(phis_at, &phis);
        self.values.truncate(if self.random.bool() { visible } else { outside });
        self.start(&exit);
        if self.random.bool() {
            self.define(8, &format!("phi i8 {}", ways.results.join(", ")));
        }
    }

    /// Notes an edge from this block to the header.
    fn enter(&self, ways: &mut Ways, counter: &str, carried: &str) {
        ways.counters.push(format!("[{counter}, %{}]", self.block));
        ways.carried.push(format!("[{carried}, %{}]", self.block));
    }

    fn test_counter(&mut self, counter: &str) {
        let (predicate, bound) = (self.pick(&PREDICATES), self.operand(4));
        self.define(1, &format!("icmp {predicate} i4 {counter}, {bound}"));
    }

    /// Branches on the latest condition to `one` or to `other`, or else to a new block.
    fn fork(&mut self, one: &str, other: Option<&str>) {
        let condition = match self.values.last() {
            Some((latest, 1)) => latest.clone(),
            _ => self.condition(),
        };
        let onward = other.map_or_else(|| self.fresh("on"), str::to_owned);
        let [if_true, if_false] = if self.random.bool() { [one, &onward] } else { [&onward, one] };
        self.line(&format!("br i1 {condition}, label %{if_true}, label %{if_false}"));
        if other.is_none() {
            self.start(&onward);
        }
    }

    fn leave_if(&mut self, ways: &mut Ways, exit: &str, other: Option<&str>) {
        ways.results.push(format!("[{}, %{}]", self.operand(8), self.block));
        self.fork(exit, other);
    }

    /// A back edge along which the carried value may stay as it is.
    fn continue_if(&mut self, ways: &mut Ways, header: &str, [counter, carried]: [&str; 2]) {
        let stepped = self.define(4, &format!("add i4 {counter}, 1"));
        let value = if self.random.bool() { carried.to_owned() } else { self.value(8) };
        self.enter(ways, &stepped, &value);
        self.fork(header, None);
    }
}
