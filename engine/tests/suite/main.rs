//! The integration tests. They are one binary, which keeps builds short.

mod support;
