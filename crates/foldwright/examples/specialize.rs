//! Fixes a parameter of an MLIR function, folds what follows from that, and makes LLVM IR of it.
//!
//!     cargo run --example specialize

use foldwright::{Error, Module, Options};

const KERNEL: &str = "
func.func @scale(%x: i32, %factor: i32) -> i32 {
  %square = arith.muli %factor, %factor : i32
  %result = arith.muli %x, %square : i32
  return %result : i32
}";

fn main() -> Result<(), Error> {
    let (mut module, options) = (Module::read(KERNEL)?, Options::default());
    let mut function = module.function("scale")?;
    let (first, factor) = (function.operations()[0], function.arguments()[1]);
    let four = function.integer(first, factor, 4)?;
    function.replace(factor, four)?;

    module.simplify(&options)?;
    module.lower(&options)?;
    let mut translated = module.translate(Some("x86_64-unknown-linux-gnu"))?;
    translated.simplify(&options)?;
    print!("{}", translated.to_text()?);
    Ok(())
}
