//! Shows one operation on a line, for a person to read.

use foldwright_ir::Value;
use foldwright_rewrite::Numbers;

use crate::model::OpRef;

impl OpRef<'_> {
    /// The operation without its regions. A constant operand is shown as its value.
    pub fn spelled(self, numbers: &Numbers) -> String {
        let (context, body) = (self.context, self.body);
        let named = |value: Value| format!("%{}", numbers.value(body, value));
        let operand = |&value: &Value| match context.constant_of(body, value) {
            Some(constant) => format!("({})", context.attr_text(constant)),
            None => named(value),
        };
        let list = |before: &str, items: Vec<String>, after: &str| match items.is_empty() {
            true => String::new(),
            false => format!("{before}{}{after}", items.join(", ")),
        };
        let (shown, unpacked) = (self.properties(), self.unpacked_properties());
        let properties = unpacked.iter().chain(shown.iter().filter(|it| !unpacked.contains(it)));
        let properties = properties.map(|it| {
            format!("{} = {}", context.text(it.name).escape_ascii(), context.attr_text(it.value))
        });
        let successors =
            self.successors().iter().map(|&it| format!("^bb{}", numbers.block(body, it)));
        [
            list("", body.results(self.op).map(named).collect(), " = "),
            self.name().escape_ascii().to_string(),
            list(" ", self.operands().iter().map(operand).collect(), ""),
            list(" [", successors.collect(), "]"),
            list(" {", properties.filter(|it| !it.ends_with("<none>")).collect(), "}"),
            list(" : ", self.result_types().map(|it| context.type_text(it)).collect(), ""),
        ]
        .concat()
    }
}
