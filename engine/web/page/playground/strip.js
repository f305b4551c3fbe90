// The row of levels.

import { thumbnail } from "../board.js";
import { byId, make, plural } from "../dom.js";
import { Engine, unlessStopped } from "../engine.js";
import { isSameSubject } from "../requests.js";
import { followArrows } from "./tabs.js";
import { work } from "./work.js";
/** @import { Subject } from "../requests.js" */

const strip = byId("strip");
const toggle = byId("fixtures");
const engine = new Engine();
/** @type {Map<Element, Subject | null>} The tiles that are in view, and what each shows. */
const inView = new Map();
const observer = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (!isIntersecting) inView.delete(target);
      else if (!inView.has(target)) inView.set(target, null);
    }
    sketch();
  },
  { root: strip },
);

/** Draws the tiles in view that are out of date, one at a time, as their level may be slow to read. */
async function sketch() {
  for (const [tile, shown] of inView) {
    const level = work.levels[[...strip.children].indexOf(tile)]?.level;
    const subject = work.good && level ? { rules: work.good.text, level } : null;
    if (engine.pending || !subject || isSameSubject(subject, shown)) continue;
    inView.set(tile, subject);
    const drawn = await engine.ask("sketch", { subject }).catch(unlessStopped(() => {}));
    tile.firstElementChild?.replaceChildren(drawn ? thumbnail(drawn.picture, 64, 44) : "?");
    tile.classList.toggle("invalid", !drawn?.isValid);
    return sketch();
  }
}

/** @param {number} index */
function addTile(index) {
  const onclick = (/** @type {MouseEvent} */ { detail: clicks }) => {
    work.select(index);
    // After a click, the arrows are for the board.
    if (clicks) tile.blur();
  };
  const tile = make("button", { role: "option", onclick }, make("span"), make("span"));
  strip.append(tile);
  observer.observe(tile);
}

/** @param {number} count */
function keepTiles(count) {
  for (const tile of [...strip.children].slice(count)) {
    observer.unobserve(tile);
    inView.delete(tile);
    tile.remove();
  }
  for (let index = strip.children.length; index < count; index++) addTile(index);
}

work.on("game", () => {
  engine.stop();
  keepTiles(0);
});
work.on("checked", () => {
  keepTiles(work.levels.length);
  strip.querySelectorAll("button").forEach((tile, index) => {
    const [name, isOn] = [
      `${index + 1} ${work.levels[index].name ?? ""}`.trim(),
      index === work.index,
    ];
    if (isOn && tile.ariaSelected !== "true")
      tile.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (tile.title !== name) tile.title = tile.children[1].textContent = name;
    Object.assign(tile, { ariaSelected: `${isOn}`, tabIndex: isOn ? 0 : -1 });
    tile.dataset.number = `${index + 1}`;
  });
  showFixtures();
  sketch();
});

function showFixtures() {
  const count = work.levels.filter((level) => level.isFixture).length;
  [toggle.hidden, toggle.textContent] = [count === 0, plural(count, "fixture")];
  strip.querySelectorAll("button").forEach((tile, index) => {
    const isAskedFor = toggle.ariaPressed === "true" || index === work.index;
    tile.hidden = Boolean(work.levels[index].isFixture) && !isAskedFor;
  });
}

toggle.onclick = () => {
  toggle.ariaPressed = `${toggle.ariaPressed !== "true"}`;
  showFixtures();
};
followArrows(strip);
