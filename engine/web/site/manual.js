// The editor's help, taken from the manual so that it is written once.

/**
 * @typedef {object} Entry
 * @property {string} word
 * @property {string} scope "formula", "file", or the step that it is an argument of.
 * @property {string} usage
 * @property {string} meaning
 */

/** @param {string} markdown */
function plain(markdown) {
  return markdown
    .replace(/\[([^\]]+)\]\([^)]+\)/g, "$1")
    .replaceAll("\\|", "|")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * An entry for each name in the first cell of a table's row.
 * @param {string} section
 * @param {string} scope
 * @param {string[]} steps These have entries of their own, so a row that mentions one is not about it.
 * @returns {Entry[]}
 */
function fromTables(section, scope, steps) {
  const rows = section.split("\n").filter((line) => line.startsWith("| `"));
  return rows.flatMap((row) => {
    const [first, ...rest] = row
      .slice(1, -1)
      .split(/(?<!\\)\|/)
      .map(plain);
    const meaning = rest.find((cell) => !/^`[^`]*`$/.test(cell)) ?? rest[0];
    const names = [...first.matchAll(/`(([A-Za-z_]+)(?:\([^`]*\))?)`/g)];
    const mentions = [...meaning.matchAll(/`([A-Z][a-z]+)`/g)].map(([, word]) => ["", word, word]);
    const values = mentions.filter(([, word]) => !steps.includes(word));
    return [...names, ...values].map(([, usage, word]) => ({ word, scope, usage, meaning }));
  });
}

/** @param {string} section */
function sentencesOf(section) {
  const prose = section.replace(/^```[^]*?^```|^[|#].*/gm, "").replace(/^- /gm, "");
  return plain(prose).split(/(?<=[.:])\s+(?=[A-Z]|`)(?<!: )/);
}

/**
 * An entry for a step, and one for each argument: the first sentence that tells of it.
 * @param {string} section
 * @param {string} general What holds for all steps.
 * @returns {Entry[]}
 */
function fromStep(section, general) {
  const [, step] = section.match(/^### (\w+)/) ?? [];
  const sentences = sentencesOf(section);
  const [lead, usage = step, inside = ""] = sentences[0].match(/^`(\w+\(([^`]*)\))`/) ?? [""];
  const meaning = sentences[0].slice(lead.length).trim();
  const names = inside.startsWith('"') ? [] : (inside.match(/\w+/g) ?? []);
  const entries = names.map((word) => {
    const tells = (/** @type {string} */ text) => new RegExp(`\`${word}[\`:]`).test(text);
    return {
      word,
      scope: step,
      usage: word,
      meaning: [...sentences, ...sentencesOf(general)].find(tells) ?? sentences[0],
    };
  });
  return [{ word: step, scope: "file", usage, meaning }, ...entries];
}

/**
 * Functions that are told of in prose, each by the sentence, or its part after a `;`, that starts with a call.
 * @param {string} chapter
 * @returns {Entry[]}
 */
function fromProse(chapter) {
  const clauses = sentencesOf(chapter).flatMap((sentence) =>
    sentence.split(/; (?:in it, )?(?=`\w+\()/),
  );
  return clauses.flatMap((meaning) => {
    const [, usage, word] = meaning.match(/^`(([a-z_]+)\([^`]*\))`/) ?? [];
    return word ? [{ word, scope: "formula", usage, meaning }] : [];
  });
}

/**
 * @param {string} language The text of language.md.
 * @param {string} boards The text of boards.md.
 */
export function readManual(language, boards) {
  const names = [...language.matchAll(/^### (\w+)$/gm)].map(([, step]) => step);
  const entries = language.split(/^(?=## )/m).flatMap((chapter) => {
    if (chapter.startsWith("## Formulas"))
      return [...fromTables(chapter, "formula", names), ...fromProse(chapter)];
    if (!chapter.startsWith("## Steps")) return fromTables(chapter, "file", names);
    const [general, ...steps] = chapter.split(/^(?=### )/m);
    return steps.flatMap((section) => fromStep(section, general));
  });
  const slide = entries.filter(({ scope, word }) => scope === "Move" && word !== "must");
  // The manual's table of names has these as examples.
  const isExample = (/** @type {Entry} */ it) =>
    it.scope === "formula" && ["box", "total"].includes(it.usage);
  const [reading, scenarios] = boards.split("## Scenarios");
  const rules = [
    ...entries,
    ...slide.map((it) => ({ ...it, scope: "Slide" })),
    ...fromTables(reading, "file", names),
  ];
  return {
    rules: rules.filter((entry) => !isExample(entry)),
    levels: fromTables(scenarios, "file", []),
  };
}
