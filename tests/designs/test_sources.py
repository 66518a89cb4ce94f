from pathlib import Path

import pytest
from documents import needs_pdfium, pdf

import saccadia as sc
from saccadia.designs.sources import Document, find_designs


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_designs_keep_their_order_and_get_names_that_files_can_have():
    addresses = ["http://me:secret@localhost:81/a?v=1", "http://localhost:81/a/v=1"]
    found = find_designs(["b/index.HTML", addresses[0], "a.png", "a/index.HTML", *addresses])
    assert list(found.items()) == [
        ("b/index.HTML", Document("html", Path("b/index.HTML"))),
        ("localhost_81_a_v=1", Document("html", addresses[0])),
        ("a.png", Path("a.png")),
        ("a/index.HTML", Document("html", Path("a/index.HTML"))),
        ("localhost_81_a_v=1 2", Document("html", addresses[1])),
    ]


def test_a_files_url_is_that_file(tmp_path):
    file = tmp_path / "a b.svg"
    assert find_designs(file.as_uri()) == {"a b.svg": Document("svg", file)}


@needs_pdfium
def test_each_page_of_a_pdf_is_a_design():
    Path("one.pdf").write_bytes(pdf(""))
    Path("two.pdf").write_bytes(pdf("", ""))
    assert list(find_designs(".")) == ["one.pdf", "two.pdf#page=1", "two.pdf#page=2"]
    assert find_designs("two.pdf#page=2") == {"two.pdf#page=2": Document("pdf", Path("two.pdf"), 2)}


def test_a_folder_stands_for_its_documents_only_if_it_has_no_images():
    Path("a.html").touch()
    Path("report.html").write_text('<meta name="generator" content="Saccadia 0.1.0">')
    Path("a.html.heatmap.png").touch()
    assert list(find_designs(".", results=(".heatmap.png",))) == ["a.html"]
    assert list(find_designs(".")) == ["a.html.heatmap.png"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("localhost:8000", "begin an address with http://"),
        ("http://", "not a web address"),
        ("http://[", "not a web address"),
        ("a.pdf#page=0", "count from 1"),
        ([], "at least one"),
    ],
)
def test_a_mistake_is_named(source, cause):
    with pytest.raises(sc.InputError, match=cause):
        find_designs(source)
