declare module "fs-native-extensions" {
  export function tryLock(descriptor: number): boolean;
}

declare module "node-gyp-build" {
  export default function load(directory: string): unknown;
}
