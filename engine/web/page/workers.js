// Workers that run the page's `worker.js`.

/** @type {string | undefined} */
let script;

export function startWorker() {
  const source = document.getElementById("worker")?.textContent ?? "";
  script ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return new Worker(script);
}
