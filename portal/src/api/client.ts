// Calls the server. The route is a key of the generated types, so the compiler checks each call.

import type { Failure, Routes } from "./generated";

export type Route = keyof Routes;
export type Params<R extends Route> = Routes[R]["params"];
export type Answer<R extends Route> = Routes[R]["answer"];

/** The body travels beside the parameters of the path and the query. */
type Given<R extends Route> = Params<R> &
  (Routes[R]["body"] extends undefined ? unknown : { body: Routes[R]["body"] });
type Arguments<R extends Route> = object extends Given<R> ? [given?: Given<R>] : [given: Given<R>];

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Set by the session, which knows who is signed in. */
export const credentials = {
  csrfToken: "",
  /** Resolves to true if the cause has been put right, so that the call is worth repeating. */
  remedy: undefined as ((refusal: Refusal) => Promise<boolean>) | undefined,
};

export function urlOf<R extends Route>(route: R, params: Params<R>): string {
  const query = new Map<string, unknown>(Object.entries(params));
  const path = route.replace(/^\w+ /, "").replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = query.get(name);
    query.delete(name);
    return encodeURIComponent(String(value));
  });
  const pairs = [...query].filter(([, value]) => value !== undefined && value !== null);
  const search = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  return search.size ? `${path}?${search.toString()}` : path;
}

export async function api<R extends Route>(route: R, ...given: Arguments<R>): Promise<Answer<R>> {
  try {
    return await apiOnce(route, ...given);
  } catch (error) {
    if (!(error instanceof Refusal && (await credentials.remedy?.(error)))) throw error;
    return apiOnce(route, ...given);
  }
}

export async function apiOnce<R extends Route>(
  route: R,
  ...[given]: Arguments<R>
): Promise<Answer<R>> {
  const { body, ...params } = (given ?? {}) as { body?: unknown };
  const response = await fetch(urlOf(route, params), {
    method: route.split(" ")[0],
    headers: { "Content-Type": "application/json", "X-CSRF-Token": credentials.csrfToken },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection and try again.");
  });
  if (!response.ok) throw await refusalOf(response);
  return (response.status === 204 ? undefined : await response.json()) as Answer<R>;
}

export async function refusalOf(response: Response): Promise<Refusal> {
  // A proxy answers in its own words.
  const failure = (await response.json().catch(() => null)) as Partial<Failure> | null;
  const { status } = response;
  const message = `The server answered with status ${status}. Try again in a moment.`;
  return new Refusal(status, failure?.error?.code ?? "", failure?.error?.message ?? message);
}
