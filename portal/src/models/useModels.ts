import { api } from "../api/client";
import { useLoad } from "../ui/loading";
import { readPages } from "../ui/paging";

/** All that the organization's members can use. */
export function useModels(org: string) {
  const read = (offset: number) => api("GET /api/orgs/{org}/models", { org, offset });
  return useLoad(async () => (await readPages(read)).items);
}
