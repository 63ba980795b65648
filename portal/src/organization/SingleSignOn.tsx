import { api } from "../api/client";
import type { OidcView } from "../api/generated";
import { Button, Copyable } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { type Entries, Field } from "../ui/forms";
import { Facts, Section } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";

export function SingleSignOn({ org }: { org: string }) {
  const provider = useLoad(() => api("GET /api/orgs/{org}/oidc", { org }));

  function configure({ issuer, client_id, redirect_uri }: OidcView) {
    async function does(entries: Entries) {
      const body = {
        issuer: entries.text("issuer"),
        client_id: entries.text("client_id"),
        client_secret: entries.text("client_secret"),
      };
      await api("PUT /api/orgs/{org}/oidc", { org, body });
      await provider.reload();
    }
    return ask(
      "Sign-in provider",
      { verb: "Save", does },
      <>
        <p>Register a web application with your provider, with this redirect address:</p>
        <Copyable name="redirect address" text={redirect_uri} />
        <Field
          label="Issuer"
          name="issuer"
          type="url"
          initial={issuer}
          placeholder="https://login.example.com"
        />
        <Field label="Client ID" name="client_id" initial={client_id} />
        <Field
          label="Client secret"
          name="client_secret"
          type="password"
          autocomplete="new-password"
          hint="It is stored encrypted, and never shown again."
        />
      </>,
    );
  }

  const remove = () =>
    confirmRemoval(
      "Remove",
      "the sign-in provider",
      "Members who have no other way to sign in are locked out.",
      () => api("DELETE /api/orgs/{org}/oidc", { org }).then(provider.reload),
    );

  return (
    <Section
      title="Single sign-on"
      about="Members sign in with your OpenID Connect provider, and need no password here."
    >
      <Loaded of={provider}>
        {(view) => (
          <>
            {view.issuer && (
              <>
                <Facts of={{ Issuer: view.issuer, "Client ID": view.client_id }} />
                <p class="hint">
                  Members sign in by this link. Someone new begins with an invitation.
                </p>
                <Copyable name="sign-in link" text={view.sign_in_url} />
              </>
            )}
            <div class="actions">
              <Button does={() => configure(view)}>
                {view.issuer ? "Change provider" : "Set up a provider"}
              </Button>
              {view.issuer && (
                <Button look="danger" does={remove}>
                  Remove provider
                </Button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}
