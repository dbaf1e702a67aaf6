import pytest

from attrition.core.files import read_text
from attrition.core.files.text import MAX_FILE_BYTES

TEXT = "Café “Zoë” 東京 🙂\nsecond line\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_encoding_with_its_mark_gives_the_same_text(saved, encoding):
    assert read_text(saved("a.txt", f"\ufeff{TEXT}".encode(encoding))) == TEXT


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["prompt\n请介绍一下东京的历史和文化\n", "Привет, как дела?\n"])
def test_utf16_without_a_mark_is_named(saved, refusal, text, encoding):
    assert "UTF-16 with no byte-order mark" in refusal(read_text, saved("a.txt", text.encode(encoding)))


@pytest.mark.parametrize("text", ["a c\u200bat", "prompt\n→ ✓ ★\n\n", '{"a": "\u200b \u200b"}', "charset=cp1252 é"])
def test_utf8_is_never_taken_for_another_encoding(saved, text):
    assert read_text(saved("a.txt", text)) == text


@pytest.mark.parametrize("end", ["\r\n", "\r", "\r\r\n"])
def test_line_ends_become_lf(saved, end):
    assert read_text(saved("a.txt", TEXT.replace("\n", end))) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s £5 – “cheap”…", "cp1252"),
        ("Привет", "cp1251"),
        ("Příliš žluťoučký", "cp1250"),
        ("Miłość", "cp1250"),
        ("Καλημέρα", "cp1253"),
        ("東京の天気", "shift_jis"),
        ("你好世界", "gbk"),
        ("café für", "mac_roman"),
        ("café", "cp850"),
    ],
)
def test_code_pages_are_not_guessed(saved, refusal, text, encoding):
    message = refusal(read_text, saved("a.txt", f"fine\n{text}".encode(encoding)))
    assert message.startswith("a.txt, line 2: ")
    assert "Save it as UTF-8" in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("é\n".encode() + "é\n".encode("cp1252"), "line 2: byte 0xE9 is not UTF-8"),
        ("ab\ncd".encode("utf-16")[:-1], "a.txt: this is a binary or damaged file"),
        (b"one\ntwo\0 three\n", "line 2: found a NUL byte"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
        (b"PK\x03\x04rest", "workbook"),
    ],
)
def test_damaged_and_binary_files_are_refused(saved, refusal, content, expected):
    assert expected in refusal(read_text, saved("a.txt", content))


def test_missing_files_and_folders_are_named(tmp_path, refusal):
    (tmp_path / "folder").mkdir()
    assert refusal(read_text, tmp_path / "gone.txt") == "gone.txt: no such file."
    assert refusal(read_text, tmp_path / "folder") == "folder: this is a folder, not a file."


def test_a_file_past_the_size_limit_is_refused(saved, refusal):
    path = saved("a.txt", "")
    with path.open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    assert "limit of 512 MiB" in refusal(read_text, path)
