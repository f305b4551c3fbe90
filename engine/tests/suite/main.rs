//! The integration tests. They are one binary, which keeps builds short.

mod command_line;
mod edited_rules;
mod native;
mod shipped;
mod support;
