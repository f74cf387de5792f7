"""Checks that macOS's loader could find everything that the addon needs.

    python macos_links.py ADDON LIBTORCH/lib NODE_API_SYMBOLS
"""

import re
import sys
from pathlib import Path

from macholib import mach_o
from macholib.MachO import MachO
from macholib.SymbolTable import SymbolTable

ARM64 = 0x0100000C
# In place of a library's number: Zig's linker writes the first, and Apple's the second.
LOOKED_UP_ANYWHERE = (0, 0xFE)
# The mangled names of namespace std, of new and delete, and of the C++ runtime. All are in the system's libc++.
STANDARD_LIBRARY = re.compile(r"__Z(T[ISTV])?N?K?(St|10__cxxabiv1)|__Z(n[wa]|d[la])|__ZTI[a-z]$|___(cxa_|gxx_|dynamic_cast)")

addon_path, libtorch, node_api_path = map(Path, sys.argv[1:])
addon = MachO(str(addon_path))
[header] = addon.headers


def strings_of(command: int) -> list[str]:
    return [data.rstrip(b"\0").decode() for load, _, data in header.commands if load.cmd == command]


libraries, search_path = strings_of(mach_o.LC_LOAD_DYLIB), strings_of(mach_o.LC_RPATH)
node_api = {"_" + name for name in node_api_path.read_text().split()}
symbols = SymbolTable(addon)
faults = []

if header.header.cputype != ARM64:
    faults.append("It is not for arm64.")
if search_path != ["@loader_path/libtorch"]:
    faults.append(f"It looks for libraries in {search_path}, and not in the link that set-up puts beside it.")
for library in libraries:
    is_in_wheel = library.startswith("@rpath/") and (libtorch / Path(library).name).exists()
    if not is_in_wheel and not library.startswith("/usr/lib/"):
        faults.append(f"It needs {library}, which neither the wheel nor the system has.")
if b"_napi_register_module_v1" not in {name for _, name in symbols.extdefsyms}:
    faults.append("It does not export Node-API's entry point.")

# The linker has bound each symbol that it found in a library. The others are left for whatever is loaded.
unbound = [name.decode() for entry, name in symbols.undefsyms if (entry.n_desc >> 8) & 0xFF in LOOKED_UP_ANYWHERE]
of_node = [name for name in unbound if name in node_api]
faults += [f"Nothing defines {name}." for name in unbound if name not in node_api and not STANDARD_LIBRARY.match(name)]
if not of_node:
    faults.append("It uses nothing of Node-API, so this check has misread it.")

print(f"{len(symbols.undefsyms) - len(unbound)} symbols are bound to {', '.join(libraries)}.")
print(f"{len(of_node)} are Node-API's, and {len(unbound) - len(of_node)} others are left for libc++.")
sys.exit("\n".join(faults) or None)
