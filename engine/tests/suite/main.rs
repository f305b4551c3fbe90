//! The integration tests. They are one binary, which keeps builds short.

mod authoring;
mod collections;
mod command_line;
mod costs;
mod design;
mod edited_rules;
mod estimates;
mod explorer;
mod format_1;
mod fuzz;
mod graph;
mod input;
mod language;
mod letters;
mod library;
mod limits;
mod mistakes;
mod movement;
mod native;
mod nothing_lost;
mod reading;
mod recording;
mod shipped;
mod support;
mod symbolic;
mod tutorial;
