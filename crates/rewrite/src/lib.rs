//! The evaluator, value facts and rewrite driver of foldwright.
