//! Rules and boards: how they are read, built by a program, and written again.

pub(crate) mod board;
mod board_file;
pub(crate) mod draft;
pub(crate) mod entity;
mod guard;
pub(crate) mod packing;
pub(crate) mod rules;
pub(crate) mod shipped;
