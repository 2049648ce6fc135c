"""Make a virtual environment that also sees the packages of the interpreter that runs this.

The venv module's own option for that reaches only the base installation, not a virtual environment.
"""

import sys

sys.path[:] = [folder for folder in sys.path if folder]

import glob
import importlib.util
import json
import os
import shlex
import site
import sysconfig
import venv


def own_sites() -> "list[str]":
    known = site.getsitepackages() + [site.getusersitepackages()]
    return [folder for folder in sys.path if folder in known]


def pip_wheels() -> "list[str]":
    """Find a pip to run straight from its wheel, which is quicker than ensurepip and needs none."""
    folders = [
        os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"),
        sysconfig.get_config_var("WHEEL_PKG_DIR") or "/usr/share/python-wheels",
    ]
    return [wheel for folder in folders for wheel in glob.glob(os.path.join(glob.escape(folder), "pip-*.whl"))][:1]


def site_of(root: str) -> str:
    patterns = ["lib/*/site-packages", "Lib/site-packages"]
    return [found for pattern in patterns for found in glob.glob(os.path.join(glob.escape(root), pattern))][0]


def write_pip_launchers(python: str) -> None:
    """Keep a bare "pip" from being the user's own."""
    folder = os.path.dirname(python)
    for name in ["pip", "pip3"]:
        if os.name == "nt":
            path, text = os.path.join(folder, name + ".cmd"), '@"%~dp0python.exe" -m pip %*\n'
        else:
            path, text = os.path.join(folder, name), '#!/bin/sh\nexec {} -m pip "$@"\n'.format(shlex.quote(python))
        with open(path, "w", encoding="utf-8") as launcher:
            launcher.write(text)
        os.chmod(path, 0o755)


def main(root: str, editable: "list[str]") -> None:
    builder = venv.EnvBuilder(symlinks=os.name != "nt")
    builder.create(root)
    python = builder.ensure_directories(root).env_exe
    wheels = [] if importlib.util.find_spec("pip") else pip_wheels()
    # The name sorts last, so that what setup installs comes first.
    with open(os.path.join(site_of(root), "zz-recheck.pth"), "w", encoding="ascii") as paths:
        for folder in editable:
            paths.write("import sys; sys.path.append({!a})\n".format(folder))
        for folder in own_sites():
            paths.write("import site; site.addsitedir({!a})\n".format(folder))
        for wheel in wheels:
            paths.write("import sys; sys.path.append({!a})\n".format(wheel))
    write_pip_launchers(python)
    print()
    print(json.dumps({"executable": python, "libraries": sys.path + wheels}))


main(sys.argv[1], sys.argv[2:])
