//! The explorer: a state graph as one HTML page.

use std::io::{self, Write};

use crate::graph::Graph;

pub(crate) fn write(_: &Graph, _: &mut dyn Write) -> io::Result<()> {
    Err(io::Error::other("this build has no HTML explorer"))
}
