"""The few GitHub calls that a held pull request needs. None of them merges."""

import base64
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx

from oracle_pipeline.adapters.github_faults import RateLimited, Refused, Unavailable

TIMEOUT_SECONDS = 30
PAUSES = (0.2, 0.6, 1.5)  # seconds before each repeat of a call that is safe to repeat
DEFAULT_WAIT = 60

_MUTATION = (
    "mutation($pullRequestId: ID!) { %s(input: {pullRequestId: $pullRequestId}) { clientMutationId } }"
)
_tls = cache(httpx.create_ssl_context)  # loading the certificates takes longer than most calls


@dataclass(frozen=True, slots=True)
class PullRequest:
    number: int
    node_id: str
    url: str
    open: bool
    draft: bool
    auto_merge: bool
    labels: tuple[str, ...]
    created_at: datetime | None
    merged_at: datetime | None
    closed_at: datetime | None
    changed_files: int  # 0 where it was read from a list


class GitHub:
    def __init__(self, api_url: str, token: str, repository: str) -> None:
        self.repository = repository
        api_url = api_url.rstrip("/")
        self._repo_url = f"{api_url}/repos/{repository}"
        # Enterprise Server has REST under /api/v3 and GraphQL at /api/graphql.
        self._graphql_url = f"{api_url.removesuffix('/v3')}/graphql"
        self._headers = {"Authorization": f"Bearer {token.strip()}", "Accept": "application/vnd.github+json"}
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True, verify=_tls())

    def close(self) -> None:
        self._client.close()

    def find_pull(self, branch: str) -> PullRequest | None:
        """The branch's own pull request, in any state: a merged one, else an open one, else the newest."""
        query = {"head": f"{self.repository.split('/')[0]}:{branch}", "state": "all", "per_page": "100"}
        found: list[PullRequest] = []
        for page in count(1):
            response = self._send("GET", f"{self._repo_url}/pulls", params=query | {"page": str(page)})
            found += [_pull(item) for item in _json(response) if self._is_from(item, branch)]
            if "next" not in response.links:
                break
        return max(found, key=lambda pull: (bool(pull.merged_at), pull.open, pull.number), default=None)

    def read_pull(self, number: int, branch: str) -> PullRequest | None:
        found = self._find(f"pulls/{number}")
        return _pull(found) if found else self.find_pull(branch)

    def create_pull(self, title: str, body: str, branch: str, base: str, draft: bool) -> PullRequest:
        """Sent once only: after an unclear answer, the caller looks before it tries again."""
        fields = {"title": title, "body": body, "head": branch, "base": base, "draft": draft}
        return _pull(_json(self._send("POST", f"{self._repo_url}/pulls", json=fields, pauses=())))

    def branch_head(self, branch: str) -> str | None:
        found = self._find(f"git/ref/heads/{quote(branch)}")
        return str(found["object"]["sha"]) if found else None

    def default_branch(self) -> str | None:
        return (self._find("") or {}).get("default_branch")

    def tree_of(self, commit: str) -> str | None:
        found = self._find(f"git/commits/{commit}")
        return str(found["tree"]["sha"]) if found else None

    def file_differs(self, commit: str, path: str, content: bytes, blob: str) -> bool:
        found = self._find(f"contents/{quote(path)}", ref=commit)
        # Above 1 MB the content is empty, and only the blob's id is left to compare.
        return (
            bool(found) and found.get("sha") != blob and base64.b64decode(found.get("content", "")) != content
        )

    def tree_entry(self, path: str, mode: str, data: bytes) -> dict[str, str]:
        entry = {"path": path, "mode": mode, "type": "blob"}
        try:
            return entry | {"content": data.decode()}
        except UnicodeDecodeError:
            blob = self._post("git/blobs", content=base64.b64encode(data).decode(), encoding="base64")
            return entry | {"sha": blob["sha"]}

    def create_commit(
        self, parent: str, tree: str, entries: Sequence[Mapping[str, str]], **fields: Any
    ) -> str:
        new_tree = self._post("git/trees", base_tree=tree, tree=list(entries))["sha"]
        return str(self._post("git/commits", tree=new_tree, parents=[parent], **fields)["sha"])

    def create_branch(self, branch: str, commit: str) -> None:
        """A branch that is already there is left as it is."""
        try:
            self._post("git/refs", ref=f"refs/heads/{branch}", sha=commit)
        except Refused as refusal:
            if "already exists" not in refusal.reason:
                raise

    def create_label(self, name: str, description: str) -> None:
        self._post("labels", name=name, description=description, color="d93f0b")

    def add_label(self, pull: PullRequest, name: str) -> None:
        self._post(f"issues/{pull.number}/labels", labels=[name])

    def comment(self, number: int, text: str) -> None:
        """Sent once only, so that an unclear answer cannot post it twice."""
        self._send("POST", f"{self._repo_url}/issues/{number}/comments", json={"body": text}, pauses=())

    def disable_auto_merge(self, pull: PullRequest) -> None:
        self._mutate("disablePullRequestAutoMerge", pull)

    def convert_to_draft(self, pull: PullRequest) -> None:
        self._mutate("convertPullRequestToDraft", pull)

    def _is_from(self, item: Mapping[str, Any], branch: str) -> bool:
        """The server's filter is not trusted: a fork can have a branch of the same name."""
        # A renamed repository answers under its new name, which is then the base's.
        ours = {self.repository.lower(), _repository_of(item.get("base"))} - {""}
        return bool(item["head"]["ref"] == branch) and _repository_of(item["head"]) in ours

    def _mutate(self, name: str, pull: PullRequest) -> None:
        query = _MUTATION % name
        response = self._send(
            "POST", self._graphql_url, json={"query": query, "variables": {"pullRequestId": pull.node_id}}
        )
        if _json(response).get("errors"):
            raise Refused(name, response.status_code, _reason(response))

    def _find(self, path: str, **query: str) -> Any:
        try:
            return _json(self._send("GET", f"{self._repo_url}/{path}".rstrip("/"), params=query))
        except Refused as refusal:
            if refusal.status in (404, 422):
                return None
            raise

    def _post(self, path: str, **fields: Any) -> Any:
        return _json(self._send("POST", f"{self._repo_url}/{path}", json=fields))

    def _send(
        self, method: str, url: str, pauses: Sequence[float] = PAUSES, **options: Any
    ) -> httpx.Response:
        for pause in pauses:
            try:
                return self._send_once(method, url, **options)
            except RateLimited as limit:
                limit.wait_or_raise()
            except Unavailable:
                time.sleep(pause)
        return self._send_once(method, url, **options)

    def _send_once(self, method: str, url: str, **options: Any) -> httpx.Response:
        call = f"{method} {url.removeprefix(self._repo_url).lstrip('/').rpartition('://')[2]}"
        try:
            response = self._client.request(method, url, headers=self._headers, **options)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Only the kind: the text of an error about a header would repeat the token.
            raise Unavailable(f"GitHub did not answer {call}: {type(error).__name__}") from None
        if (wait := _rate_limit(response)) is not None:
            raise RateLimited(wait)
        if response.is_server_error:
            raise Unavailable(f"GitHub answered {call} with {response.status_code}")
        if not response.is_success:
            raise Refused(call, response.status_code, _reason(response))
        return response


