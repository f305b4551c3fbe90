//! Graphs and games in the formats of other programs. No game logic lives here.

pub(crate) mod explorer;
mod export;
pub(crate) mod glyphs;
mod raster;
#[cfg(feature = "recording")]
pub(crate) mod recording;
mod report;
mod scene;

use std::io::{self, Write};

use crate::solving::graph::Graph;

/// What [`Graph::export`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// The explorer: one page that needs nothing else.
    Html,
    /// For Graphviz.
    Dot,
    /// For Gephi and networkx.
    Graphml,
    /// Node-link JSON, for networkx and D3.
    Json,
}

impl Graph {
    /// Writes the graph in many small pieces, so `out` is best buffered. Needs the `views` feature.
    ///
    /// ```
    /// use gridwright::{GraphFormat, Options, Rules};
    ///
    /// let graph = Rules::shipped("lights-out")?.board("1")?.graph(&Options::new())?;
    /// let mut dot = Vec::new();
    /// graph.export(GraphFormat::Dot, &mut dot)?;
    /// assert!(String::from_utf8(dot)?.contains("0 -> 1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export(&self, format: GraphFormat, mut out: impl Write) -> io::Result<()> {
        match format {
            GraphFormat::Html => explorer::write(self, &mut out),
            GraphFormat::Dot => export::dot::write(self, &mut out),
            GraphFormat::Graphml => export::graphml::write(self, &mut out),
            GraphFormat::Json => export::node_link::write(self, &mut out),
        }
    }

    /// The board's title, or else the game's name.
    fn title(&self) -> &str {
        self.board.title().unwrap_or(&self.board.game().name)
    }
}
