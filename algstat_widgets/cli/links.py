"""Links that open a lecturer's own copy of the course, on Binder or on a JupyterHub."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

_REPOSITORY_URL = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:[^@/\s]+@)?"
    r"(?P<host>[\w-]+(?:\.[\w-]+)+)(?P<port>:\d+(?=/))?[:/]"
    r"(?P<path>[\w.~/-]+?)(?:\.git)?"
    r"(?:(?:/-)?/(?P<view>tree|blob|raw|src|commits?)/(?:(?<=/src/)(?:branch|tag|commit)/)?"
    r"(?P<location>[^\s?#]+?))?/?(?:[?#]\S*)?"
)
_TOP_LEVEL_PATH = re.compile(
    r"/(?:algstat_widgets|benchmarks|binder|docs|notebooks|scripts|tests|README\.md)(?:/.*)?$"
)


def _extract_branch(view: str, location: str) -> str:
    """Return the branch from the "BRANCH/PATH" part of a URL. A branch may contain slashes."""
    branch, match_count = _TOP_LEVEL_PATH.subn("", unquote(location))
    if not match_count and view in ("blob", "raw"):
        return branch.rsplit("/", 1)[0]
    return branch


@dataclass(frozen=True)
class Repository:
    """The host, path and optional branch of a git repository."""

    host: str
    path: str
    branch: str | None

    @classmethod
    def parse(cls, url: str, branch: str | None = None) -> Repository:
        """Parse a browser or clone URL, discarding credentials. `branch` overrides the URL's."""
        match = _REPOSITORY_URL.fullmatch(url.strip())
        if not match:  # the message omits the URL, which may contain a password
            raise ValueError("Expected a repository URL of the form https://HOST/OWNER/NAME.")
        host, path = match["host"].lower().removeprefix("www."), match["path"]
        if match["scheme"] in ("ssh", "git"):  # their host and port are not the web server's
            host = re.sub(r"^(?:alt)?ssh\.", "", host)
        else:
            host += match["port"] or ""
        if host in ("github.com", "bitbucket.org", "codeberg.org"):  # these have no subgroups
            path = "/".join(path.split("/")[:2])
        if not branch and match["location"]:
            branch = _extract_branch(match["view"], match["location"])
        return cls(host, path.partition("/-/")[0], branch)

    @property
    def url(self) -> str:
        """The HTTPS URL of the repository."""
        return f"https://{self.host}/{self.path}"

    def build_binder_url(self, notebook_path: str) -> str:
        """Return the URL that opens `notebook_path` on Binder."""
        repository_spec = {
            "github.com": f"gh/{self.path}",
            "gitlab.com": f"gl/{quote(self.path, safe='')}",
        }.get(self.host, f"git/{quote(self.url, safe='')}")
        query = urlencode({"urlpath": f"lab/tree/{notebook_path}"})
        revision = quote(self.branch or "HEAD", safe="")
        return f"https://mybinder.org/v2/{repository_spec}/{revision}?{query}"

    def build_nbgitpuller_url(self, hub_url: str, notebook_path: str) -> str:
        """Return the URL that pulls the repository into `hub_url` and opens `notebook_path`."""
        root = re.sub(r"/(hub|user)(/.*)?$|/$", "", re.sub(r"^https?://", "", hub_url))
        scheme = "http" if hub_url.startswith("http://") else "https"
        query = {
            "repo": self.url,
            "urlpath": f"lab/tree/{self.path.rpartition('/')[2]}/{notebook_path}",
        }
        query |= {"branch": self.branch} if self.branch else {}
        return f"{scheme}://{root}/hub/user-redirect/git-pull?{urlencode(query)}"


def format_chapter_links(
    url: str, chapter_paths: Sequence[Path], hub_url: str | None, branch: str | None
) -> str:
    """Return each chapter's Binder link and, if `hub_url` is given, its nbgitpuller link."""
    repository, lines = Repository.parse(url, branch), []
    for chapter_path in chapter_paths:
        notebook_path = f"notebooks/{chapter_path.name}"
        lines += [chapter_path.stem, f"  Binder  {repository.build_binder_url(notebook_path)}"]
        lines += (
            [f"  Hub     {repository.build_nbgitpuller_url(hub_url, notebook_path)}"]
            if hub_url
            else []
        )
    return "\n".join(lines if hub_url else [*lines, "For nbgitpuller links, add --hub URL."])
