//! The integration tests. They are one binary, which keeps builds short.

mod command_line;
mod edited_rules;
mod language;
mod movement;
mod native;
mod shipped;
mod support;
