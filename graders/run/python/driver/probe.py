"""Describes the interpreter that runs it. It runs outside the sandbox, and touches no submission."""

import json
import os
import site
import sys
from importlib.util import find_spec


def homes() -> list[str]:
    """Each installation that the interpreter draws on: an environment, its base, and the links between them."""
    found, path = [sys.prefix, sys.base_prefix], sys.executable
    while os.path.islink(path):
        path = os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path)))
        found.append(os.path.dirname(os.path.dirname(path)))
    return found


def has_zones() -> bool:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return bool(ZoneInfo("Etc/GMT+1"))
    except ZoneInfoNotFoundError:
        return False


# Not the whole of a home, which may be /usr or a course's own folder.
# A framework build on macOS keeps its library and its launcher in the last three.
PARTS = ["bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo", "Python", "Python3", "Resources"]
user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
description = {
    "executable": sys.executable,
    "version": "{}.{}.{}".format(*sys.version_info),
    "reads": [*(os.path.join(home, part) for home in homes() for part in PARTS), *site.getsitepackages(), *user_site],
    "userSite": user_site,
    "modules": [name for name in sys.argv[1:] if find_spec(name)],
    "installed": sorted(name for folder in sys.path[1:] if os.path.isdir(folder) for name in os.listdir(folder)),
    "hasZones": has_zones(),
}
print(json.dumps(description))
