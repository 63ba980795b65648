// What the pages take from the canvas's own script.

export { Editor } from "./Editor";
export { PastRun, PastVersion } from "./past";
