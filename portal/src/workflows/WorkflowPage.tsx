import { api } from "../api/client";
import { navigate } from "../shell/router";
import type { Org } from "../shell/session";
import { Button, Copyable } from "../ui/buttons";
import { confirmRemoval } from "../ui/dialogs";
import { NavLink, Page, Title } from "../ui/layout";
import { Loaded, Loading, useLoad } from "../ui/loading";
import { Badge, Callout } from "../ui/notices";
import { Calling } from "./Calling";
import { loadCanvas, WithCanvas } from "./canvas";
import { documentOf, Draft } from "./draft";
import { exportDraft } from "./files";
import { Runs, Versions } from "./history";
import { keep, unsaved } from "./unsaved";

export interface WorkflowPlace {
  org: Org;
  draft: Draft;
  /** The parameters that the workflow's routes share. */
  at: { org: string; workflow: string };
  /** Of its pages. */
  path: string;
}

export function WorkflowPage({ org, id, parts }: { org: Org; id: string; parts: string[] }) {
  const at = { org: org.id, workflow: id };
  useLoad(async () => parts.length || loadCanvas()); // meanwhile, and not afterwards
  const load = useLoad(async () => {
    if (unsaved.value[id]?.base === 0) return new Draft(org.id, id, null, 0);
    const saved = await api("GET /api/orgs/{org}/workflows/{workflow}", at);
    return new Draft(org.id, id, documentOf(saved), saved.version);
  });
  if (load.problem)
    return (
      <Page title="Workflow">
        <Loaded of={load}>{() => null}</Loaded>
        <Stranded id={id} />
      </Page>
    );
  if (!load.value)
    return (
      <div class="page">
        <Loading />
      </div>
    );
  const place = { org, at, draft: load.value, path: `${org.path}/workflows/${id}` };
  return (
    <>
      <Head {...place} part={parts[0]} />
      <Content place={place} parts={parts} />
    </>
  );
}

function Head({ org, draft, at, path, part }: WorkflowPlace & { part?: string }) {
  const { document, base, isChanged } = draft.state.use();

  async function remove() {
    const loss = "Its versions and runs go with it, and whatever calls it stops working.";
    const done = await confirmRemoval(
      "Delete",
      document.name,
      base ? loss : "It was never saved.",
      async () => base && api("DELETE /api/orgs/{org}/workflows/{workflow}", at),
    );
    if (!done) return;
    keep(draft.id, null);
    navigate(`${org.path}/workflows`);
  }

  return (
    <div class="agent-head workflow-head">
      <div class="row">
        <Title text={document.name || "Workflow"} />
        {base > 0 && <Badge>Version {base}</Badge>}
        <span class="row" role="status">
          {isChanged && <Badge tone="warning">Unsaved changes</Badge>}
        </span>
        <span class="grow" />
        {base > 0 && <Copyable name="workflow id" text={draft.id} />}
        {org.isAdmin && <Button icon="trash" label="Delete the workflow" does={remove} />}
      </div>
      <nav class="tabs" aria-label="Workflow">
        <NavLink to={path}>Canvas</NavLink>
        {base > 0 && (
          <>
            <NavLink to={`${path}/runs`} current={part === "runs"}>
              Runs
            </NavLink>
            <NavLink to={`${path}/versions`} current={part === "versions"}>
              Versions
            </NavLink>
            <NavLink to={`${path}/use`}>Use it</NavLink>
          </>
        )}
      </nav>
    </div>
  );
}

function Content({ place, parts: [part, one] }: { place: WorkflowPlace; parts: string[] }) {
  const List = part === "runs" ? Runs : part === "versions" ? Versions : part === "use" && Calling;
  if (List && !one)
    return (
      <div class="page">
        <List {...place} />
      </div>
    );
  return (
    <WithCanvas>
      {({ Editor, PastRun, PastVersion }) =>
        !one ? (
          <Editor {...place} />
        ) : part === "runs" ? (
          <PastRun key={one} {...place} run={one} />
        ) : (
          <PastVersion key={one} {...place} version={Number(one)} />
        )
      }
    </WithCanvas>
  );
}

/** Changes to a workflow that cannot be opened: somebody may have deleted it. */
function Stranded({ id }: { id: string }) {
  const document = unsaved.use()[id]?.document;
  if (!document) return null;
  return (
    <Callout tone="warning">
      <span class="grow">This tab still has your unsaved changes to {document.name}.</span>
      <Button does={() => exportDraft(document)}>Export them</Button>
      <Button look="danger" does={() => keep(id, null)}>
        Discard them
      </Button>
    </Callout>
  );
}
