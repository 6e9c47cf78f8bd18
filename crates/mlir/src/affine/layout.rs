//! What a map means as the layout of a memref.

use super::{AffineMap, AffineTable, BinaryOp, ExprKind, MapData, Variable};

impl AffineTable {
    /// Whether the results are the dimensions, each once, and there is no symbol.
    pub fn is_permutation(&self, map: AffineMap) -> bool {
        let MapData { dims, symbols, results } = self.map_data(map);
        let mut is_seen = vec![false; results.len()];
        let is_new_dim = |&result| match self.as_variable(result) {
            Some(Variable::Dim(dim)) => !std::mem::replace(&mut is_seen[dim as usize], true),
            _ => false,
        };
        *symbols == 0 && results.len() == *dims as usize && results.iter().all(is_new_dim)
    }

    /// The stride of each dimension and the offset, if the map's one result is a weighted sum of
    /// dimensions. A stride or offset that depends on a symbol is `None`.
    pub fn strides_and_offset(&self, map: AffineMap) -> Option<(Vec<Option<i64>>, Option<i64>)> {
        let map = self.map_data(map);
        let [result] = *map.results else { return None };
        let mut offset = self.constant(0);
        let mut strides = vec![offset; map.dims as usize];
        let mut pending = vec![(self.simplify(result), self.constant(1))];
        while let Some((expr, factor)) = pending.pop() {
            match self.kind(expr) {
                ExprKind::Variable(Variable::Dim(dim)) => {
                    strides[dim as usize] = self.add(strides[dim as usize], factor);
                }
                ExprKind::Variable(Variable::Symbol(_)) | ExprKind::Constant(_) => {
                    offset = self.add(offset, self.multiply(expr, factor));
                }
                ExprKind::Binary(BinaryOp::Add, left, right) => {
                    pending.extend([(right, factor), (left, factor)]);
                }
                ExprKind::Binary(BinaryOp::Mul, left, right) if self.is_symbolic(right) => {
                    pending.push((left, self.multiply(factor, right)));
                }
                ExprKind::Binary(..) => return None,
            }
        }
        let number = |expr| self.as_constant(self.simplify(expr));
        Some((strides.into_iter().map(number).collect(), number(offset)))
    }
}
