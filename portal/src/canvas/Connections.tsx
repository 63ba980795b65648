// A node's edges as a list: the way to connect by keyboard, or across a large graph.

import { memo } from "preact/compat";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Select } from "../ui/forms";
import { type GraphEdge, type GraphNode, nameOf } from "../workflows/graph";
import type { Bench } from "./bench";
import { connected, edgeId, nodeOf, without } from "./edits";
import { BRANCHES, branchesOf, takesInput } from "./kinds";

export function Connections({ bench, node }: { bench: Bench; node: GraphNode }) {
  const edges = bench.graph.edges.filter(({ source, target }) =>
    [source, target].includes(node.id),
  );

  function connect() {
    const others = bench.graph.nodes.filter((other) => other !== node && takesInput(other));
    function does(entries: Entries) {
      const branch = BRANCHES.find((one) => one === entries.text("branch"));
      bench.edit((graph) =>
        connected(graph, { source: node.id, target: entries.text("target"), branch }),
      );
      return Promise.resolve();
    }
    return ask(
      `Connect ${nameOf(node)}`,
      { verb: "Connect", does },
      <>
        {node.type === "if_node" && (
          <Select label="When it is" name="branch" choices={BRANCHES.map((one) => [one, one])} />
        )}
        <Select label="To" name="target" choices={others.map((one) => [one.id, labelOf(one)])} />
      </>,
    );
  }

  return (
    <div class="connections">
      <div class="row">
        <h3 class="grow">Connections</h3>
        {bench.draft && branchesOf(node).length > 0 && (
          <Button look="flat" icon="add" does={connect}>
            Connect to…
          </Button>
        )}
      </div>
      {edges.length ? (
        <ul>
          {edges.map((edge) => {
            const other = edge.source === node.id ? edge.target : edge.source;
            const found = nodeOf(bench.graph, other);
            return (
              <Row
                key={edgeId(edge)}
                bench={bench}
                edge={edge}
                other={other}
                name={found ? nameOf(found) : other}
              />
            );
          })}
        </ul>
      ) : (
        <p class="hint">None yet.</p>
      )}
    </div>
  );
}

export function labelOf({ id, name }: GraphNode): string {
  return name ? `${name} (${id})` : id;
}

const Row = memo((props: { bench: Bench; edge: GraphEdge; other: string; name: string }) => {
  const { bench, edge, other, name } = props;
  const way = other === edge.target ? "To" : "From";
  const remove = () => bench.edit((graph) => without(graph, new Set([edgeId(edge)])));
  return (
    <li class="row">
      <span class="hint">{way}</span>
      <span class="grow clipped">
        {name} {edge.branch && <span class="hint">if {edge.branch}</span>}
      </span>
      {bench.draft && <Button icon="close" label={`Disconnect ${name}`} does={remove} />}
    </li>
  );
});
