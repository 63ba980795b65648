import { api, Refusal } from "../api/client";
import { navigate } from "../shell/router";
import { ask } from "../ui/dialogs";
import { announce } from "../ui/notices";
import { keep } from "../workflows/unsaved";
import type { WorkflowPlace } from "../workflows/WorkflowPage";

export async function save(place: WorkflowPlace): Promise<void> {
  const { base, isChanged } = place.draft.state.value;
  if (!isChanged) announce("There is nothing to save.");
  else await (base ? update(place) : create(place));
}

async function update({ at, draft }: WorkflowPlace): Promise<void> {
  async function saveAfter(base_version: number) {
    const { step } = draft;
    const body = { ...step.document, base_version };
    const { version } = await api("PUT /api/orgs/{org}/workflows/{workflow}", { ...at, body });
    draft.wasSaved(step, version);
    announce(`Saved as version ${version}.`);
  }

  try {
    await saveAfter(draft.state.value.base);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "stale")) throw error;
    const [latest] = (await api("GET /api/orgs/{org}/workflows/{workflow}/versions", at)).items;
    if (!latest) throw error;
    await ask(
      "There is a newer version",
      { verb: "Save mine over it", danger: true, does: () => saveAfter(latest.version) },
      `${latest.author} saved version ${latest.version} after you began. Yours would lack those ` +
        "changes, which stay under Versions. To begin again from theirs, cancel and discard yours.",
    );
  }
}

async function create({ org, draft }: WorkflowPlace): Promise<void> {
  const { document } = draft;
  const { id, version } = await api("POST /api/orgs/{org}/workflows", {
    org: org.id,
    body: document,
  });
  keep(draft.id, null);
  if (draft.document !== document)
    keep(id, { org: org.id, base: version, document: draft.document });
  navigate(`${org.path}/workflows/${id}`, { replace: true });
  announce(`Saved as version ${version}.`);
}

export async function discard({ at, draft }: WorkflowPlace): Promise<void> {
  draft.revertTo(await api("GET /api/orgs/{org}/workflows/{workflow}", at));
  announce("Your changes were discarded. Undo brings them back.");
}

/** Without changes, a test runs the latest version. That must be the one on the canvas. */
export async function requireLatest({ at, draft }: WorkflowPlace): Promise<void> {
  const latest = await api("GET /api/orgs/{org}/workflows/{workflow}", at);
  if (latest.version === draft.state.value.base) return;
  const cause = `Nothing ran, since version ${latest.version} was saved meanwhile.`;
  if (draft.state.value.isChanged) throw new Error(`${cause} Run again to test your changes.`);
  draft.revertTo(latest);
  throw new Error(`${cause} It is on the canvas now. Look it over, and run again.`);
}
