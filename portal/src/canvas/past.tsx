// A run or a version of the past, on a canvas that changes nothing.

import { ReactFlowProvider } from "@xyflow/react";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { api } from "../api/client";
import type { RunView } from "../api/generated";
import { navigate } from "../shell/router";
import { Button } from "../ui/buttons";
import { type Load, Loaded, useLoad } from "../ui/loading";
import { announce } from "../ui/notices";
import { When } from "../ui/When";
import { documentOf } from "../workflows/draft";
import { laidOut, type WorkflowDocument } from "../workflows/graph";
import type { WorkflowPlace } from "../workflows/WorkflowPage";
import { useBench } from "./bench";
import { Overview } from "./Overview";
import { RunOutput, Value } from "./RunOutput";
import { FindNode } from "./tools";
import { useRun } from "./useRun";
import { Workbench } from "./Workbench";

export function PastRun({ run, ...place }: WorkflowPlace & { run: string }) {
  const load = useLoad(() =>
    api("GET /api/orgs/{org}/workflows/{workflow}/runs/{run}", { ...place.at, run }),
  );
  return <Past of={load}>{(view) => <RunShown {...place} view={view} />}</Past>;
}

export function PastVersion({ version, ...place }: WorkflowPlace & { version: number }) {
  const load = useLoad(async () =>
    documentOf(
      await api("GET /api/orgs/{org}/workflows/{workflow}/versions/{version}", {
        ...place.at,
        version,
      }),
    ),
  );
  return (
    <Past of={load}>
      {(document) => <VersionShown {...place} version={version} document={document} />}
    </Past>
  );
}

function Past<Value>({
  of,
  children,
}: {
  of: Load<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  if (of.value) return <ReactFlowProvider>{children(of.value)}</ReactFlowProvider>;
  return (
    <div class="page">
      <Loaded of={of}>{children}</Loaded>
    </div>
  );
}

function RunShown({ at, view }: WorkflowPlace & { view: RunView }) {
  const graph = useMemo(() => laidOut(view.graph), []);
  const bench = useBench(() => graph);
  const run = useRun(at, view.id);
  const { user_prompt, system_prompt, variables } = view.call;
  const stop = () =>
    api("POST /api/orgs/{org}/workflows/{workflow}/runs/{run}/cancel", { ...at, run: view.id });
  return (
    <Workbench
      org={at.org}
      bench={bench}
      run={run}
      toolbar={
        <>
          <p class="grow">
            <strong>Run of {view.version ? `version ${view.version}` : "a draft"}</strong>{" "}
            <span class="hint">
              <When at={view.created_at} />
            </span>
          </p>
          <FindNode bench={bench} />
          {view.status === "running" && run?.status === "running" && (
            <Button icon="stop" does={stop}>
              Stop
            </Button>
          )}
        </>
      }
      overview={
        <div class="stack close">
          <h2>What it was called with</h2>
          {Object.entries({
            Message: user_prompt,
            "System prompt": system_prompt,
            Variables: variables,
          }).map(
            ([name, value]) =>
              value && (
                <>
                  <h3>{name}</h3>
                  <Value name={name} of={value} />
                </>
              ),
          )}
        </div>
      }
      drawer={
        run && (
          <section class="drawer" aria-label="Outcome">
            <RunOutput bench={bench} run={run} />
          </section>
        )
      }
    />
  );
}

function VersionShown(props: WorkflowPlace & { version: number; document: WorkflowDocument }) {
  const { org, draft, path, version, document } = props;
  const bench = useBench(() => document.graph);

  function restore() {
    draft.change(document);
    navigate(path);
    announce(`Version ${version} is on the canvas. Save it to put it to use.`);
  }

  return (
    <Workbench
      org={org.id}
      bench={bench}
      toolbar={
        <>
          <strong class="grow">Version {version}</strong>
          <FindNode bench={bench} />
          {org.isAdmin && (
            <Button look="primary" does={restore}>
              Restore
            </Button>
          )}
        </>
      }
      overview={<Overview bench={bench} document={document} />}
    />
  );
}
