import { useState } from "preact/hooks";
import { Button } from "../ui/buttons";
import { Icon } from "../ui/Icon";
import { Callout, complain } from "../ui/notices";
import type { GraphNode } from "../workflows/graph";
import type { Bench } from "./bench";
import { Connections } from "./Connections";
import { type Bound, Choice, Headers, Line, Lines, Tick, Whole } from "./controls";
import { changed, nodeOf, renamed } from "./edits";
import { KINDS, type Setting, settingsOf, type Value } from "./kinds";
import type { Lists } from "./useLists";
import type { Problems } from "./useProblems";

interface Props {
  bench: Bench;
  node: GraphNode;
  lists: Lists;
  problems: Problems;
}

export function NodeForm({ bench, node, lists, problems }: Props) {
  const [kind, settings] = [KINDS[node.type], settingsOf(node.type)];
  const values = node as unknown as Record<string, Value | undefined>;
  const setter = (name: string) =>
    bench.draft &&
    ((value: Value) =>
      bench.edit((graph) => changed(graph, node, { [name]: value }), `${node.id}.${name}`));

  return (
    <div class="stack">
      <div class="row">
        <span class="tile">
          <Icon name={kind.icon} />
        </span>
        <div class="grow">
          <h2>{kind.title}</h2>
          <p class="hint">{kind.about}</p>
        </div>
        {bench.draft && (
          <div>
            <Button icon="copy" label="Duplicate the node" does={() => bench.duplicate()} />
            <Button icon="trash" label="Delete the node" does={() => bench.removeSelected()} />
          </div>
        )}
      </div>
      {problems.map(
        ({ node: id, message }) => id === node.id && <Callout tone="bad">{message}</Callout>,
      )}
      <div class="halves">
        <Line label="Name" value={node.name ?? ""} set={setter("name")} />
        <Id bench={bench} node={node} />
      </div>
      {settings.map(([name, setting]) => (
        <Control
          key={`${node.type}.${name}`}
          setting={setting}
          lists={lists}
          value={values[name] ?? setting.initial}
          set={setter(name)}
        />
      ))}
      {(node.type === "if_node" || settings.some(([, { control }]) => control === "template")) && (
        <TemplateHelp />
      )}
      <Connections bench={bench} node={node} />
    </div>
  );
}

function Control(props: Pick<Bound<Value>, "value" | "set"> & { setting: Setting; lists: Lists }) {
  const { control = "line", label, hint, placeholder } = props.setting;
  const bound = { label, hint, placeholder, set: props.set };
  const { value } = props;
  if (typeof value === "boolean") return <Tick {...bound} value={value} />;
  if (typeof value === "number") return <Whole {...bound} value={value} />;
  if (typeof value === "object") return <Headers {...bound} value={value} />;
  if (control === "line") return <Line {...bound} value={value} code />;
  if (control === "template") return <Lines {...bound} value={value} code />;
  const list =
    typeof control === "object" ? { choices: control, problem: undefined } : props.lists[control];
  return <Choice {...bound} value={value} choices={list.choices} hint={list.problem ?? hint} />;
}

/** It changes when you leave the field: on the way, it may spell the id of another node. */
function Id({ bench, node }: Pick<Props, "bench" | "node">) {
  const [typed, setTyped] = useState<{ of: string; id: string }>();

  function rename() {
    const old = nodeOf(bench.graph, typed?.of); // a click elsewhere may have selected another
    const id = typed?.id.trim().replace(/\W/g, "_").toLowerCase();
    setTyped(undefined);
    if (!old || !id || id === old.id) return;
    if (nodeOf(bench.graph, id)) {
      complain(`Another node has the id ${id}. Choose another.`);
      return;
    }
    bench.edit((graph) => renamed(graph, old, id));
    if (bench.selection.value.has(old.id)) bench.select(id);
  }

  const set = bench.draft && ((id: string) => setTyped({ of: node.id, id }));
  return (
    <Line
      label="Id"
      code
      value={typed?.of === node.id ? typed.id : node.id}
      set={set}
      onLeave={rename}
    />
  );
}

const READABLE = {
  user_prompt: "The caller's message",
  input: "What the node before gave",
  "nodes.ID": "What any earlier node gave",
  variables: "The caller's context",
  system_prompt: "The caller's instructions",
  session_id: "The caller's chat",
};

function TemplateHelp() {
  return (
    <details class="hint">
      <summary>What a template can read</summary>
      <dl class="legend">
        {Object.entries(READABLE).map(([name, meaning]) => (
          <>
            <dt>
              <code>{name}</code>
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
      <p>
        Templates are Liquid. <code>{"{{ input | json }}"}</code> writes a value as JSON.
      </p>
    </details>
  );
}
