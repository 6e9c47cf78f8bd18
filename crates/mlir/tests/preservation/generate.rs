//! Writes random functions. They reuse values and special constants often, so that folds apply.

use fastrand::Rng;

/// The widths of the parameters of `@main`; the last is an `index`.
pub const PARAMETER_WIDTHS: [u32; 5] = [8, 8, 1, 1, 64];

const DEEPEST: u32 = 3;
const CONSTANTS: [i64; 9] = [0, 0, 1, 1, -1, 2, 90, 127, -128];
const WRAPPING: [&str; 6] = ["addi", "addi", "subi", "subi", "muli", "shli"];
const FLAGS: [&str; 5] = ["", "", " overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"];
const PLAIN: [&str; 9] =
    ["andi", "ori", "xori", "shrui", "shrsi", "minsi", "maxsi", "minui", "maxui"];
const DIVISIONS: [&str; 7] =
    ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
const PREDICATES: [&str; 6] = ["eq", "ne", "slt", "sge", "ult", "ugt"];

/// A module whose `@main` reports values by calling `@observe`, and by returning them.
pub fn module(random: &mut Rng) -> String {
    let values = [("%a", "i8"), ("%b", "i8"), ("%p", "i1"), ("%q", "i1"), ("%n", "index")];
    let values = values.map(|(name, ty)| (name.to_owned(), ty)).into();
    let mut writer = Writer { random, text: String::new(), values, names: 0 };
    writer.statements(0, 12);
    let (returned, text) = (writer.list("i8", 2), writer.text);
    format!(
        "func.func private @observe(i8)
        func.func @main(%a: i8, %b: i8, %p: i1, %q: i1, %n: index) -> (i8, i8) {{
        {text} return {returned} : i8, i8 }}"
    )
}

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
    /// The names and types of the values in scope.
    values: Vec<(String, &'static str)>,
    names: u32,
}

