//! The rewrite rule language of foldwright.
