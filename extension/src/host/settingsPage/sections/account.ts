import * as vscode from "vscode";
import { agentInWords, selectAgent, selectOrganization } from "../../account/selecting";
import { signIn, signOut } from "../../account/signIn";
import type { Section } from "../section";

export const account: Section = async function* (services) {
  const { address, has_key, user, selection, plan, problem } = await services.engine.call(
    "account/read",
    {},
  );
  const { organization, agent } = selection;
  const button = (label: string, act: typeof signIn) => ({ label, act: () => act(services) });
  if (problem) yield { type: "warning", text: problem };
  yield {
    type: "row",
    label: user?.name ?? (has_key ? "Account" : "Not signed in"),
    detail: has_key
      ? user?.email
      : "Handrail needs no account. Sign in to use your team server's models and agents.",
    buttons: [
      ...(user ? [] : [button("Sign In", signIn)]),
      ...(has_key ? [button("Sign Out", signOut)] : []),
    ],
  };
  if (!address) return;
  const portal = vscode.Uri.parse(address, true).with({
    path: organization ? `/orgs/${organization.id}` : "/",
  });
  yield {
    type: "row",
    label: "Team server",
    detail: address,
    buttons: [{ label: "Open Portal", act: () => vscode.env.openExternal(portal) }],
  };
  if (plan) yield { type: "row", label: "Plan", detail: plan };
  if (!user && !agent) return;
  yield { type: "heading", text: "This folder" };
  const role = user?.organizations.find(({ id }) => id === organization?.id)?.role;
  yield {
    type: "row",
    label: "Organization",
    detail: organization ? organization.name + (role ? ` (${role})` : "") : "None is selected.",
    buttons: user ? [button("Select Organization", selectOrganization)] : [],
  };
  yield {
    type: "row",
    label: "Agent",
    detail: agentInWords(selection),
    buttons: [button("Select Agent", selectAgent)],
  };
};
