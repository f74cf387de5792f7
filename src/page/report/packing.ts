/** Packs and unpacks the page's data, which is gzipped JSON in base64. */

export async function unpack<T>(base64: string): Promise<T> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(json).json()) as T;
}

export async function pack(value: unknown): Promise<string> {
  const gzip = new Blob([JSON.stringify(value)]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(gzip).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
