// The manual, which the page carries with it.

import { button, byId, refill } from "../dom.js";
import { pages } from "./data.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("reader"));

/** @param {string} address A page's file name, and perhaps `#` and a heading. */
function show(address) {
  const [file, heading] = address.split("#");
  const page = pages.find((it) => it.file === file);
  if (page) {
    // The build made it from the project's own docs.
    byId("page").innerHTML = page.html;
    const tab = (/** @type {typeof page} */ it) =>
      button(it.title, () => show(it.file), { ariaCurrent: `${it === page}` });
    refill(byId("pages"), pages.map(tab));
    byId("page").scrollTop = 0;
  }
  if (!dialog.open) dialog.showModal();
  if (heading) byId("page").querySelector(`[data-heading="${heading}"]`)?.scrollIntoView();
}

byId("tutorial").onclick = () => show("tutorial.md");
byId("manual").onclick = () => show("language.md");
byId("page").onclick = (event) => {
  const address =
    event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!address) return;
  event.preventDefault();
  show(address);
};
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
