import pytest

from algstat_widgets import cli
from algstat_widgets.cli.links import Repository

GITHUB = "github.com/owner/course"
GITLAB = "gitlab.com/group/subgroup/course"


@pytest.mark.parametrize(
    ("address", "expected_repository", "expected_branch"),
    [
        (f"https://{GITHUB}/tree/main/notebooks", GITHUB, "main"),
        (f"https://{GITHUB}/tree/teaching/2027/notebooks/", GITHUB, "teaching/2027"),
        (f"https://{GITHUB}/tree/teaching/2027", GITHUB, "teaching/2027"),
        (f"https://{GITHUB}/tree/docs", GITHUB, "docs"),
        (f"https://{GITHUB}/blob/main/notebooks/00_start_here.ipynb", GITHUB, "main"),
        (f"https://{GITHUB}/blob/main/LICENSE#L3", GITHUB, "main"),
        (f"https://{GITHUB}?tab=readme-ov-file#limits", GITHUB, None),
        (f"https://{GITHUB}/settings", GITHUB, None),
        (f"https://{GITLAB}/-/tree/main?ref_type=heads", GITLAB, "main"),
        (f"https://{GITLAB}/-/blob/a%2Fb/README.md", GITLAB, "a/b"),
        (f"https://{GITLAB}/-/issues", GITLAB, None),
        ("https://codeberg.org/o/c/src/branch/main/notebooks", "codeberg.org/o/c", "main"),
        ("https://bitbucket.org/o/c/src/main/", "bitbucket.org/o/c", "main"),
        ("ssh://git@git.example:2222/owner/course.git", "git.example/owner/course", None),
        ("ssh://git@ssh.github.com:443/owner/course.git", GITHUB, None),
        ("https://git.example:8443/owner/src", "git.example:8443/owner/src", None),
    ],
)
def test_address_gives_repository_and_branch(address, expected_repository, expected_branch):
    repository = Repository.parse(address)
    assert repository.url == f"https://{expected_repository}"
    assert repository.branch == expected_branch


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/owner/course",
        "github.com/owner/course/",
        "git@github.com:owner/course.git",
        "https://name:secret@github.com/owner/course.git",
    ],
)
def test_command_prints_binder_and_nbgitpuller_links(address, capsys):
    cli.main(["--links", address, "--hub", "https://hub.example/hub/home", "--branch", "a/b"])
    _, binder, hub, *_ = capsys.readouterr().out.splitlines()
    start = "notebooks%2F00_start_here.ipynb"
    assert binder.endswith(f"/v2/gh/owner/course/a%2Fb?urlpath=lab%2Ftree%2F{start}")
    assert hub.split()[1] == (
        "https://hub.example/hub/user-redirect/git-pull?repo=https%3A%2F%2Fgithub.com%2Fowner"
        f"%2Fcourse&urlpath=lab%2Ftree%2Fcourse%2F{start}&branch=a%2Fb"
    )
