//! MLIR's text: reading it and printing it. Nothing here recurses on the input's depth.

mod item;
mod print;
mod read;
mod spelling;

pub use print::{
    Print, PrintFn, PrintOptions, Printer, RegionStyle, ResultNames, print_function, print_module,
};
pub use read::{
    Argument, Operand, Operands, Parse, ParseFn, Parsed, Parser, ReadOptions, read_module,
};
