import * as vscode from "vscode";
import { registerAccountCommands } from "./account/commands";
import { registerBridge } from "./bridge/switch";
import { registerConnector } from "./connector/commands";
import { createEditing } from "./editor";
import { Engine } from "./engine";
import { InspectorsPage } from "./inspectors/page";
import { registerModelProvider } from "./lm/provider";
import { registerChatCommands } from "./native/chatCommands";
import { registerCodeCommands } from "./native/codeCommands";
import { registerCommands } from "./native/commands";
import { warnOfContainer } from "./native/container";
import { registerMoves } from "./native/moves";
import { registerParticipant } from "./native/participant";
import { registerQuickFix } from "./native/quickFix";
import { registerSetupGuide } from "./native/setupGuide";
import { showStatus } from "./native/statusBar";
import { createPanel } from "./panel";
import type { Editing, Panel } from "./parts";
import { SettingsPage } from "./settingsPage/page";
import { registerTrees } from "./trees";

/** Only registers things. The engine starts when the user first needs it. */
export function activate(context: vscode.ExtensionContext): void {
  const { window, workspace } = vscode;
  const log = window.createOutputChannel("Handrail", { log: true });
  const engine = new Engine(context, log);
  const editing: Editing = createEditing(engine, log, () => panel.chat);
  const panel: Panel = createPanel(context, engine, log, editing);
  const settings = new SettingsPage({ context, engine }, () => panel.refresh());
  const inspectors = new InspectorsPage(context, engine, () => panel.refresh());

  function onSettings(change: vscode.ConfigurationChangeEvent): void {
    const affects = (name: string) => change.affectsConfiguration(name);
    if (affects("handrail.enginePath") || affects("handrail.dataFolder")) engine.dispose();
    if (affects("handrail")) refresh();
  }

  function refresh(): void {
    panel.refresh();
    settings.refresh();
  }

  context.subscriptions.push(
    engine,
    editing,
    log,
    workspace.onDidChangeConfiguration(onSettings),
    workspace.onDidGrantWorkspaceTrust(refresh),
    workspace.onDidChangeWorkspaceFolders(refresh), // a remote workspace's folders arrive late
    context.secrets.onDidChange(() => engine.renewKeys()),
    settings,
    inspectors,
    registerCommands({
      showLog: () => log.show(),
      openSettings: (section?: unknown) => settings.open(section),
      openInspectors: (name?: unknown) => inspectors.open(name),
    }),
    registerParticipant(context.extensionUri, engine, editing),
    registerModelProvider(engine, context.workspaceState, log),
    warnOfContainer(engine, context.globalState),
    registerMoves(engine, context.workspaceState),
    registerChatCommands(engine, panel, editing),
    registerAccountCommands({ context, engine }, refresh),
    registerConnector({ context, engine }, log, refresh),
    registerCodeCommands(panel),
    registerQuickFix(panel),
    registerBridge(context, log),
    registerSetupGuide(context, engine, log, refresh),
    registerTrees(engine, panel, editing),
    showStatus(engine, panel),
  );
}