impl Writer<'_> {
    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn define(&mut self, ty: &'static str, operation: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {operation}"));
        self.values.push((name.clone(), ty));
        name
    }

    fn constant(&mut self, ty: &'static str, number: i64) -> String {
        self.define(ty, &format!("arith.constant {number} : {ty}"))
    }

    /// A new constant, or a value in scope, which is likely to be a recent one.
    fn value(&mut self, ty: &'static str) -> String {
        if self.random.u8(..4) == 0 {
            let number = if ty == "i1" { self.random.i64(0..2) } else { self.choose(&CONSTANTS) };
            return self.constant(ty, number);
        }
        let fitting: Vec<_> = self.values.iter().rev().filter(|value| value.1 == ty).collect();
        let reach = if self.random.bool() { fitting.len().min(2) } else { fitting.len() };
        fitting[self.random.usize(..reach)].0.clone()
    }

    fn list(&mut self, ty: &'static str, count: usize) -> String {
        Vec::from_iter((0..count).map(|_| self.value(ty))).join(", ")
    }

    fn statements(&mut self, depth: u32, most: usize) {
        for _ in 0..self.random.usize(..=most) {
            match self.random.u8(..if depth < DEEPEST { 20 } else { 14 }) {
                0..12 => drop(self.arithmetic()),
                12..14 => {
                    let value = self.value("i8");
                    self.line(&format!("func.call @observe({value}) : (i8) -> ()"));
                }
                14..17 => self.conditional(depth + 1),
                17 => self.counted_loop(depth + 1),
                18 => self.while_loop(depth + 1),
                _ => self.other_region(depth + 1),
            }
        }
    }

    fn arithmetic(&mut self) -> String {
        let (pair, truth, byte) = (self.list("i8", 2), self.value("i1"), self.value("i8"));
        let (ty, operation) = match self.random.u8(..20) {
            0..6 => {
                ("i8", format!("{} {pair}{} : i8", self.choose(&WRAPPING), self.choose(&FLAGS)))
            }
            6..9 => ("i8", format!("{} {pair} : i8", self.choose(&PLAIN))),
            9 => ("i8", format!("{} {pair} : i8", self.choose(&DIVISIONS))),
            10..13 => ("i1", format!("cmpi {}, {pair} : i8", self.choose(&PREDICATES))),
            13 => ("i1", format!("{} {} : i1", self.choose(&PLAIN[..3]), self.list("i1", 2))),
            14 => ("index", format!("select {truth}, {} : index", self.list("index", 2))),
            15 => ("i8", format!("select {truth}, {pair} : i8")),
            16 => ("i8", format!("{} {truth} : i1 to i8", self.choose(&["extui", "extsi"]))),
            17 => ("index", format!("index_cast {byte} : i8 to index")),
            18 => ("i8", format!("index_cast {} : index to i8", self.value("index"))),
            _ => return self.affine_function(),
        };
        self.define(ty, &format!("arith.{operation}"))
    }

    fn affine_function(&mut self) -> String {
        let (operator, divisor) =
            (self.choose(&["mod", "floordiv", "ceildiv"]), self.random.u8(1..9));
        let (byte, map) =
            (self.value("i8"), format!("()[s] -> ((s * 3 - 5) {operator} {divisor})"));
        let symbol = self.define("index", &format!("arith.index_cast {byte} : i8 to index"));
        let applied = self.define("index", &format!("affine.apply affine_map<{map}>()[{symbol}]"));
        self.define("i8", &format!("arith.index_cast {applied} : index to i8"))
    }

    /// Writes `head {`, statements, a yield of `width` bytes, and `}`.
    fn region(
        &mut self,
        depth: u32,
        head: &str,
        arguments: &[(String, &'static str)],
        width: usize,
    ) {
        let outer = self.values.len();
        self.line(head);
        self.values.extend_from_slice(arguments);
        self.statements(depth, 3);
        let yielded = self.list("i8", width);
        let end = if width == 0 {
            String::new()
        } else {
            format!("scf.yield {yielded} : {}", bytes(width))
        };
        self.line(&format!("{end} }}"));
        self.values.truncate(outer);
    }

    /// The text that names `width` results, and those.
    fn results(&mut self, width: usize) -> (String, Vec<(String, &'static str)>) {
        let values: Vec<_> = (0..width).map(|_| (self.name(), "i8")).collect();
        let names = Vec::from_iter(values.iter().map(|value| value.0.as_str())).join(", ");
        (if width == 0 { names } else { format!("{names} =") }, values)
    }

    fn conditional(&mut self, depth: u32) {
        let (width, condition) = (self.random.usize(..3), self.value("i1"));
        let (names, results) = self.results(width);
        self.region(
            depth,
            &format!("{names} scf.if {condition} -> ({}) {{", bytes(width)),
            &[],
            width,
        );
        if width > 0 || self.random.bool() {
            self.region(depth, "else {", &[], width);
        }
        self.values.extend(results);
    }

    /// The text `%x = %initial, ...` for some carried values, and those.
    fn carried(&mut self, width: usize) -> (String, Vec<(String, &'static str)>) {
        let (_, arguments) = self.results(width);
        let pairs =
            arguments.iter().map(|argument| format!("{} = {}", argument.0, self.value("i8")));
        (Vec::from_iter(pairs).join(", "), arguments)
    }

    fn counted_loop(&mut self, depth: u32) {
        let bounds = [self.random.i64(-1..2), self.random.i64(0..4), self.random.i64(1..3)];
        let [lower, mut upper, step] = bounds.map(|bound| self.constant("index", bound));
        if self.random.bool() {
            upper = self.define("index", &format!("arith.minsi {upper}, %n : index"));
        }
        let (width, counter) = (self.random.usize(1..4), self.name());
        let ((names, results), (carried, mut arguments)) =
            (self.results(width), self.carried(width));
        let range = format!("{counter} = {lower} to {upper} step {step}");
        arguments.push((counter, "index"));
        let head = format!("{names} scf.for {range} iter_args({carried}) -> ({}) {{", bytes(width));
        self.region(depth, &head, &arguments, width);
        self.values.extend(results);
    }

    /// A loop whose first carried value is a counter that soon ends it.
    fn while_loop(&mut self, depth: u32) {
        let [zero, one, limit] = [0, 1, self.random.i64(0..3)].map(|it| self.constant("i8", it));
        let ((names, results), (carried, arguments)) = (self.results(3), self.carried(2));
        let (counter, types, outer) = (self.name(), bytes(3), self.values.len());
        self.line(&format!(
            "{names} scf.while ({counter} = {zero}, {carried}) : ({types}) -> ({types}) {{"
        ));
        self.values.extend(arguments);
        self.statements(depth, 2);
        let condition = self.define("i1", &format!("arith.cmpi ult, {counter}, {limit} : i8"));
        let mut forwarded = self.list("i8", 2);
        if self.random.bool() {
            let (names, guarded) = self.results(1);
            self.region(DEEPEST, &format!("{names} scf.if {condition} -> i8 {{"), &[], 1);
            self.line("else { scf.yield %a : i8 }");
            forwarded = format!("{0}, {0}", guarded[0].0);
        }
        self.line(&format!("scf.condition({condition}) {counter}, {forwarded} : {types} }} do {{"));
        self.values.truncate(outer);
        let (_, arguments) = self.results(3);
        let [count, first, second] = [0, 1, 2].map(|index| arguments[index].0.clone());
        self.line(&format!("^body({count}: i8, {first}: i8, {second}: i8):"));
        self.values.extend(arguments);
        self.statements(depth, 3);
        let (yielded, next) =
            (self.list("i8", 2), self.define("i8", &format!("arith.addi {count}, {one} : i8")));
        self.line(&format!("scf.yield {next}, {yielded} : {types} }}"));
        self.values.truncate(outer);
        self.values.extend(results);
    }

    fn other_region(&mut self, depth: u32) {
        let ((names, results), flag) = (self.results(1), self.value("index"));
        if self.random.bool() {
            self.region(depth, &format!("{names} scf.execute_region -> i8 {{"), &[], 1);
        } else {
            self.line(&format!("{names} scf.index_switch {flag} -> i8"));
            for head in ["case 0 {", "case 1 {", "default {"] {
                self.region(depth, head, &[], 1);
            }
        }
        self.values.extend(results);
    }
}

fn bytes(count: usize) -> String {
    vec!["i8"; count].join(", ")
}
