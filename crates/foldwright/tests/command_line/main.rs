//! What the commands do with flags, files and pipes.

#![cfg(unix)]

mod opt;
mod prove;
mod sandbox;
mod stored;
mod user_rules;
