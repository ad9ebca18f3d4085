import os
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest

from oracle_pipeline.adapters.catalog_source import read_pinned, read_working_tree
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.settings import Settings
from tests.support.project import commit_all, example_repo, git


@pytest.fixture
def remote(tmp_path):
    return example_repo(tmp_path / "remote")


@pytest.fixture
def settings(remote, tmp_path):
    return Settings(tmp_path / "home", repo=remote.as_uri())


def rename_agent(remote):
    (remote / "oracle.yaml").write_text("agent_name: Mae")
    return commit_all(remote)


@pytest.mark.parametrize("ref", ["HEAD", "main", "origin/main", "refs/heads/main"])
def test_each_read_sees_the_latest_push(remote, settings, ref):
    settings = replace(settings, ref=ref)
    assert read_pinned(settings).catalog.agent_name == "Clara"
    commit = rename_agent(remote)
    pinned = read_pinned(settings)
    assert (pinned.catalog.agent_name, pinned.catalog.commit, pinned.branch) == ("Mae", commit, "main")


def test_head_is_the_remotes_default_branch_and_a_tag_stays_put(remote, settings, monkeypatch):
    monkeypatch.chdir(remote.parent)
    git(remote, "tag", "-a", "v1", "-m", "Release")
    git(remote, "switch", "-c", "live")
    rename_agent(remote)
    assert read_pinned(settings).branch == "live"
    assert read_working_tree(settings).agent_name == "Mae"
    assert read_pinned(replace(settings, ref="v1")).catalog.agent_name == "Clara"


def test_a_remote_whose_default_branch_was_never_pushed(remote, settings):
    git(remote, "symbolic-ref", "HEAD", "refs/heads/master")
    assert read_pinned(settings).branch == "main"


def test_a_fetch_leaves_fix_branches_alone(remote, settings):
    pinned = read_pinned(settings)
    for branch in ("smith-fix/only-here", "smith-fix/also-there"):
        pinned.repo.run("branch", branch, pinned.catalog.commit)
    git(remote, "branch", "smith-fix/also-there", rename_agent(remote))
    mirror = read_pinned(settings).repo
    assert (
        mirror.resolve("smith-fix/only-here")
        == mirror.resolve("smith-fix/also-there")
        == pinned.catalog.commit
    )


def test_several_readers_can_make_the_first_fetch_at_once(remote, settings):
    with ThreadPoolExecutor(6) as pool:
        seen = {(p.catalog.commit, p.warnings) for p in pool.map(read_pinned, [settings] * 6)}
    assert seen == {(git(remote, "rev-parse", "HEAD"), ())}


def test_the_last_fetch_stands_while_the_remote_is_away(remote, settings):
    commit = read_pinned(settings).catalog.commit
    remote.rename(remote.with_name("away"))
    pinned = read_pinned(settings)
    assert pinned.catalog.commit == commit
    assert "using what was fetched last" in pinned.warnings[0]


def test_credentials_are_never_shown(settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}/agents.git"
        with pytest.raises(OracleError, match=f"cannot fetch http://{place}") as caught:
            read_pinned(replace(settings, repo=f"http://bot:s3cret@{place}"))
    assert "s3cret" not in str(caught.value)


def test_credentials_are_never_stored(remote, settings):
    address = "http://bot:s3cret@127.0.0.1/agents.git"
    rewrite = {"KEY_0": f"url.{remote.as_uri()}.insteadOf", "VALUE_0": address, "COUNT": "1"}
    variables = {f"GIT_CONFIG_{name}": value for name, value in rewrite.items()}
    settings = replace(settings, environment=os.environ | variables)
    assert "s3cret" not in repr(read_pinned(replace(settings, repo=address)))
    assert not [
        path for path in settings.home.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ref": "origin/mian"}, "names no branch"),
        ({"config": Path("ops/oracle.yaml")}, "ops/oracle.yaml: not in ORACLE_REPO at HEAD"),
        ({"config": Path("/srv/oracle.yaml")}, "a path inside that repository"),
    ],
)
def test_mistaken_settings(settings, changes, cause):
    with pytest.raises(OracleError, match=cause):
        read_pinned(replace(settings, **changes))


@pytest.mark.parametrize("section", ["credential", 'credential "{address}"'])
def test_the_token_is_never_given_to_a_credential_helper(remote, tmp_path, section):
    git(remote, "update-server-info")

    class Guarded(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"]:
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            return self.end_headers()

    with HTTPServer(("127.0.0.1", 0), partial(Guarded, directory=remote / ".git")) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        config = tmp_path / "gitconfig"
        config.write_text(f"[{section.format(address=f'http://{host}')}]\nhelper = store\n")
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_GLOBAL": str(config)}
        pinned = read_pinned(
            Settings(tmp_path / "home", repo=f"http://x:t0ken@{host}/", environment=environment)
        )
        server.shutdown()
    assert pinned.catalog.agent_name == "Clara"
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"t0ken" in path.read_bytes()] == []
