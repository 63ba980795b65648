import * as vscode from "vscode";
import { isWorkflow } from "../../modelIds";
import type { Named, Selection } from "../../protocol.generated";
import { withoutIcons } from "../notices";
import { describe, ProblemError } from "../problem";
import type { Services } from "../settingsPage/section";

const SELECTED = "selected";

export async function selectOrganization({ engine }: Services): Promise<string | undefined> {
  const { user, selection, problem } = await engine.call("account/read", {});
  if (!user?.organizations.length)
    throw new ProblemError(problem ?? "You are not signed in. Run Handrail: Sign In.");
  const items = user.organizations.map(({ id, name, role }) => ({
    id,
    label: withoutIcons(name),
    description: id === selection.organization?.id ? `${role}, ${SELECTED}` : role,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Organization for this folder",
    ignoreFocusOut: true,
  });
  if (!picked) return undefined;
  await engine.call("account/select_organization", { organization: picked.id });
  return `This folder uses ${picked.label}.`;
}

export function agentInWords({ agent }: Selection): string {
  if (!agent) return "The local agent";
  return `${agent.name}, ${isWorkflow(agent.id) ? "a workflow" : "on the team server"}`;
}

/** The local agent is always on offer, also while the server cannot be reached. */
export async function selectAgent({ engine }: Services): Promise<string | undefined> {
  const { selection } = await engine.call("account/standing", {});
  const [hosted, { workflows, problem }] = await Promise.all([
    engine.call("account/agents", {}).catch((error: unknown) => describe(error).text),
    engine.call("workflow/list", {}),
  ]);
  // Whoever has only a workflow server has no need to sign in.
  const isExpected = !selection.organization && workflows.length > 0;
  const placeHolder =
    typeof hosted !== "string"
      ? (problem ??
        "Only agents with Editor access are listed. An admin turns it on in the portal.")
      : isExpected
        ? "Who answers new chats"
        : hosted;
  const rows = (offered: Named[], detail: string) =>
    offered.map(({ id, name }) => ({ id, label: withoutIcons(name), detail }));
  const items = [
    { id: null, label: "Local agent", detail: "Runs on this machine, with the model you choose" },
    ...rows(
      typeof hosted === "string" ? [] : hosted.agents,
      "Runs on the team server, and works in this folder under your rules",
    ),
    ...rows(workflows, "A workflow: it proposes patches and commands, and you approve each"),
  ].map((item) => ({
    ...item,
    description: item.id === (selection.agent?.id ?? null) ? SELECTED : "",
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Agent for this folder",
    placeHolder,
    ignoreFocusOut: true, // a webview may take the focus back just after it opens
  });
  if (!picked) return undefined;
  const { agent } = await engine.call("account/select_agent", { agent: picked.id });
  return `${agent?.name ?? "The local agent"} answers new chats in this folder.`;
}
