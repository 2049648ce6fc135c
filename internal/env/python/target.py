"""Say what can be installed for this Python, in the terms of the packaging specifications."""

import glob
import importlib.util
import json
import os
import platform
import site
import sys
import sysconfig


def glibc() -> str:
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").replace("glibc ", "")
    except (AttributeError, OSError, ValueError):
        return ""


def pip() -> str:
    """Find a pip that another interpreter can run by its path."""
    folders = [
        os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"),
        sysconfig.get_config_var("WHEEL_PKG_DIR") or "/usr/share/python-wheels",
    ]
    for folder in folders:
        for wheel in glob.glob(os.path.join(glob.escape(folder), "pip-*.whl")):
            return os.path.join(wheel, "pip")
    spec = importlib.util.find_spec("pip")
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


markers = {
    "implementation_name": sys.implementation.name,
    "implementation_version": "{}.{}.{}".format(*sys.implementation.version),
    "os_name": os.name,
    "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(),
    "platform_release": platform.release(),
    "platform_system": platform.system(),
    "platform_version": platform.version(),
    "python_full_version": platform.python_version(),
    "python_version": "{}.{}".format(*sys.version_info),
    "sys_platform": sys.platform,
}
print()
print(json.dumps({
    "markers": markers,
    "build": sys.version,
    "base": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "stdlib": sysconfig.get_path("stdlib"),
    "sites": site.getsitepackages([sys.prefix, sys.base_prefix]),
    "abi_flags": getattr(sys, "abiflags", ""),
    "glibc": glibc(),
    "macos": platform.mac_ver()[0],
    "pip": pip(),
}))
