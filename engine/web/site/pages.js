// The pages of the manual that the playground carries, as HTML.

import { Marked } from "marked";

/** @typedef {{file: string, title: string, html: string}} Page */

const TITLES = {
  "tutorial.md": "Tutorial",
  "language.md": "Rules",
  "boards.md": "Boards",
  "placement.md": "Placement",
  "chance.md": "Chance",
  "design.md": "Design",
  "playground.md": "This page",
};

/** A link to anything else is only its text, as the page asks nothing of the network. */
const markdown = new Marked({
  renderer: {
    image: () => "",
    link({ href, tokens }) {
      const [text, [file]] = [this.parser.parseInline(tokens), href.split("#")];
      return file === "" || file in TITLES ? `<a href="${href}">${text}</a>` : text;
    },
    heading({ depth, text, tokens }) {
      const name = text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-");
      return `<h${depth} data-heading="${name}">${this.parser.parseInline(tokens)}</h${depth}>`;
    },
  },
});

/**
 * @param {(file: string) => string} read Gives the text of a file in docs.
 * @returns {Page[]}
 */
export function readPages(read) {
  return Object.entries(TITLES).map(([file, title]) => {
    return { file, title, html: markdown.parse(read(file), { async: false }) };
  });
}
