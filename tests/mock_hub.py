"""A Hugging Face Hub on loopback, with just enough of its HTTP API for the real clients.

Like the Hub, it answers 401 for a repository that is missing or hidden, commits all files or none, and takes
binary and large files through Git LFS. `tests/hub_fixture.py` points the clients at it.
"""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

USER, ORGANISATION = "ada", "maze-lab"
WRITE_TOKEN, READ_TOKEN = "hf_mockwrite", "hf_mockread"
_ROLES = {f"Bearer {WRITE_TOKEN}": "write", f"Bearer {READ_TOKEN}": "read"}
_REPO = r"(?P<repo_id>[^/]+/[^/]+?)"


def _sha1(content):
    return hashlib.sha1(content).hexdigest()


def _in_lfs(path, size):
    return path.endswith((".png", ".parquet")) or size > 10_000_000


def _entry(path, content):
    """For a file in Git LFS, Git has only a pointer."""
    size = len(content)
    entry = {"type": "file", "path": path, "size": size}
    if _in_lfs(path, size):
        entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": size, "pointerSize": 130}
        content = repr(entry["lfs"]).encode()
    return entry | {"oid": _sha1(b"blob %d\0" % len(content) + content)}


def files_in(folder):
    """A folder in the form of `Repo.files`."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)

    @property
    def sha(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        """The newest commit: each file's bytes by its path."""
        return self.commits[self.sha]

    def commit(self, files):
        self.commits[_sha1(repr((len(self.commits), files)).encode())] = files


class Refusal(Exception):
    """The arguments are the status, the message and the X-Error-Code."""


