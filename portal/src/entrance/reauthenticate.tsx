import { apiOnce } from "../api/client";
import type { Me } from "../api/generated";
import { here } from "../shell/router";
import { ask } from "../ui/dialogs";
import { PasswordField } from "./fields";
import { goToProvider } from "./providers";

const TITLE = "Confirm that it is you";

/** Resolves to null unless the sign-in is recent again. */
export async function reauthenticate(me: Me): Promise<object | null> {
  if (!me.has_password) {
    const does = async () => {
      const { own } = await apiOnce("GET /api/oidc/offer");
      if (!own)
        throw new Error("Your provider is no longer set up here. Reset your password instead.");
      await goToProvider({ provider: own, again: true, next: here() });
    };
    await ask(
      TITLE,
      { verb: "Sign in again", does },
      "This needs a recent sign-in. Sign in again with your provider, then repeat the change.",
    );
    return null; // the page is leaving, unless it was cancelled
  }
  return ask(
    TITLE,
    {
      verb: "Confirm",
      does: (entries) =>
        apiOnce("POST /api/session/reauthenticate", {
          body: { password: entries.exact("password") },
        }),
    },
    <>
      <p>This needs a recent sign-in. Enter the password of {me.email}.</p>
      <PasswordField />
    </>,
  );
}
