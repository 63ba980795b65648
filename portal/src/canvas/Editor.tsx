import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, urlOf } from "../api/client";
import { Button } from "../ui/buttons";
import { Icon } from "../ui/Icon";
import { announce } from "../ui/notices";
import { download, exportDraft, importFile } from "../workflows/files";
import type { WorkflowPlace } from "../workflows/WorkflowPage";
import { type Bench, useBench } from "./bench";
import { Overview } from "./Overview";
import { discard, requireLatest, save } from "./saving";
import { type Call, TestRun } from "./TestRun";
import { AddNode, FindNode, ProblemList, Step } from "./tools";
import { isObjection, useProblems } from "./useProblems";
import { useRun } from "./useRun";
import { Workbench } from "./Workbench";

export function Editor(place: WorkflowPlace) {
  return (
    <ReactFlowProvider>
      <Editing {...place} />
    </ReactFlowProvider>
  );
}

function Editing(place: WorkflowPlace) {
  const { org, at, draft } = place;
  const { document, past, future, base, isChanged } = draft.state.use();
  const bench = useBench(() => draft.document.graph, org.isAdmin ? draft : undefined);
  const { problems, explain, check, clear } = useProblems(draft);
  const [testing, setTesting] = useState(false);
  const [runId, setRunId] = useState<string>();
  const run = useRun(at, runId);
  const saver = useRef<HTMLSpanElement>(null);
  useShortcuts(bench, () => saver.current?.querySelector("button")?.click());

  async function showingObjections(action: Promise<unknown>) {
    try {
      await action;
      clear();
    } catch (error) {
      if (!isObjection(error)) throw error;
      const named = (await explain(error)).find(({ node }) => node)?.node;
      if (named) bench.reveal(named);
    }
  }

  async function startRun(call: Call) {
    if (!isChanged) await requireLatest(place);
    const body = { ...call, graph: isChanged ? document.graph : null };
    const { id } = await api("POST /api/orgs/{org}/workflows/{workflow}/runs", { ...at, body });
    setRunId(id);
  }

  const stopRun = async () =>
    runId &&
    api("POST /api/orgs/{org}/workflows/{workflow}/runs/{run}/cancel", { ...at, run: runId });

  async function replaceByFile() {
    const imported = await importFile(org.id);
    if (!imported) return;
    draft.change({ ...document, graph: imported.graph });
    bench.showAll();
    check();
    announce("The file's graph is on the canvas. It is not saved yet.");
  }

  function exportFile() {
    if (isChanged) exportDraft(document);
    else download(urlOf("GET /api/orgs/{org}/workflows/{workflow}/export", at));
  }

  const toolbar = (
    <>
      {org.isAdmin && (
        <>
          <AddNode bench={bench} />
          <Step icon="undo" label="Undo" can={past.length > 0} does={() => draft.undo()} />
          <Step icon="redo" label="Redo" can={future.length > 0} does={() => draft.redo()} />
          <Button icon="arrange" label="Arrange the nodes" does={() => bench.arrange()} />
          <Button icon="upload" label="Import a file" does={replaceByFile} />
        </>
      )}
      <Button icon="download" label="Export as a file" does={exportFile} />
      <FindNode bench={bench} />
      <div class="actions">
        {base > 0 && isChanged && (
          <Button look="flat" does={() => discard(place)}>
            Discard
          </Button>
        )}
        {base > 0 && (
          <button aria-expanded={testing} onClick={() => setTesting(!testing)}>
            <Icon name="play" />
            Test run
          </button>
        )}
        {org.isAdmin && (
          <span ref={saver}>
            <Button look="primary" does={() => showingObjections(save(place))}>
              Save
            </Button>
          </span>
        )}
      </div>
    </>
  );
  return (
    <Workbench
      org={org.id}
      bench={bench}
      problems={problems}
      run={testing ? run : undefined}
      toolbar={toolbar}
      overview={<Overview bench={bench} document={document} />}
      drawer={
        <>
          <ProblemList bench={bench} problems={problems} />
          <TestRun
            bench={bench}
            run={run}
            hidden={!testing}
            start={(call) => showingObjections(startRun(call))}
            stop={stopRun}
          />
        </>
      }
    />
  );
}

function useShortcuts(bench: Bench, save: () => void) {
  useEffect(() => {
    const { draft } = bench;
    if (!draft) return undefined;
    const actions: Record<string, () => void> = {
      s: save,
      z: () => draft.undo(),
      Z: () => draft.redo(),
      y: () => draft.redo(),
      d: () => bench.duplicate(),
    };
    function onKey(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
      const [action, target] = [actions[key], event.target as HTMLElement];
      const isTyping = target.matches("textarea, input:not([type=checkbox])"); // it has its own undo
      if (!action || target.closest("dialog") || (isTyping && key !== "s")) return;
      event.preventDefault();
      target.blur(); // an id takes effect when its field is left
      target.focus();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
