//! Folding an operation before it is lowered, whichever dialect it belongs to.

use foldwright_ir::{Op, Value};
use smallvec::SmallVec;

use super::{Lowered, Lowering, Values};
use crate::fold::{Folded, Folder, Known, constant_draft};
use crate::model::Draft;

/// How often one operation is folded in place before it is lowered as it then is.
const UPDATE_LIMIT: usize = 8;

/// What stands for one result of a folded operation.
enum StandIn {
    Existing(Value),
    Constant(Box<Draft>),
}

impl Lowering<'_> {
    /// Replaces `op` by what it folds to. Declines if it does not fold, if it folds to itself, or
    /// if it folds to a constant that this conversion would not lower.
    pub(super) fn fold(&mut self, folder: &Folder<'_>, op: Op) -> Lowered {
        let mut answers = (0..UPDATE_LIMIT).map_while(|_| folder.fold(self.body, op));
        let Folded::Results(results) = answers.find(|answer| *answer != Folded::Updated)? else {
            return None;
        };
        let stand_ins: SmallVec<[StandIn; 2]> = self
            .body
            .results(op)
            .zip(results)
            .map(|(old, known)| self.stand_in(op, old, known))
            .collect::<Option<_>>()?;
        let build = |stand_in| match stand_in {
            StandIn::Existing(value) => value,
            StandIn::Constant(draft) => self.value(*draft),
        };
        let values: Values = stand_ins.into_iter().map(build).collect();
        self.replace(op, &values)
    }

    fn stand_in(&mut self, op: Op, old: Value, known: Known) -> Option<StandIn> {
        match known {
            Known::Value(new) => (!self.leads_back(old, new)).then_some(StandIn::Existing(new)),
            Known::Constant(constant) => {
                self.converted_type(old)?;
                let draft =
                    constant_draft(self.context, self.op(op).kind(), constant, self.ty(old))?;
                self.target
                    .settings
                    .dialects
                    .covers(draft.kind)
                    .then(|| StandIn::Constant(Box::new(draft)))
            }
        }
    }
}