def _rate_limit(response: httpx.Response) -> float | None:
    """Seconds to wait, if this answer is a rate limit. Either limit may come as 403 or 429."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(0.0, int(headers["x-ratelimit-reset"]) - time.time())
    return DEFAULT_WAIT if response.status_code == 429 or "rate limit" in _reason(response).lower() else None


def _reason(response: httpx.Response) -> str:
    """The useful part is often inside `errors`, under a message of "Validation Failed"."""
    try:
        body = response.json()
        parts = [body.get("message"), *map(_error_text, body.get("errors", ()))]
    except (ValueError, AttributeError):
        return response.reason_phrase
    return " ".join("; ".join(filter(None, parts)).split())[:300]


def _error_text(error: str | Mapping[str, str]) -> str:
    if isinstance(error, str):
        return error
    return error.get("message") or f"{error.get('field')} is {error.get('code')}"


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise Unavailable("GitHub's answer was not JSON; check ORACLE_GITHUB_URL") from None


def _repository_of(end: Mapping[str, Any] | None) -> str:
    return str(((end or {}).get("repo") or {}).get("full_name", "")).lower()


def _pull(item: Mapping[str, Any]) -> PullRequest:
    def time_at(key: str) -> datetime | None:
        return datetime.fromisoformat(item[key]) if item.get(key) else None

    return PullRequest(
        number=item["number"],
        node_id=item.get("node_id") or "",
        url=item["html_url"],
        open=item["state"] == "open",
        draft=bool(item.get("draft")),
        auto_merge=item.get("auto_merge") is not None,
        labels=tuple(label["name"].lower() for label in item.get("labels") or ()),
        created_at=time_at("created_at"),
        merged_at=time_at("merged_at"),
        closed_at=time_at("closed_at"),
        changed_files=item.get("changed_files") or 0,
    )
