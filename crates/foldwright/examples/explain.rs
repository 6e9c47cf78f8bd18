//! Simplifies a file, and says which rules did it and how often each loop runs.
//!
//!     cargo run --example explain -- examples/clamp.ll

use foldwright::{Error, Module, Options};

fn main() -> Result<(), Error> {
    let mut module = match std::env::args_os().nth(1) {
        Some(path) => Module::read_file(path)?,
        None => Module::read("define i32 @f(i32 %x) { %y = mul i32 %x, 8  ret i32 %y }")?,
    };
    let report = module.simplify(&Options::default().explain())?;
    report.rewrites.iter().for_each(|rewrite| print!("{rewrite}"));
    for count in module.trip_counts()? {
        println!("@{}: {} runs at most {:?} times", count.function, count.name, count.at_most);
    }
    print!("{}", module.to_text()?);
    Ok(())
}
