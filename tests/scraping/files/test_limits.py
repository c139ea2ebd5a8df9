import gzip
import io
import lzma
import zipfile

import pytest

from scraping.files import unpacking
from scraping.files.entries import FileError
from tests.scraping.files.samples import DISQUS, WORDPRESS, comments_in, read


def zipped(content, name="export.xml", **others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in {name: content, **others}.items():
            archive.writestr(member, data)
    return file.getvalue()


def xz(content):
    return lzma.compress(content, preset=0)


@pytest.mark.parametrize("pack", [gzip.compress, xz, zipped])
def test_a_compressed_file_reads_like_a_plain_one(tmp_path, pack):
    assert len(comments_in(read(tmp_path, pack(DISQUS.encode())))) == 2


@pytest.mark.parametrize(
    "pack", [gzip.compress, xz, zipped, lambda content: zipped(content, "xl/workbook.xml")]
)
def test_an_archive_bomb_is_refused(tmp_path, pack):
    with pytest.raises(FileError, match="times its size"):
        read(tmp_path, pack(b"\n" * 34 * 2**20))


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", len(WORDPRESS) // 2)
    with pytest.raises(FileError, match="split it"):
        read(tmp_path, gzip.compress(WORDPRESS.encode()))


@pytest.mark.parametrize("kind", ["nested", "external"])
def test_xml_entities_are_refused(tmp_path, kind):
    (tmp_path / "private").write_text("private")
    declarations = {
        "nested": '<!ENTITY e0 "ha">'
        + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)),
        "external": f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">',
    }
    content = DISQUS.replace("<disqus ", f"<!DOCTYPE disqus [{declarations[kind]}]><disqus ")
    with pytest.raises(FileError, match="declares entities"):
        read(tmp_path, content.replace("Diesel.", "&e9;"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"[]", "empty"),
        (gzip.compress(WORDPRESS.encode())[:-30], "cut short"),
        (WORDPRESS[:1500].encode(), "cut short"),
        (b"<html><body><p>Sign in</p></body></html>", "<html>"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a file that can be imported"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as plain xlsx"),
        (zipped(b"a", other=b"b"), "zip of one file"),
        (zipped(b"<broken", "xl/workbook.xml"), "workbook is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, content)
