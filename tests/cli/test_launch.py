import pytest

from algstat_widgets import cli


def test_copy_never_overwrites_a_notebook(tmp_path, capsys):
    directory = tmp_path / "my course"
    cli.main([str(directory), "--copy-only"])
    edited, deleted, *_ = sorted(directory.iterdir())
    edited.write_text("my answers")
    deleted.unlink()
    cli.main([str(directory), "--copy-only"])
    assert edited.read_text() == "my answers"
    assert deleted.read_bytes() == cli.list_chapter_paths()[1].read_bytes()
    assert capsys.readouterr().out.count("Kept your") == 1


def test_uncreatable_directory_is_reported(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        cli.main([str(tmp_path / "file" / "course"), "--copy-only"])
    assert "Cannot copy the course to" in capsys.readouterr().err
