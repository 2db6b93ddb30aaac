import json

import pandas as pd
import pytest
from figure_checks import HOSTILE, hostile_fit

import bioclust as bc


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    mdata, path = hostile_fit(), tmp_path_factory.mktemp("report") / "report.html"
    bc.report.write(mdata, path)
    return mdata, path


@pytest.fixture
def page(browser, fitted):
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(fitted[1].as_uri())
    yield browser
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [
        each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
    ]
    assert [url for url in requests if not url.startswith(("data:", "chrome:"))] == [fitted[1].as_uri()]


def search(page, text):
    """Each row that a search leaves, as its cells' text."""
    box = page.find_element("id", "search")
    box.clear()
    box.send_keys(text)
    rows = "[...document.querySelectorAll('#clusters tbody tr:not([hidden])')]"
    return page.execute_script(f"return {rows}.map(row => [...row.cells].map(cell => cell.textContent))")


def test_the_page_has_its_verdict_and_figures(page, fitted):
    assert page.find_element("id", "verdict").text == bc.get.diagnostics(fitted[0])["verdict"]
    widths = page.execute_script(
        "return [...document.images].map(each => [each.closest('figure').id, each.naturalWidth])"
    )
    assert {name for name, width in widths if width > 200} == {
        *("consensus", "confidence", "similarity", "agreement", "fused_sizes", "fused_clusters", "inclusion"),
        *("fusion_probabilities", "classes", "association", "chain_agreement", "traces", "densities"),
    }
    assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_a_search_finds_each_cluster_of_an_item(page, fitted):
    item = "sample37"
    labels = bc.get.clusters(fitted[0]).set_index("id").loc[item].dropna()
    fused = bc.get.fused(fitted[0]).query("id == @item").set_index("datasets")["cluster"].dropna()
    rows = search(page, item.upper())
    assert {row[0]: int(row[1]) for row in rows} == pd.concat([labels, fused]).to_dict()
    assert all(row[-1].startswith(item) for row in rows)
    assert len(search(page, f"{item}, no such thing")) == len(rows)
    assert search(page, "no such thing") == []


def test_a_cluster_unfolds_to_all_its_members(page, fitted):
    page.find_element("css selector", "#clusters tbody tr:first-child button").click()
    text = page.find_element("css selector", "#clusters tbody td:last-child").get_attribute("textContent")
    table = bc.get.clusters(fitted[0])
    assert [each in text for each in table["id"]] == (table["consensus"] == 1).tolist()


def test_hostile_names_stay_text(page):
    for name in HOSTILE:
        search(page, name)
        assert page.find_element("css selector", "#clusters tr:not([hidden]) mark").text == name
    assert "<b>rna&amp;" in page.find_element("id", "findings").text
    assert HOSTILE[0] in page.find_element("css selector", ".notice:last-of-type").text
    assert page.execute_script(
        "return [document.scripts.length, document.querySelectorAll('[onerror]').length]"
    ) == [2, 0]
