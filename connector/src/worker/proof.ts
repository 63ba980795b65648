// The handshake that src/handrail/protocol/connector.py describes.

export function newNonce(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}

export async function proofs(secret: string, ourNonce: string, theirNonce: string) {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes(secret), hmac, false, ["sign"]);
  const of = async (role: string) => {
    const signed = bytes(`${role} ${ourNonce} ${theirNonce}`);
    return new Uint8Array(await crypto.subtle.sign(hmac, key, signed)).toHex();
  };
  return { broker: await of("broker"), connector: await of("connector"), key: await of("key") };
}
