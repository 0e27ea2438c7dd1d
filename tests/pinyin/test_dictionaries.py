import pytest

import keyfst
from keyfst.pinyin.dictionaries import read_dictionary


@pytest.fixture
def rime(tmp_path):
    """Write a Rime table, and read it."""

    def rime(rows, header="", name="main"):
        path = tmp_path / f"{name}.dict.yaml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"# Rime\n---\nname: t\n{header}\n...\n{rows}", "utf-8")
        return {
            word: {" ".join(reading): round(share, 2) for reading, share in shares.items()}
            for word, shares in read_dictionary(path).items()
        }

    return rime


def test_libime_and_rime_dictionaries_agree(tmp_path):
    (tmp_path / "libime").write_text("行 xing 0\n行 hang -0.60206\n省略 sheng'lve 0\n", "utf-8")
    (tmp_path / "rime").write_text(
        "# Rime\n---\nname: x\n...\n行\txing\t80%\n行\thang\t20%\n省略\tsheng lue\n", "utf-8"
    )
    for name in ("libime", "rime"):
        entries = read_dictionary(tmp_path / name)
        assert entries == {
            "行": {("xing",): pytest.approx(0.8), ("hang",): pytest.approx(0.2)},
            "省略": {("sheng", "lve"): 1},
        }


def test_an_imported_model_uses_its_dictionary(run, tmp_path):
    (tmp_path / "lm").write_text(
        "\\data\\\nngram 1=3\n\\1-grams:\n-0.5 你\n-0.5 好\n-3 <unk>\n\\end\\\n", "utf-8"
    )
    (tmp_path / "words").write_text("你 ni 0\n好 hao 0\n魑魅 chi'mei 0\n手机壳\n", "utf-8")
    run(
        "pinyin",
        "build",
        "--arpa",
        tmp_path / "lm",
        "--dictionary",
        tmp_path / "words",
        "-o",
        tmp_path / "m",
    )
    assert (
        run("pinyin", "convert", "nihaochimeishoujike", "-m", tmp_path / "m", "--gpt", "none").out
        == "你好魑魅手机壳\n"
    )


@pytest.mark.parametrize(
    "text",
    ["银行\tyin hang\t10\n", 'My words\r\nword;pinyin;weight\r\n"银行";"Yin Hang";1.0E+01\r\n'],
)
def test_dictionaries_as_people_save_them(tmp_path, text):
    (tmp_path / "words").write_text(text, "utf-8", newline="")
    assert read_dictionary(tmp_path / "words") == {"银行": {("yin", "hang"): 1}}


def test_a_count_of_zero_is_no_logarithm(rime):
    assert rime("的\tde\t100%\n的\tdi\t0\n说\tshuo\t1\n说\tshui\t0\n行\txing\t90%\n行\thang\n") == {
        "的": {"de": 1, "di": 0},
        "说": {"shuo": 1, "shui": 0},
        "行": {"xing": 0.9, "hang": 0.1},
    }


def test_an_entry_without_a_code_is_read_by_its_characters(rime):
    entries = rime("银\tyin\n行\txing\t60\n行\thang\t40\n行\theng\t0\n银行\n行行\t\t7\n手机\n")
    assert entries["银行"] == {"yin xing": 0.6, "yin hang": 0.4}
    assert (len(entries["行行"]), entries["手机"]) == (4, {})


def test_columns_come_in_the_headers_order(rime):
    rows = "3\tlǜ\t绿\tx\n1\tlu4\t绿\tx\n"
    assert rime(rows, "columns: [weight, code, text, stem]") == {"绿": {"lv": 0.75, "lu": 0.25}}


def test_imported_tables_are_read_once_with_their_own_columns(rime):
    rime("shou\t手\n", "columns:\n  - code\n  - text", "parts/characters")
    assert rime("机\tji\n手机\n", "import_tables:\n  - parts/characters  # Common.\n  - main") == {
        "机": {"ji": 1},
        "手机": {"shou ji": 1},
        "手": {"shou": 1},
    }


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ("手\tshou\n", "import_tables: [gone]", "no .*gone.dict.yaml"),
        ("手\tshou\n", "columns: [text", "header"),
        ("手\tshou\tmany\n", "", "line 6"),
        ("手\tshou\t-1\n", "", "line 6"),
    ],
)
def test_a_faulty_table_names_the_cause(rime, rows, header, message):
    with pytest.raises(keyfst.InputError, match=message):
        rime(rows, header)
