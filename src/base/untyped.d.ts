declare module "fs-native-extensions" {
  export function tryLock(descriptor: number): boolean;
}

declare module "node-gyp-build" {
  const load: { (directory: string): unknown; path(directory: string): string };
  export default load;
}
