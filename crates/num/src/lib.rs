//! Fixed-width integers, floats, known bits and ranges for foldwright.
