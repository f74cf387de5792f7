#!/usr/bin/env bash
# Compiles and links the addon for macOS on arm64, against PyTorch's own wheel, and checks the result. Nothing is run on macOS.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fetch() { python3 -m pip install --quiet --no-compile --no-deps --upgrade --target "$work/packages" "$@"; }
fetch ziglang==0.17.1 macholib==1.16.4 altgraph==0.17.5
fetch --only-binary=:all: --python-version 3.12 --platform macosx_14_0_arm64 \
  "torch==$(node -p 'require("./dist/setup/libtorch.js").TORCH_VERSION')"

# Zig's clang targets macOS. It links as a C compiler, since otherwise it would build a libc++ of its own.
cat >"$work/c++" <<END
#!/bin/sh
case " \$* " in *" -c "*) driver=c++ ;; *) driver=cc ;; esac
ZIG_GLOBAL_CACHE_DIR="$work/cache" ZIG_LOCAL_CACHE_DIR="$work/cache" \\
  exec "$work/packages/ziglang/zig" \$driver -target aarch64-macos.14.0 -g0 -fno-sanitize=all -Wno-nullability-completeness "\$@"
END
chmod +x "$work/c++"

# CMake learns the flag for a search path by asking macOS for its version, so here it must be told.
cmake -S . -B "$work/build" --log-level WARNING -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SHARED_LIBRARY_RUNTIME_CXX_FLAG=-Wl,-rpath, \
  -DCMAKE_CXX_COMPILER="$work/c++" -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_INSTALL_NAME_TOOL=true --no-warn-unused-cli \
  -DLIBTORCH="$work/packages/torch" -DCMAKE_JS_INC="$PWD/node_modules/node-api-headers/include;$PWD/node_modules/node-addon-api" >/dev/null
cmake --build "$work/build" --parallel 2 >/dev/null
node -p 'Object.values(require("node-api-headers").symbols.v8).flat().join("\n")' >"$work/node-api.txt"
PYTHONPATH=$work/packages python3 test/platforms/macos_links.py "$work/build/sumscope.node" "$work/packages/torch/lib" "$work/node-api.txt"
