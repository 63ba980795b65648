// Signing in elsewhere: at Google, or at an organization's own provider.

import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import type { OidcStart } from "../api/generated";
import { Button } from "../ui/buttons";
import { useLoad } from "../ui/loading";

export async function goToProvider(body: OidcStart): Promise<void> {
  location.assign((await api("POST /api/oidc/start", { body })).url);
}

interface Props extends Omit<OidcStart, "provider"> {
  org?: string | null;
  /** Shown if the organization has no provider, or none is known. */
  otherwise?: ComponentChildren;
}

/** The ways that this server offers, to go below a form that asks for a password. */
export function ProviderButtons({ org, otherwise, ...start }: Props) {
  const offer = useLoad(() => api("GET /api/oidc/offer", { org }), [org]).value;
  const own = offer?.organization ? org : null;
  if (!offer || !(own || offer.google || otherwise)) return null;
  return (
    <>
      <p class="or hint">or</p>
      <div class="stack close">
        {own ? (
          <Button does={() => goToProvider({ ...start, provider: own })}>
            Continue with single sign-on
          </Button>
        ) : (
          otherwise
        )}
        {offer.google && (
          <Button does={() => goToProvider({ ...start, provider: "google" })}>
            Continue with Google
          </Button>
        )}
      </div>
    </>
  );
}
