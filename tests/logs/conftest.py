import pytest

import keyfst


@pytest.fixture
def convert(run, tmp_path):
    def convert(source, text, *options, name="data.txt"):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        result = run(
            "convert", tmp_path / name, "--from", source, "-o", tmp_path / "log.jsonl", *options
        )
        return list(
            keyfst.read_log(tmp_path / "log.jsonl")
        ) if result.status == 0 else None, result.err

    return convert
