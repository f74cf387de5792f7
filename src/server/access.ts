/** Who may ask. Any page in a browser can send a request to loopback, so listening there is not enough. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { Refusal } from "./refusal.js";

export interface Access {
  /** The names that it answers to, as `hostnameOf` spells them. */
  ownHosts: string[];
  allowedHosts: string[];
  token?: string;
}

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/** A name or an address as a URL has it: in lower case, without a port, and for IPv6 in brackets. */
export function hostnameOf(host: string): string | undefined {
  const plain = host.replace(/^::ffff:(?=\d+\.)/, "");
  return /[/\\@?#]/.test(plain)
    ? undefined
    : urlOf(`http://${isIPv6(plain) ? `[${plain}]` : plain}`)?.hostname;
}

/** A site whose name is made to point at this machine is its own origin, and only `Host` gives it away. */
export function requireOwnSite(
  { headers, socket }: IncomingMessage,
  { ownHosts, allowedHosts }: Access,
): void {
  const { host = "", origin } = headers;
  const name = hostnameOf(host);
  if (!name || ![...ownHosts, ...allowedHosts, hostnameOf(socket.localAddress ?? "")].includes(name))
    throw new Refusal("FORBIDDEN", "This server does not answer to that Host. Its --allow-host adds a name.");
  if (origin === undefined) return;
  // Another port is another site. A proxy may change `Host`, and the page's origin is then the allowed name.
  const from = urlOf(origin)?.host;
  if (!from || ![host.toLowerCase(), ...allowedHosts].includes(from))
    throw new Refusal("FORBIDDEN", "This server does not answer the pages of other sites.");
}

export function requireAccessToken({ headers }: IncomingMessage, { token }: Access): void {
  if (token === undefined) return;
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  if (!timingSafeEqual(digest(given), digest(token)))
    throw new Refusal("NO_TOKEN", "Send the server's SUMSCOPE_TOKEN, as `Authorization: Bearer TOKEN`.");
}
