// npm's oidc-provider on a free port, with a plain sign-in page. See oidc.py.
import { generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { Provider, interactionPolicy } = await import(pathToFileURL(process.argv[2]));
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const key = newKey();
const accounts = new Map();
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;

const policy = interactionPolicy.base();
policy.add(new interactionPolicy.Prompt({ name: "select_account", requestable: true }), 0); // Google's
const provider = new Provider(issuer, {
  jwks: { keys: [key.export({ format: "jwk" })] },
  cookies: { keys: ["for tests only"] },
  pkce: { required: () => true },
  claims: { openid: ["sub"], email: ["email", "email_verified", "hd"], profile: ["name"] },
  interactions: { policy },
  features: {
    devInteractions: { enabled: false }, // its pages load fonts from the internet
    registration: {
      enabled: true,
      idFactory: (ctx) => ctx.get("x-client-id"),
      secretFactory: (ctx) => ctx.get("x-client-secret"),
    },
  },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts.get(sub).claims }) }),
  async loadExistingGrant({ oidc }) {
    const grant = new provider.Grant({ accountId: oidc.session.accountId, clientId: oidc.client.clientId });
    grant.addOIDCScope("openid email profile");
    await grant.save();
    return grant;
  },
});

provider.use(async (ctx, next) => {
  await next();
  if (!ctx.body?.id_token) return;
  const decoded = (part) => JSON.parse(Buffer.from(part, "base64url"));
  const [header, claims] = ctx.body.id_token.split(".", 2).map(decoded);
  const { token, signing } = accounts.get(claims.sub);
  if (!token && !signing) return;
  const parts = [signing === "none" ? { alg: "none" } : header, { ...claims, ...token }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature = signing === "none" ? "" : sign("sha256", Buffer.from(signed), signing ? newKey() : key);
  ctx.body.id_token = `${signed}.${signature.toString("base64url")}`;
});

const PAGE = `<!doctype html><html lang="en"><title>Test provider</title><h1>Test provider</h1>
<form method="post"><label>Account <input name="account"></label> <button>Sign in</button></form>`;
const answer = provider.callback();
server.on("request", async (request, response) => {
  if (request.url === "/accounts") {
    const account = await json(request);
    accounts.set(account.sub, account);
    response.end();
  } else if (!request.url.startsWith("/interaction/")) answer(request, response);
  else if (request.method === "GET") response.setHeader("content-type", "text/html").end(PAGE);
  else {
    const accountId = new URLSearchParams(await text(request)).get("account");
    const result = accounts.has(accountId)
      ? { login: { accountId }, select_account: {} }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  }
});
process.stdin.resume().on("end", () => process.exit()); // the tests have ended, however they did
console.log(`Listening on ${issuer}`);
