/** Where a server listens, and for whom. All of it can be refused before a model loads. */
import { randomBytes } from "node:crypto";
import { lookup } from "node:dns/promises";
import { isIPv6 } from "node:net";
import { hostname } from "node:os";
import { z } from "zod";
import type { Input } from "../analysis/prepare.js";
import { refuse } from "../base/errors.js";
import { type OptionRules, validateOptions } from "../options/validate.js";
import { callback, whole } from "../options/values.js";
import { type Access, hostnameOf } from "./access.js";

export interface ServeOptions {
  /** Default 8080. With 0, any that is free. */
  port?: number;
  /** The address to listen on. Default 127.0.0.1. Any but loopback needs a token. */
  host?: string;
  /** Other names by which clients reach it, such as a proxy's, with its port if that is not the usual one. */
  allowHosts?: string[];
  /** Clients then send it as `Authorization: Bearer`. Default: `SUMSCOPE_TOKEN`. */
  token?: string;
  /** The most arithmetic of one request. Default 100 on a CPU, and 10,000 on a GPU. */
  maxTflop?: number;
  /** Answer only `/cite`, so that no request can load another model. */
  citeOnly?: boolean;
  /** The articles that the page offers. Only those who have the service's `link`, or the token, can read them. */
  articles?: Input[];
  /** Let everyone who can reach the server read those articles. */
  publicArticles?: boolean;
  /** Takes a line for each request that failed through no fault of its own. It holds none of the request's text. */
  onNote?: (message: string) => void;
}

const hostName = z
  .string("a host's name or address, with no http://")
  .refine(hostnameOf, "a host's name or address, with no http://");
const SERVE_RULES: OptionRules<ServeOptions> = {
  port: whole(0, 65_535).given,
  host: hostName,
  allowHosts: z.array(hostName, "a list of names"),
  token: z.string("some text"),
  maxTflop: z.number("a number above 0").positive(),
  citeOnly: z.boolean("true or false"),
  articles: z.array(z.object({}, "a list of documents"), "a list of documents"),
  publicArticles: z.boolean("true or false"),
  onNote: callback,
};

export async function accessOf(options: ServeOptions): Promise<Access & { address: string }> {
  validateOptions("serve", options, SERVE_RULES);
  const { host = "127.0.0.1", allowHosts = [] } = options;
  const token = (options.token ?? process.env.SUMSCOPE_TOKEN) || undefined;
  if (token && !/^[!-~]+$/.test(token))
    refuse("The token must fit in a header: give printable ASCII with no spaces.");

  const { address } = await lookup(host).catch(() => refuse(`The host "${host}" has no address.`));
  const isLoopback = address === "::1" || address.startsWith("127.");
  if (!isLoopback && !token)
    refuse(`On ${host}, other machines can reach the server. Set SUMSCOPE_TOKEN to a long secret.`);
  const spelled = (names: string[]): string[] => names.flatMap((one) => hostnameOf(one) ?? []);
  return {
    address,
    token,
    ownHosts: spelled([host, "localhost", "127.0.0.1", "::1", ...(isLoopback ? [] : [hostname()])]),
    allowedHosts: spelled(allowHosts),
    allowedOrigins: allowHosts.map(
      (name) => hostnameOf(name)! + (isIPv6(name) ? "" : (/:\d+$/.exec(name)?.[0] ?? "")),
    ),
    key:
      options.articles?.length && !options.publicArticles ? randomBytes(24).toString("base64url") : undefined,
  };
}
