import { render } from "preact";
import "@extension/webview/styles/answer.css";
import "@extension/webview/styles/code.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/shell.css";
import "./styles/chat.css";
import "./styles/workflows.css";
import { App } from "./shell/App";
import { followLinks } from "./shell/router";
import { applyTheme } from "./shell/theme";
import { cancelDialogs } from "./ui/dialogs";

applyTheme();
followLinks();
addEventListener("popstate", cancelDialogs);
render(<App />, document.getElementById("portal") ?? document.body);
