// What the server has against a draft. The canvas only shows it.

import { useEffect, useState } from "preact/hooks";
import { api, Refusal } from "../api/client";
import type { GraphProblem } from "../api/generated";
import type { Draft } from "../workflows/draft";

export type Problems = readonly GraphProblem[];

const PAUSE_MILLISECONDS = 400;

export function isObjection(error: unknown): error is Refusal {
  return error instanceof Refusal && error.status === 422;
}

function problemIn({ message }: Refusal): GraphProblem {
  const [, node = null, rest = message] = /Node "([^"]*)": (.*)/s.exec(message) ?? [];
  return { node, message: rest };
}

async function problemsOf({ org, id, state }: Draft): Promise<Problems> {
  const { document, base } = state.value;
  const body = { graph: document.graph, workflow: base ? id : null };
  try {
    return (await api("POST /api/orgs/{org}/workflows/check", { org, body })).problems;
  } catch (error) {
    if (isObjection(error)) return [problemIn(error)];
    throw error;
  }
}

/** Once the server has objected, it is asked again after each change until it is content. */
export function useProblems(draft: Draft) {
  const [problems, setProblems] = useState<Problems>([]);
  const [watching, watch] = useState(draft.state.value.isChanged);

  useEffect(() => {
    if (!watching) return undefined;
    let isCurrent = true;
    const timer = setTimeout(() => {
      problemsOf(draft).then(
        (found) => {
          if (!isCurrent) return;
          setProblems(found);
          watch(found.length > 0);
        },
        () => undefined, // saving will tell why the server cannot be asked
      );
    }, PAUSE_MILLISECONDS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [draft.document, watching]);

  /** A refusal gives only the first problem. */
  async function explain(refusal: Refusal): Promise<Problems> {
    const found = await problemsOf(draft);
    if (!found.length) throw refusal; // it is not about the graph
    setProblems(found);
    watch(true);
    return found;
  }

  return { problems, explain, check: () => watch(true), clear: () => setProblems([]) };
}
