//! A switch as a list of cases that can be changed at will and then written back.

use foldwright_ir::{Block, Body, NewOp, Op, Opcode, Value};

use super::CfgEditor;
use crate::Scope;
use crate::module::AttachmentKind;

/// One case of a [`Switch`].
#[derive(Clone, Copy)]
pub struct Case {
    pub constant: Value,
    pub target: Block,
    pub weight: u64,
}

/// A choice of successor by the value of an integer.
#[derive(Clone)]
pub struct Switch {
    pub tested: Value,
    pub default: Block,
    pub default_weight: u64,
    pub cases: Vec<Case>,
    /// Whether the weights come from a profile. If not, each starts as one.
    pub is_weighted: bool,
}

impl Switch {
    /// The cases of a `switch` instruction.
    pub fn read(scope: Scope<'_>, body: &Body, switch: Op) -> Self {
        let weights = scope.branch_weights(body, switch);
        let weight = |index: usize| weights.as_ref().map_or(1, |weights| weights[index]);
        let case = |(index, (constant, target))| Case { constant, target, weight: weight(index) };
        Self {
            tested: body.operand(switch, 0),
            default: body.op_blocks(switch)[0],
            default_weight: weight(0),
            cases: body.pairs(switch).enumerate().skip(1).map(case).collect(),
            is_weighted: weights.is_some(),
        }
    }

    /// Where the switch goes on `constant`, and the weight of that edge.
    pub fn outcome(&self, constant: Value) -> (Block, u64) {
        let case = self.cases.iter().find(|case| case.constant == constant);
        case.map_or((self.default, self.default_weight), |case| (case.target, case.weight))
    }

    /// Lets the default take the cases that go where it does.
    pub fn drop_default_cases(&mut self) {
        for case in self.cases.extract_if(.., |case| case.target == self.default) {
            self.default_weight = self.default_weight.saturating_add(case.weight);
        }
    }
}

impl CfgEditor<'_> {
    /// Ends `block` in `switch`; see [`Self::set_terminator`].
    pub fn set_switch(&mut self, block: Block, switch: &Switch, via: Option<Block>) {
        let default =
            Case { constant: switch.tested, target: switch.default, weight: switch.default_weight };
        let all = || [&default].into_iter().chain(&switch.cases);
        let (operands, targets): (Vec<_>, Vec<_>) =
            all().map(|it| (it.constant, it.target)).unzip();
        let old = self.body.terminator(block);
        let op =
            self.set_terminator(block, NewOp::new(Opcode::Switch, &operands).blocks(&targets), via);
        self.scope.copy_attachments(self.body, op, old, &[AttachmentKind::Unpredictable]);
        if switch.is_weighted {
            self.scope.set_branch_weights(
                self.body,
                op,
                &Vec::from_iter(all().map(|it| it.weight)),
            );
        }
    }
}
