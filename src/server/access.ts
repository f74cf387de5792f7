/** Who may ask. Any page in a browser can send a request to loopback, so listening there is not enough. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { Refusal } from "./refusal.js";

export interface Access {
  /** The names that it answers to, as `hostnameOf` spells them. */
  ownHosts: string[];
  allowedHosts: string[];
  /** The same, each with its port if it was given one. */
  allowedOrigins: string[];
  token?: string;
  /** Present if the page offers the user's own articles, which other users of the machine must not read. */
  key?: string;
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
  { ownHosts, allowedHosts, allowedOrigins }: Access,
): void {
  const { host = "", origin } = headers;
  const name = hostnameOf(host);
  if (!name || ![...ownHosts, ...allowedHosts, hostnameOf(socket.localAddress ?? "")].includes(name))
    throw new Refusal(
      "FORBIDDEN",
      "This server does not accept that Host header. To allow the name, start the server with --allow-host.",
    );
  if (origin === undefined) return;
  // Another port is another site. A proxy may change `Host`, and the page's origin is then the allowed name.
  const from = urlOf(origin);
  const port = from?.port || (from?.protocol === "https:" ? 443 : 80);
  const isOwn = (name: string): boolean => name === from?.host || name === `${from?.hostname}:${port}`;
  if (!from?.host || ![host.toLowerCase(), ...allowedOrigins].some(isOwn))
    throw new Refusal("FORBIDDEN", "This server does not accept requests from the pages of other sites.");
}

export function requireAccessToken({ headers }: IncomingMessage, { token }: Access): void {
  if (token === undefined) return;
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  if (!isSameSecret(given, token))
    throw new Refusal("NO_TOKEN", "Send the server's SUMSCOPE_TOKEN, as `Authorization: Bearer TOKEN`.");
}

/** Where there is a token, a request that has come this far has it. */
export function mayReadArticles(given: string | undefined, { key, token }: Access): boolean {
  return key === undefined || token !== undefined || isSameSecret(given ?? "", key);
}

function isSameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
