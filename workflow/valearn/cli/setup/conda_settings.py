"""Conda for installing: of the user's settings, it keeps only the way to the network."""

from __future__ import annotations

import json
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from valearn.base.errors import InputError

CHANNEL = "conda-forge"
OUR_SETTINGS = {
    "channels": [CHANNEL],
    "channel_priority": "strict",
    "register_envs": False,
    "number_channel_notices": 0,
    "notify_outdated_conda": False,
}
_NETWORK = (
    *("proxy_servers", "ssl_verify", "client_ssl_cert", "remote_"),
    *("channel_alias", "channel_settings", "custom_channels", "custom_multichannels"),
)
# Lists in a system's or an installation's own .condarc add to ours, and only flags undo that.
_WRAPPER = """\
#!/bin/sh
if [ "$1" = create ]; then
    shift
    set -- create --override-channels --channel {channel} --no-default-packages --no-pin "$@"
fi
exec {conda} "$@"
"""
# `conda config --show-sources` would mask every /t/NAME/ as a token.
_SOURCES = """\
import json, sys
from conda.base.context import context
try:
    context.__init__()
    json.dump(list(context.collect_all().values()), sys.__stdout__, default=str)
except Exception as error:
    sys.exit(str(error))
"""


def _answer(command: Sequence[Path | str], environment: Mapping[str, str]) -> Any:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(
            f"{(done.stderr or done.stdout).strip()[-600:]}\n\nConda cannot read its "
            "settings. Correct or remove the .condarc that it names."
        )
    return json.loads(done.stdout)


def _python_of(conda: Path, environment: Mapping[str, str]) -> Path:
    root = conda.resolve().parents[1]
    if (root / "conda-meta").is_dir():
        return root / "bin" / "python"
    # A shim, or a system's own package.
    return Path(_answer([conda, "info", "--json"], environment)["sys.executable"])


def network_settings(conda: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    """Proxies, certificates and mirrors, from wherever the user's conda would read them."""
    kept: dict[str, Any] = {}
    for source in _answer([_python_of(conda, environment), "-I", "-c", _SOURCES], environment):
        found = {name: value for name, value in source.items() if name.startswith(_NETWORK)}
        addresses = [str(channel).rstrip("/") for channel in source.get("channels") or ()]
        first = next((a for a in addresses if a.rpartition("/")[2] == CHANNEL), CHANNEL)
        if first != CHANNEL:
            found["custom_channels"] = {CHANNEL: first.rpartition("/")[0]}
        for name, value in found.items():
            if isinstance(value, dict):
                kept[name] = kept.get(name, {}) | value
            else:
                kept[name] = value
    return kept


def write_wrapper(conda: Path, path: Path) -> None:
    path.write_text(_WRAPPER.format(channel=CHANNEL, conda=shlex.quote(str(conda))))
    path.chmod(0o700)
