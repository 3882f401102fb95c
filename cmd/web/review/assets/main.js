// The review page starts here.

import { enter } from "./api.js";
import { applyTheme } from "./bar.js";
import { followMouse } from "./cursor.js";
import { relayout } from "./diff.js";
import { press } from "./keys.js";
import { stay, watch } from "./news.js";
import { followAddress, show } from "./route.js";
import { narrow, state } from "./state.js";

applyTheme();
followMouse();
addEventListener("keydown", press);
addEventListener("popstate", () => enter().then(followAddress));
narrow.addEventListener("change", () => state.view && relayout());

await enter();
if (await show()) void stay();
setTimeout(watch, 1000);
