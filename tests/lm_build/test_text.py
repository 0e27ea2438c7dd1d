import pytest

from keyfst import InputError
from keyfst.lm_build.word_lists import read_word_list


@pytest.mark.parametrize(
    "text",
    [
        "Käse\t5\nBrot\t2",
        "\ufeffword;count\r\nKa\u0308se;5\r\n\r\nBrot;2\r\n",
        'My list\nword,count\n"Käse",5\nBrot,2',
        "Käse 3\nBrot 2\nKäse 2",
        "Groceries\nWord\tCount\nKäse\t5\nBrot\t2\nTotal\t7",
        "word count\nKäse 5\nBrot 2",
        "Käse, 5\nBrot, 2\nBrot Käse\t4\tpair\nmist\tblocked",
        "```\nKäse\t5\nBrot\t2\n```",
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped")
def test_word_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "list").write_text(text, "utf-8", newline="")
    assert read_word_list(tmp_path / "list") == {"Käse": 5, "Brot": 2}


@pytest.mark.parametrize(
    "line", ["Brot\tmany", "Brot\t-1", "Brot\t1.200", "Brot\tnan", "Brot\t1\t2"]
)
def test_a_malformed_word_list_names_the_line(tmp_path, line):
    (tmp_path / "list").write_text(f"Käse\t5\n{line}\n", "utf-8")
    with pytest.raises(InputError, match=r"line 2.*a word on each line"):
        read_word_list(tmp_path / "list")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("My list\na\t5\nb\t2", "line 1 .'My list'.: a title"),
        ("word;count\na;5\nb;2", "line 1 .*heading"),
        ("a\t5\nb\t2\nSum\t7", "line 3 .*total"),
        ("a\t5\n#tag\nb\t2", "line 2 .*comment"),
        ("a\t5\nc\t0\nb\t2", "line 2 .*count of 0"),
    ],
)
def test_no_line_is_skipped_in_silence(tmp_path, text, said):
    (tmp_path / "list").write_text(text)
    with pytest.warns(UserWarning, match=said):
        assert read_word_list(tmp_path / "list") == {"a": 5, "b": 2}


@pytest.mark.parametrize("text", ["Anna\nSmith, John\nCarl", "  12 the\n   3 of", "Brot 1,200"])
def test_a_list_of_another_shape_is_refused(tmp_path, text):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match="a word on each line"):
        read_word_list(tmp_path / "list")


def test_a_spoiled_first_count_is_no_heading(tmp_path):
    (tmp_path / "list").write_text("Brot\tabout 12\nMilch\t3\n")
    with pytest.raises(InputError, match="line 1"):
        read_word_list(tmp_path / "list")


def test_total_is_also_a_word(tmp_path):
    (tmp_path / "list").write_text("the\t9\ntotal\t3\n")
    assert read_word_list(tmp_path / "list") == {"the": 9, "total": 3}
