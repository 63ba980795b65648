import { api, apiOnce } from "../api/client";
import type { ServerFacts } from "../api/generated";
import { address } from "../shell/router";
import { enter, signedIn } from "../shell/session";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { type Entries, Field, Form } from "../ui/forms";
import { Doorway } from "../ui/layout";
import { useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { EmailField, PasswordField } from "./fields";
import { goToProvider, ProviderButtons } from "./providers";

export function SignIn({ server, next }: { server: ServerFacts; next: string }) {
  const { searchParams } = address.use();
  const code = searchParams.get("error");
  const failure = useLoad(
    async () => code && new Map(Object.entries(await api("GET /api/oidc/errors"))).get(code),
    [code],
  );
  // Whose provider to offer: the link says, or the page that is wanted, or the last visit.
  const org =
    searchParams.get("org") ??
    /^\/orgs\/(\w+)/.exec(next)?.[1] ??
    localStorage.getItem("organization");

  async function withPassword(entries: Entries) {
    await apiOnce("POST /api/session", {
      body: { email: entries.text("email"), password: entries.exact("password") },
    });
    await enter(next);
  }

  function askForLink() {
    function does(entries: Entries) {
      const provider = URL.parse(entries.text("link"))?.searchParams.get("org");
      if (!provider)
        throw new Error("That is no sign-in link. It ends in /sign-in?org= and an id.");
      return goToProvider({ provider, next });
    }
    const hint = "An admin of your organization has it. This browser needs it once.";
    return ask(
      "Single sign-on",
      { verb: "Continue", does },
      <Field label="Sign-in link" name="link" type="url" hint={hint} />,
    );
  }

  return (
    <Doorway title="Sign in">
      {failure.value && <Callout tone="bad">{failure.value}</Callout>}
      <Form verb="Sign in" does={withPassword}>
        <EmailField />
        <PasswordField />
      </Form>
      <ProviderButtons
        org={org}
        next={next}
        otherwise={<Button does={askForLink}>Use single sign-on</Button>}
      />
      <p class="aside">
        <a href="/forgot">Forgot your password?</a>
        {server.sign_up && <a href="/sign-up">Create an account</a>}
        {signedIn.value && <a href="/">Back to the portal</a>}
      </p>
    </Doorway>
  );
}
