"""Say which Python this is, and which of the packages in the arguments it lacks.

It may run unconfined, so it imports nothing from the working folder, and finds packages without importing them.
"""

import sys

sys.path[:] = [folder for folder in sys.path if folder]

import importlib.machinery
import importlib.util
import json
import os

libraries = list(sys.path)
versions = {}


def provides(record: str, name: str) -> bool:
    for listing, starts in [("top_level.txt", (name + "\n",)), ("RECORD", (name + "/", name + "."))]:
        try:
            with open(os.path.join(record, listing), encoding="utf-8", errors="replace") as lines:
                return any(line.startswith(starts) for line in lines)
        except OSError:
            continue
    return False


def version_of(name: str, location: str) -> "str | None":
    """Read the version from the name of the installer's record, which lies beside the package."""
    folder = os.path.dirname(location)
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    records = [entry for entry in entries if entry.endswith((".dist-info", ".egg-info")) and "-" in os.path.splitext(entry)[0]]
    found = [entry for entry in records if entry.lower().startswith(name.lower() + "-")]
    found = found or [entry for entry in records if provides(os.path.join(folder, entry), name)]
    return os.path.splitext(found[0])[0].split("-")[1] if len(found) == 1 else None


def found(name: str) -> bool:
    first, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(first)
    except ValueError:
        return first in sys.modules
    if spec is not None and spec.has_location:
        locations = list(spec.submodule_search_locations or [spec.origin])
        libraries.extend(locations)
        version = version_of(first, locations[0])
        if version:
            versions[name] = version
    for part in rest:
        if spec is None or spec.submodule_search_locations is None:
            break
        spec = importlib.machinery.PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec is not None


missing = [name for name in sys.argv[1:] if not found(name)]
print()
print(json.dumps({"executable": sys.executable, "version": sys.version_info[:3], "missing": missing, "libraries": libraries, "packages": versions}))
