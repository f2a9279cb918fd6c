"""Set-up with the real conda and Snakemake, against a mirror of toy packages on loopback."""

import hashlib
import io
import json
import shutil
import socket
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers import ROOT
from valearn import InputError
from valearn.cli.setup import environments, locks, tools
from valearn.cli.setup.conda_settings import network_settings, write_wrapper

pytestmark = pytest.mark.skipif(not locks.lock_of("data"), reason="this system has no locks")


def write_channel(folder):
    packages = {}
    for subdir in ("noarch", "linux-64"):
        (folder / subdir).mkdir(parents=True)
    for name, version in (("toy", "1"), ("toy", "2"), ("extra", "1")):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
        path = folder / "linux-64" / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(path, "w:bz2") as archive:
            for file, text in {"info/index.json": json.dumps(index), "info/files": ""}.items():
                entry = tarfile.TarInfo(file)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        content = path.read_bytes()
        packages[path.name] = index | {
            "md5": hashlib.md5(content).hexdigest(),
            "size": len(content),
        }
    (folder / "linux-64/repodata.json").write_text(json.dumps({"packages": packages}))
    (folder / "noarch/repodata.json").write_text(json.dumps({"packages": {}}))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A clone with one toy environment, and a user whose conda settings are in the way."""
    conda = tools.ensure_conda()
    write_channel(tmp_path / "mirror/t/lab-123/conda-forge")
    shutil.copytree(ROOT / "workflow/rules", tmp_path / "workflow/rules")
    (tmp_path / "envs").mkdir()
    (tmp_path / "envs/toy.yaml").write_text("channels: [conda-forge]\ndependencies: [toy]\n")
    for module in (environments, locks):
        monkeypatch.setattr(module, "ROOT", tmp_path)
    monkeypatch.setattr(environments, "_NAMES", ["toy"])
    monkeypatch.setattr(environments, "ensure_conda", lambda: conda)
    monkeypatch.setenv("VALEARN_TOOLS", str(tmp_path / "tools"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CONDA_CREATE_DEFAULT_PACKAGES", "extra")
    monkeypatch.delenv("CONDARC", raising=False)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, socket.socket() as unanswered:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        unanswered.bind(("127.0.0.1", 0))
        settings = {
            "channels": [
                f"http://127.0.0.1:{unanswered.getsockname()[1]}/gone",
                f"http://127.0.0.1:{server.server_port}/t/lab-123/conda-forge",
            ],
            "pinned_packages": ["toy=2"],
            "create_default_packages": ["extra"],
            "disallowed_packages": ["toy"],
        }
        (tmp_path / ".condarc").write_text(json.dumps(settings))
        yield tmp_path
        server.shutdown()


def test_only_the_locked_packages_are_ever_marked_ready(lab):
    def installed():
        return [path.stem for path in lab.glob("tools/envs/*/conda-meta/*.json")]

    lock = lab / "envs/toy.linux-64.pin.txt"
    lock.write_text("conda-forge::toy=3=0\n")
    with pytest.raises(InputError, match="lacks toy-3-0, has toy-2-0"):
        environments.ensure_environments()
    assert installed() == list(lab.glob("tools/envs/ready-*")) == []
    lock.write_text("conda-forge::toy=1=0\n")
    environments.ensure_environments()
    assert installed() == ["toy-1-0"]


@pytest.mark.parametrize("by_shim", [False, True])
def test_the_way_to_the_network_is_kept(tmp_path, by_shim):
    """Conda's own commands would mask /t/NAME/ as a token."""
    conda = tools.ensure_conda()
    if by_shim:
        write_wrapper(conda, tmp_path / "conda")
        conda = tmp_path / "conda"
    certificate = tmp_path / "t/it-dept/lab.pem"
    needed = {
        "proxy_servers": {"https": "http://127.0.0.1:3128"},
        "ssl_verify": str(certificate),
        "custom_channels": {"conda-forge": "http://127.0.0.1/t/lab-123/mirror"},
        "remote_max_retries": 9,
    }
    certificate.parent.mkdir(parents=True)
    certificate.touch()
    (tmp_path / ".condarc").write_text(json.dumps(needed | {"pinned_packages": ["numpy=1"]}))
    kept = network_settings(conda, {"HOME": str(tmp_path)})
    assert {name: kept[name] for name in needed} == needed
    assert "pinned_packages" not in kept


def test_broken_settings_are_named(tmp_path):
    (tmp_path / ".condarc").write_text("channels: [unclosed")
    with pytest.raises(InputError, match=r"(?s)\.condarc.*cannot read its settings") as raised:
        network_settings(tools.ensure_conda(), {"HOME": str(tmp_path)})
    assert "Traceback" not in str(raised.value)
