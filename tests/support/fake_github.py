"""A GitHub on loopback, with the real one's awkward habits. Its objects and refs are a real bare repository.

with FakeGitHub(folder, checkout) as github:      # a copy of the checkout is "pushed" to it
    os.environ.update(github.env)                 # the catalog needs `github: acme/agents`
    github.fail_randomly(0.2, seed=1)             # and 0 to stop
    github.fail_next("POST", "pulls", "hang_up_after")
"""

import base64
import json
import os
import random
import re
import subprocess
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "ghp_loopbackOnlyToken"
# "_after" faults strike once the write is stored. The last two only affect the calls that they name.
FAULTS = (
    "500", "502_after", "hang_up", "hang_up_after", "retry_after_403", "retry_after_429", "exhausted_403",
    "exhausted_429", "empty_lookup", "label_ignored",
)  # fmt: skip


class Answer(Exception):
    def __init__(self, status, body, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


def _invalid(**error):
    return Answer(422, {"message": "Validation Failed", "errors": [{"resource": "PullRequest", **error}]})


def _not_found():
    return Answer(404, {"message": "Not Found"})


def _stamp(moment=None):
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")


class FakeGitHub:
    def __init__(self, folder, checkout, repository="acme/agents"):
        self.folder, self.repository = folder, repository
        subprocess.run(["git", "clone", "-q", "--bare", str(checkout), str(folder)], check=True)
        self.pulls = []
        self.requests = []  # (method, path below the repository)
        self.labels = set()
        self.drafts_allowed = True
        self.labelling = "works"  # or "forbidden", or "ignored": success, and no label
        self.auto_merge_on_open = False  # as a merge bot would
        self.auto_merge_stuck = False
        self.filters_by_head = True
        self.page_size = 100
        self.wait = 0  # the seconds that a rate limit asks for
        self.on_request = None  # called with (method, path) before each is handled
        self._planned, self._rate, self._random = [], 0, random.Random(0)
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"ORACLE_GITHUB_URL": self.url, "GITHUB_TOKEN": TOKEN}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail_next(self, method, path, fault, times=1):
        """`path` is a regular expression. Besides FAULTS there is "bare_403", a limit with no headers."""
        self._planned += [(method, path, fault)] * times

    def fail_randomly(self, rate, seed=0):
        self._rate, self._random = rate, random.Random(seed)

    def git(self, *args, input=None, env=None):
        identity = ["-c", "user.name=GitHub", "-c", "user.email=github@example.com"]
        command = ["git", *identity, "--git-dir", str(self.folder), *args]
        done = subprocess.run(command, input=input, env=os.environ | (env or {}), capture_output=True)
        return done.stdout.decode().removesuffix("\n") if done.returncode == 0 else None

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()

    def add_pull(self, branch, repository=None, **fields):
        repository, number = repository or self.repository, len(self.pulls) + 1
        pull = {
            "number": number,
            "node_id": f"PR_{number}",
            "html_url": f"https://github.example/{self.repository}/pull/{number}",
            "state": "open",
            "draft": False,
            "labels": [],
            "auto_merge": {"merge_method": "squash"} if self.auto_merge_on_open else None,
            "created_at": _stamp(),
            "merged_at": None,
            "closed_at": None,
            "head": {"ref": branch, "repo": {"full_name": repository}},
            "base": {"ref": "main", "repo": {"full_name": self.repository}},
        } | fields
        self.pulls.append(pull)
        return pull

    def merge(self, pull, when=None):
        """What a person does. It fast-forwards the base."""
        self.git("update-ref", f"refs/heads/{pull['base']['ref']}", f"refs/heads/{pull['head']['ref']}")
        pull.update(state="closed", merged_at=_stamp(when), closed_at=_stamp(when))

    def decline(self, pull):
        pull.update(state="closed", closed_at=_stamp())

    def serve(self, method, target, headers, body):
        """The answer, or None to hang up."""
        address = urlsplit(target)
        path = unquote(address.path).removeprefix(f"/repos/{self.repository}").strip("/")
        if self.on_request:
            self.on_request(method, path)
        with self._lock:
            self.requests.append((method, path))
            fault = self._fault_for(method, path)
            try:
                self._refuse_early(fault, headers)
                if fault == "hang_up":
                    return None
                result = self._route(method, path, dict(parse_qsl(address.query)) | body, fault)
                answer = Answer(201 if method == "POST" and path != "graphql" else 200, result)
            except Answer as raised:
                answer = raised
        if fault == "502_after":
            return Answer(502, {"message": "Server Error"})
        return None if fault == "hang_up_after" else answer

    def _fault_for(self, method, path):
        for planned in self._planned:
            if planned[0] == method and re.fullmatch(planned[1], path):
                self._planned.remove(planned)
                return planned[2]
        return self._random.choice(FAULTS) if self._random.random() < self._rate else ""

    def _refuse_early(self, fault, headers):
        limited = {"message": "You have exceeded a secondary rate limit."}
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            raise Answer(401, {"message": "Bad credentials"})
        if fault == "500":
            raise Answer(500, {"message": "Server Error"})
        if fault == "bare_403":
            raise Answer(403, limited)
        if fault.startswith("retry_after"):
            raise Answer(int(fault[-3:]), limited, {"retry-after": self.wait})
        if fault.startswith("exhausted"):
            spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + self.wait}
            raise Answer(int(fault[-3:]), {"message": "API rate limit exceeded"}, spent)

    def _route(self, method, path, fields, fault):
        routes = {
            "GET ": lambda _: {"default_branch": "main"},
            "GET pulls": lambda f: [] if fault == "empty_lookup" else self._list_pulls(f),
            r"GET pulls/(\d+)": lambda _, number: self._pull(number),
            "GET git/ref/heads/(.+)": self._read_ref,
            r"GET git/commits/(\w+)": self._read_commit,
            "GET contents/(.+)": self._read_file,
            "POST git/blobs": lambda f: {"sha": self._store(base64.b64decode(f["content"]))},
            "POST git/trees": self._create_tree,
            "POST git/commits": self._create_commit,
            "POST git/refs": self._create_ref,
            "POST pulls": self._create_pull,
            "POST labels": self._create_label,
            r"POST issues/(\d+)/labels": lambda f, n: [] if fault == "label_ignored" else self._label(f, n),
            r"POST issues/(\d+)/comments": lambda f, n: (
                self.pulls[int(n) - 1].setdefault("said", []).append(f) or f
            ),
            "POST graphql": self._graphql,
        }
        for pattern, handle in routes.items():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                return handle(fields, *match.groups())
        raise _not_found()

    def _resolve(self, name):
        if (sha := self.git("rev-parse", "--verify", "-q", name)) is None:
            raise _not_found()
        return sha

    def _pull(self, number):
        if int(number) > len(self.pulls):
            raise _not_found()
        pull = self.pulls[int(number) - 1]
        return pull | {"merged": pull["merged_at"] is not None}

    def _list_pulls(self, query):
        found = [p for p in reversed(self.pulls) if query.get("state", "open") in ("all", p["state"])]
        if ":" in query.get("head", "") and self.filters_by_head:
            owner, branch = query["head"].split(":", 1)
            heads = [(p, p["head"]["ref"], p["head"]["repo"]["full_name"].split("/")[0]) for p in found]
            found = [p for p, *head in heads if head == [branch, owner]]
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        link = f'<{self.url}/repos/{self.repository}/pulls?page={page + 1}>; rel="next"'
        raise Answer(
            200, found[(page - 1) * size : page * size], {"Link": link} if found[page * size :] else {}
        )

    def _read_ref(self, _, branch):
        return {"ref": f"refs/heads/{branch}", "object": {"sha": self._resolve(f"refs/heads/{branch}")}}

    def _read_commit(self, _, sha):
        return {"sha": sha, "tree": {"sha": self._resolve(f"{sha}^{{tree}}")}}

    def _read_file(self, query, path):
        blob = self._resolve(f"{query.get('ref', 'main')}:{path}")
        content = subprocess.check_output(["git", "--git-dir", str(self.folder), "cat-file", "blob", blob])
        return {"sha": blob, "content": base64.b64encode(content).decode() if len(content) < 2**20 else ""}

    def _store(self, data):
        return self.git("hash-object", "-w", "--stdin", input=data)

    def _create_tree(self, fields):
        index = {"GIT_INDEX_FILE": str(self.folder / "scratch-index")}
        self.git("read-tree", fields.get("base_tree", "--empty"), env=index)
        for entry in fields["tree"]:
            blob = entry.get("sha") or self._store(entry["content"].encode())
            self.git("update-index", "--add", "--cacheinfo", entry["mode"], blob, entry["path"], env=index)
        return {"sha": self.git("write-tree", env=index)}

    def _create_commit(self, fields):
        parents = [word for parent in fields.get("parents", ()) for word in ("-p", parent)]
        author = {f"GIT_AUTHOR_{key.upper()}": value for key, value in fields.get("author", {}).items()}
        sha = self.git("commit-tree", fields["tree"], *parents, input=fields["message"].encode(), env=author)
        if sha is None:
            raise Answer(422, {"message": "Parent SHA does not exist or is not a commit object"})
        return {"sha": sha}

    def _create_ref(self, fields):
        if self.git("rev-parse", "--verify", "-q", fields["ref"]):
            raise Answer(422, {"message": "Reference already exists"})
        if self.git("update-ref", fields["ref"], fields["sha"]) is None:
            raise Answer(422, {"message": "Reference update failed"})
        return {"ref": fields["ref"], "object": {"sha": fields["sha"]}}

    def _create_pull(self, fields):
        head, base = fields["head"], fields["base"]
        ours = {"ref": head, "repo": {"full_name": self.repository}}
        for field in ("head", "base"):
            if fields[field] not in self.branches():
                raise _invalid(field=field, code="invalid")
        if any(p["state"] == "open" and p["head"] == ours and p["base"]["ref"] == base for p in self.pulls):
            raise _invalid(code="custom", message=f"A pull request already exists for acme:{head}.")
        if not self.git("rev-list", f"{base}..{head}"):
            raise _invalid(code="custom", message=f"No commits between {base} and {head}")
        if fields.get("draft") and not self.drafts_allowed:
            raise _invalid(code="custom", message="Draft pull requests are not supported in this repository.")
        if len(fields["body"]) > 65536:
            raise _invalid(code="custom", message="body is too long (maximum is 65536 characters)")
        pull = self.add_pull(
            head, title=fields["title"], body=fields["body"], draft=bool(fields.get("draft"))
        )
        pull["base"]["ref"] = base
        return pull

    def _create_label(self, fields):
        if self.labelling == "forbidden":
            raise Answer(403, {"message": "Resource not accessible by personal access token"})
        if fields["name"] in self.labels:
            raise _invalid(field="name", code="already_exists")
        self.labels.add(fields["name"])
        return {"name": fields["name"]}

    def _label(self, fields, number):
        if self.labelling == "forbidden":
            raise Answer(403, {"message": "Resource not accessible by personal access token"})
        labels = self._pull(number)["labels"]
        if self.labelling == "works":
            labels += [{"name": name} for name in fields["labels"] if {"name": name} not in labels]
        return labels

    def _graphql(self, fields):
        pull = next(p for p in self.pulls if p["node_id"] in fields["variables"].values())
        if "disablePullRequestAutoMerge" in fields["query"]:
            if pull["auto_merge"] is None or pull["merged_at"] or self.auto_merge_stuck:
                return {"errors": [{"message": "Can't disable auto-merge for this pull request."}]}
            pull["auto_merge"] = None
        elif "convertPullRequestToDraft" in fields["query"] and self.drafts_allowed:
            pull["draft"] = True
        else:
            return {"errors": [{"message": "Draft pull requests are not supported in this repository."}]}
        return {"data": {}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        answer = self.server.github.serve(self.command, self.path, self.headers, json.loads(data or "{}"))
        if answer is None:
            return
        body = json.dumps(answer.body).encode()
        try:
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(body)} | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # the client was killed

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
