import * as vscode from "vscode";
import type { Candidate, ServerStatus } from "../../../protocol.generated";
import { revealed } from "../../../revealed";
import type { Block } from "../../../pageMessages";
import type { Engine } from "../../engine";
import { confirm } from "../../notices";
import type { Act, Section } from "../section";

const WAIT_SECONDS = 8;

export const mcp: Section = async function* ({ engine }) {
  const trusted = vscode.workspace.isTrusted;
  const { servers } = await engine.call("mcp/check", { wait: WAIT_SECONDS, trusted });
  yield {
    type: "row",
    label: "Tools, resources and prompts from other programs",
    detail: "Servers run outside the sandbox, with your rights. Each tool asks before it is used.",
    buttons: [
      { label: "Add Server", act: () => add(engine) },
      { label: "Check Again", act: () => undefined },
    ],
  };
  yield { type: "heading", text: "Your servers" };
  if (!servers.length) yield { type: "text", text: "None yet." };
  for (const server of servers) yield serverRow(engine, server);
  const { candidates, problems } = await engine.call("mcp/imports", {});
  if (candidates.length || problems.length)
    yield { type: "heading", text: "Found in other programs' files" };
  for (const candidate of candidates)
    yield {
      type: "row",
      label: candidate.name,
      detail: revealed(`${candidate.source}\n${candidate.runs}`),
      buttons: [{ label: "Import", act: () => importServer(engine, candidate) }],
    };
  if (problems.length) yield { type: "list", items: problems.map(revealed) };
};

function serverRow(engine: Engine, server: ServerStatus): Block<Act> {
  const { name, state, summary, runs, enabled } = server;
  const buttons: { label: string; act: Act }[] = [];
  if (server.can_sign_in && state === "needs sign-in")
    buttons.push({ label: "Sign In", act: () => signIn(engine, name) });
  if (server.is_signed_in)
    buttons.push({ label: "Sign Out", act: () => said(engine.call("mcp/logout", { name })) });
  if (server.secrets.length)
    buttons.push({ label: "Set Secrets", act: () => setSecrets(engine, server) });
  buttons.push(
    {
      label: enabled ? "Switch Off" : "Switch On",
      act: () => said(engine.call("mcp/switch", { name, enabled: !enabled })),
    },
    { label: "Remove", act: () => remove(engine, name) },
  );
  const lines = [`${state}: ${summary}`, runs, ...server.left_out];
  return { type: "row", label: revealed(name), detail: revealed(lines.join("\n")), buttons };
}

async function add(engine: Engine) {
  const line = await ask("The server's command or address", "uvx mcp-server-time, or https://…");
  const name = line && (await ask("A name for the server"));
  return name ? said(engine.call("mcp/add", { name, line })) : undefined;
}

async function importServer(engine: Engine, candidate: Candidate) {
  const scope = candidate.from_repository ? "this workspace" : "every workspace";
  const detail = revealed([candidate.runs, ...candidate.notes].join("\n"));
  if (!(await confirm(`Let ${candidate.name} run in ${scope}?`, detail, "Import")))
    return undefined;
  const values: Record<string, string> = {};
  for (const input of candidate.inputs) {
    const value = await ask(input.description, input.default ?? "", input.is_secret);
    if (value === undefined) return undefined;
    values[input.id] = value;
  }
  return said(engine.call("mcp/import", { id: candidate.id, values }));
}

async function setSecrets(engine: Engine, { name, secrets }: ServerStatus) {
  const values: Record<string, string> = {};
  for (const secret of secrets) {
    const value = await ask(`${secret} for ${name}`, "Empty keeps it as it is", true);
    if (value === undefined) return undefined;
    if (value) values[secret] = value;
  }
  return (await said(engine.call("mcp/secrets", { name, values }))) || undefined;
}

async function signIn(engine: Engine, name: string) {
  const { url, listener } = await engine.call("mcp/login", { name });
  await vscode.env.asExternalUri(vscode.Uri.parse(listener)); // forwards a remote side's port
  if (!(await vscode.env.openExternal(vscode.Uri.parse(url)))) return undefined;
  await engine.call("mcp/await_login", { name });
  return `Signed in to ${name}.`;
}

async function remove(engine: Engine, name: string) {
  const detail = "Its secrets, its sign-in and the rules that allow its tools go with it.";
  if (!(await confirm(`Remove ${revealed(name)}?`, detail, "Remove"))) return undefined;
  return said(engine.call("mcp/remove", { name }));
}

/** Secrets are typed into VS Code's own input, and never pass through a webview. */
function ask(title: string, placeHolder = "", password = false) {
  return vscode.window.showInputBox({ title, placeHolder, password, ignoreFocusOut: true });
}

async function said(saved: Promise<{ text: string }>): Promise<string> {
  return (await saved).text;
}