class MockHub(ThreadingHTTPServer):
    """`failures` maps a piece of a URL path to the status that such requests get."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.lfs, self.failures, self.requests = {}, {}, {}, []

    def add(self, repo_id, files, private=False):
        """Commit `files` on top of what the repository holds, creating it if need be."""
        repo = self.repos.setdefault(repo_id, Repo(private))
        repo.commit((repo.files if repo.commits else {".gitattributes": b""}) | files)

    def downloaded(self):
        """The files that were sent since `requests` was last cleared."""
        sent = (request for request in self.requests if request.startswith("GET") and "/resolve/" in request)
        return sorted(unquote(request).split("/resolve/")[1].partition("/")[2] for request in sent)


class _Handler(BaseHTTPRequestHandler):
    ROUTES = (
        ("GET", "/api/whoami-v2", "whoami"),
        ("POST", "/api/validate-yaml", "validate_yaml"),
        ("POST", "/api/repos/create", "create"),
        ("POST", f"/api/datasets/{_REPO}/preupload/main", "preupload"),
        ("POST", f"/api/datasets/{_REPO}/commit/main", "commit"),
        ("POST", f"/api/datasets/{_REPO}/paths-info/(?P<revision>[^/]+)", "paths_info"),
        ("GET", f"/api/datasets/{_REPO}/tree/(?P<revision>[^/]+)/?(?P<folder>.*)", "tree"),
        ("GET", f"/api/datasets/{_REPO}(/revision/(?P<revision>.+))?", "info"),
        ("GET HEAD", f"/datasets/{_REPO}/resolve/(?P<revision>refs/pr/[0-9]+|[^/]+)/(?P<path>.+)", "resolve"),
        ("POST", f"/datasets/{_REPO}.git/info/lfs/objects/batch", "lfs_batch"),
        ("PUT", "/lfs/(?P<oid>.+)", "lfs_put"),
    )

    def log_message(self, *_):
        pass

    def respond(self):
        url = urlsplit(self.path)
        self.query = parse_qs(url.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.role = _ROLES.get(self.headers.get("Authorization"))
        self.reply_headers = {}
        self.server.requests.append(f"{self.command} {url.path}")
        try:
            status, reply = 200, self.route(unquote(url.path))
        except Refusal as refusal:
            status, message, code = refusal.args
            self.reply_headers |= {"X-Error-Message": message, "X-Error-Code": code}
            reply = {"error": message, "url": getattr(self, "repo_url", None)}
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in (self.reply_headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def route(self, path):
        for piece, status in self.server.failures.items():
            if piece in path:
                raise Refusal(status, "Mock failure", "")
        for methods, pattern, name in self.ROUTES:
            if self.command in methods and (match := re.fullmatch(pattern, path)):
                return getattr(self, name)(**match.groupdict())
        raise Refusal(404, "No such route", "")

    def repo(self, repo_id):
        repo = self.server.repos.get(repo_id)
        if repo is None or (repo.private and not self.role):
            raise Refusal(404 if self.role else 401, "Repository not found", "RepoNotFound")
        return repo

    def snapshot(self, repo_id, revision):
        repo = self.repo(repo_id)
        sha = repo.sha if revision in (None, "main") else repo.tags.get(revision, revision)
        if sha not in repo.commits:
            raise Refusal(404, "Invalid rev id", "RevisionNotFound")
        return sha, repo.commits[sha]

    def require_login(self):
        if not self.role:
            raise Refusal(401, "Invalid credentials in Authorization header", "")

    def require_write(self, repo_id):
        self.require_login()
        if self.role != "write" or repo_id.split("/")[0] not in (USER, ORGANISATION):
            raise Refusal(403, "You don't have the rights to write here", "")

    def whoami(self):
        self.require_login()
        return {"name": USER, "orgs": [{"name": ORGANISATION}], "auth": {"accessToken": {"role": self.role}}}

    def validate_yaml(self):
        return {}

    def create(self):
        request = json.loads(self.body)
        assert request["type"] == "dataset"
        repo_id = f"{request['organization']}/{request['name']}"
        self.repo_url = f"{self.server.url}/datasets/{repo_id}"
        self.require_write(repo_id)
        if repo_id in self.server.repos:
            raise Refusal(409, "You already created this dataset repo", "")
        self.server.add(repo_id, {}, request.get("private") or request.get("visibility") == "private")
        return {"url": self.repo_url}

    def info(self, repo_id, revision):
        sha, files = self.snapshot(repo_id, revision)
        siblings = [{"rfilename": path} for path in files]
        whole = {"sha": sha, "private": self.repo(repo_id).private, "siblings": siblings, "xetEnabled": False}
        return {"id": repo_id} | {key: whole[key] for key in self.query.get("expand", whole)}

    def entries(self, repo_id, revision):
        files = self.snapshot(repo_id, revision)[1]
        folders = {str(parent) for path in files for parent in PurePosixPath(path).parents} - {"."}
        return [{"type": "directory", "path": path, "oid": _sha1(path.encode())} for path in folders] + [
            _entry(path, content) for path, content in files.items()
        ]

    def tree(self, repo_id, revision, folder):
        depth = None if self.query.get("recursive", [""])[0].lower() in ("true", "1") else 1
        found = [
            entry
            for entry in self.entries(repo_id, revision)
            if PurePosixPath(folder) in PurePosixPath(entry["path"]).parents[:depth]
        ]
        if not found:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        return found

    def paths_info(self, repo_id, revision):
        paths = parse_qs(self.body.decode()).get("paths", [])
        return [entry for entry in self.entries(repo_id, revision) if entry["path"] in paths]

    def resolve(self, repo_id, revision, path):
        sha, files = self.snapshot(repo_id, revision)
        self.reply_headers["X-Repo-Commit"] = sha
        if path not in files:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        self.reply_headers["ETag"] = f'"{_sha1(files[path])}"'
        return files[path]

    def preupload(self, repo_id):
        self.require_write(repo_id)
        files = json.loads(self.body)["files"]
        for file in files:
            large = _in_lfs(file["path"], file["size"])
            file |= {"uploadMode": "lfs" if large else "regular", "shouldIgnore": False}
        return {"files": files}

    def lfs_batch(self, repo_id):
        self.require_write(repo_id)
        objects = json.loads(self.body)["objects"]
        for one in objects:
            if one["oid"] not in self.server.lfs:
                one["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{one['oid']}"}}
        return {"objects": objects}

    def lfs_put(self, oid):
        assert hashlib.sha256(self.body).hexdigest() == oid
        self.server.lfs[oid] = self.body
        return {}

    def commit(self, repo_id):
        self.require_write(repo_id)
        repo = self.repo(repo_id)
        files = dict(repo.files)
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "header" and value.get("parentCommit", repo.sha) != repo.sha:
                raise Refusal(412, "A commit has happened since", "")
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            if kind == "lfsFile":
                files[value["path"]] = self.server.lfs[value["oid"]]
            if kind == "deletedFile" and files.pop(value["path"], None) is None:
                raise Refusal(404, "A file with this name doesn't exist", "EntryNotFound")
        repo.commit(files)
        return {"commitOid": repo.sha, "commitUrl": f"{self.server.url}/datasets/{repo_id}/commit/{repo.sha}"}
