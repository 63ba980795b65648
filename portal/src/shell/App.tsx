// Which page an address shows. The server lists the same paths in server/portal/area.py.

import { useLayoutEffect } from "preact/hooks";
import { AccountPage } from "../account/AccountPage";
import type { Me, ServerFacts } from "../api/generated";
import { Device } from "../entrance/Device";
import { Invitation } from "../entrance/Invitation";
import { Forgot, Reset, Verify } from "../entrance/recovery";
import { Setup, SignUp } from "../entrance/registration";
import { SignIn } from "../entrance/SignIn";
import { NoOrganization } from "../organization/creating";
import { Dialogs } from "../ui/dialogs";
import { Doorway } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";
import { Toast } from "../ui/notices";
import { OrganizationPages } from "./OrganizationPages";
import { address, here, navigate, nextPath } from "./router";
import { asOrg, signedIn, startSession } from "./session";
import { NotFound, Shell } from "./Shell";

export function App() {
  const server = useLoad(startSession);
  if (server.problem) {
    return (
      <Doorway title="The portal cannot start">
        <Loaded of={server}>{() => null}</Loaded>
      </Doorway>
    );
  }
  return (
    <>
      {server.value && <Pages server={server.value} />}
      <Dialogs />
      <Toast />
    </>
  );
}

function Pages({ server }: { server: ServerFacts }) {
  const { pathname, hash, searchParams } = address.use();
  const me = signedIn.use();
  switch (pathname) {
    case "/setup":
      return <Setup key={hash} server={server} />;
    case "/sign-up":
      return <SignUp key={hash} server={server} />;
    case "/forgot":
      return <Forgot server={server} />;
    case "/reset":
      return <Reset key={hash} />;
    case "/verify":
      if (me) return <Verify key={hash} />;
      break;
    case "/invitation":
      return <Invitation key={hash} me={me} />;
    case "/sign-in":
      if (me && !searchParams.has("error") && !searchParams.has("org"))
        return <Redirect to={nextPath()} />;
      return <SignIn server={server} next={nextPath()} />;
  }
  if (!me)
    return server.needs_setup && pathname === "/" ? (
      <Setup server={server} />
    ) : (
      <SignIn server={server} next={here()} />
    );
  return pathname === "/device" ? (
    <Device me={me} />
  ) : (
    <Inside key={me.id} me={me} server={server} />
  );
}

function Inside({ me, server }: { me: Me; server: ServerFacts }) {
  const { pathname } = address.use();
  const [area, id, ...rest] = pathname.split("/").filter(Boolean);
  const find = (wanted?: string | null) => me.organizations.find((org) => org.id === wanted);
  const named = area === "orgs" ? find(id) : undefined;
  const view = named ?? find(localStorage.getItem("organization")) ?? me.organizations[0];
  const org = view && asOrg(view);
  if (named) localStorage.setItem("organization", named.id);

  if (!area && org) return <Redirect to={org.path} />;
  return (
    <Shell key={org?.id} me={me} server={server} org={org}>
      {named && org ? (
        <OrganizationPages me={me} org={org} parts={rest} />
      ) : area === "account" ? (
        <AccountPage me={me} server={server} />
      ) : area ? (
        <NotFound />
      ) : (
        <NoOrganization me={me} server={server} />
      )}
    </Shell>
  );
}

function Redirect({ to }: { to: string }) {
  useLayoutEffect(() => navigate(to, { replace: true }), [to]);
  return null;
}
