// Who is signed in, and what to do when the server doubts it.

import { api, apiOnce, credentials, Refusal } from "../api/client";
import type { Me, OrganizationView, ServerFacts } from "../api/generated";
import { reauthenticate } from "../entrance/reauthenticate";
import { Cell } from "../ui/cell";
import { cancelDialogs } from "../ui/dialogs";
import { mayDropUnsaved, showUnsavedOf, unsaved } from "../workflows/unsaved";
import { navigate } from "./router";

export const signedIn = new Cell<Me | null>(null);

export interface Org extends OrganizationView {
  isAdmin: boolean;
  /** Of its pages. */
  path: string;
}

export function asOrg(view: OrganizationView): Org {
  return { ...view, isAdmin: view.role !== "member", path: `/orgs/${view.id}` };
}

export async function refreshMe(): Promise<void> {
  const me = await apiOnce("GET /api/me").catch((error: unknown) => {
    if (error instanceof Refusal && error.status === 401) return null;
    throw error;
  });
  if (signedIn.value && signedIn.value.id !== me?.id) cancelDialogs();
  credentials.csrfToken = me?.csrf_token ?? "";
  if (me) showUnsavedOf(me.id);
  signedIn.set(me);
}

/** After anything that signs in, or changes which organizations there are. */
export async function enter(path = "/"): Promise<void> {
  await refreshMe();
  navigate(path, { replace: true });
}

export async function signOut(then = "/sign-in"): Promise<void> {
  if (!(await mayDropUnsaved())) return;
  await api("DELETE /api/session");
  unsaved.set({});
  sessionStorage.clear(); // drafts
  await enter(then);
}

export async function startSession(): Promise<ServerFacts> {
  credentials.remedy = async ({ status, code }) => {
    const me = signedIn.value;
    if (code === "reauthenticate" && me) return (await reauthenticate(me)) !== null;
    if (status === 401 || code === "csrf") await refreshMe();
    // Another tab has signed in anew. If as somebody else, this request is not theirs.
    return code === "csrf" && me?.id === signedIn.value?.id;
  };
  const [server] = await Promise.all([api("GET /api/server"), refreshMe()]);
  return server;
}
