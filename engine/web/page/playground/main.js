// The playground. Each part listens to the work for itself.

// First, so that the engine is unpacked while the editors are made.
import "../engine.js";
import { followDaylight } from "../daylight.js";
import { byId } from "../dom.js";
import "./answer.js";
import "./audit.js";
import "./draw.js";
import "./files.js";
import "./generate.js";
import "./graph.js";
import { resume } from "./library.js";
import { followLink } from "./link.js";
import "./reader.js";
import "./strip.js";
import "./test.js";

followDaylight(byId("daylight"));
followLink().then((isOpened) => isOpened || resume());
