//! The integration tests. They are one binary, which keeps builds short.

mod authoring;
mod command_line;
mod edited_rules;
mod explorer;
mod format_1;
mod fuzz;
mod graph;
mod language;
mod library;
mod limits;
mod mistakes;
mod movement;
mod native;
mod reading;
mod recording;
mod shipped;
mod support;
mod tutorial;
