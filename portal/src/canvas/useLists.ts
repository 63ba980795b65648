// What the organization has for a node to choose from.

import { api } from "../api/client";
import { useModels } from "../models/useModels";
import type { Choices } from "../ui/forms";
import { useLoad } from "../ui/loading";
import { readPages } from "../ui/paging";
import type { Listed } from "./kinds";

export type Lists = Record<Listed, { choices: Choices; problem?: string }>;

export function useLists(org: string): Lists {
  const models = useModels(org);
  const agents = useLoad(() =>
    readPages((offset) => api("GET /api/orgs/{org}/agents", { org, offset })),
  );
  const credentials = useLoad(() =>
    readPages((offset) => api("GET /api/orgs/{org}/credentials", { org, offset })),
  );
  return {
    models: {
      problem: models.problem,
      choices: [["echo", "echo"], ...(models.value ?? []).map(({ id }) => [id, id] as const)],
    },
    agents: {
      problem: agents.problem,
      choices: [
        ["", "Choose an agent"],
        ...(agents.value?.items ?? []).map(({ id, name }) => [id, name] as const),
      ],
    },
    credentials: {
      problem: credentials.problem,
      choices: [
        ["", "None"],
        ...(credentials.value?.items ?? []).map(({ name }) => [name, name] as const),
      ],
    },
  };
}
