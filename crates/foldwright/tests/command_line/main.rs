//! What the commands do with flags, files and pipes.

#![cfg(unix)]

mod check;
mod opt;
mod prove;
mod sandbox;
mod simplify;
mod stored;
mod user_rules;
