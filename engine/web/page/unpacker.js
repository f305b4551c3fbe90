// Starts the worker that unpacks the engine. A worker cannot start while a script runs, so this
// comes well before the page's own, and the two then work side by side.

import { startWorker } from "./workers.js";

Object.assign(window, { unpacker: startWorker() });
