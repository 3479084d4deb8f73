import html
import re

import pytest

import fpdist
from fpdist import UsageError
from fpdist.present.notebook import display


def cells(shown):
    rows = re.findall("<tr>(.*?)</tr>", shown._repr_html_())
    return [list(map(html.unescape, re.findall("<t[dh][^>]*>(.*?)</t", row))) for row in rows]


def test_a_result_shows_its_best_rules_by_name_whatever_was_asked_before(result):
    fresh = result.with_rules()
    assert len(result.rules) == len(result.to_pandas()) == 6
    assert result._repr_html_() == fresh._repr_html_()
    assert repr(result).splitlines()[0] == (
        "<10 frequent itemsets of 200 baskets at count 5, and 6 rules at confidence 0.5>"
    )
    assert cells(result)[:3] == [
        ["baskets with", "also have", "baskets", "confidence", "lift"],
        ["<b>gin</b>", '"tonic, dry"', "45", "81.8%", "2.52"],
        ["4", "tea", "30", "85.7%", "2.86"],
    ]
    assert "<b>" not in result._repr_html_()


def test_a_result_shows_what_was_read_also_after_loading(result, tmp_path):
    result.save(tmp_path / "result")
    shown = html.unescape(result._repr_html_())
    assert "The median basket has 1 item, and the largest has 3." in shown
    assert '"tonic, dry" (32.5%), 5 (32.5%), tea (30%), <b>gin</b> (27.5%), 4 (17.5%).' in shown
    assert fpdist.load(tmp_path / "result")._repr_html_() == result._repr_html_()


def test_advice_is_shown_and_can_be_asked_for(baskets, result):
    empty = fpdist.mine(baskets)
    assert empty.advice.startswith("No two items are together in 60 of the 200 baskets. With min_")
    assert result.advice is None


def test_showing_names_the_cause_of_few_rules_without_mining_again(baskets, monkeypatch):
    empty = fpdist.mine(baskets)
    monkeypatch.delattr("fpdist.model.advice.trials.fp_growth")
    cause = "No two items are together in 60 of the 200 baskets. Ask for its advice"
    assert cause in repr(empty)
    assert cause in empty._repr_html_()
    unsure = fpdist.mine(baskets, min_count=30, min_confidence=0.9)
    assert "No rule reaches a confidence of 0.9. With min_confidence" in repr(unsure)


def test_showing_never_fails_and_makes_no_huge_table(baskets, monkeypatch):
    limited = fpdist.mine(baskets, min_count=5, min_confidence=0, max_rules=1)
    assert "There are more than 1 rules" in repr(limited)
    monkeypatch.setattr(display, "MOST_TO_DISPLAY", 9)
    assert repr(limited.with_rules()).startswith("<10 frequent itemsets of 200 baskets at count 5>")


def test_a_comparison_leads_with_what_moves_most_baskets(comparison):
    head, first, *_ = cells(comparison)
    assert head == ["baskets with", "support before", "support after", "extra baskets"]
    assert first == ["<b>gin</b>", "27.50%", "52.56%", "+98"]
    assert "200 baskets before and 390 after" in repr(comparison)


def test_a_comparison_is_saved_like_a_result(comparison, tmp_path):
    comparison.save(tmp_path / "changes")
    loaded = fpdist.load(tmp_path / "changes")
    assert (loaded.rules, loaded._repr_html_()) == (comparison.rules, comparison._repr_html_())
    with pytest.raises(UsageError, match="overwrite"):
        comparison.save(tmp_path / "changes")
    comparison.save(tmp_path / "changes", overwrite=True)


def test_a_uri_is_not_taken_for_a_local_path(result, comparison, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for call in (result.save, result.report, comparison.save, comparison.report, fpdist.load):
        with pytest.raises(UsageError, match="not a local path"):
            call("s3a://bucket/rules.html")
    assert list(tmp_path.iterdir()) == []


def test_reports_show_themselves_and_are_written(result, comparison, baskets, tmp_path):
    pages = [
        result.report(tmp_path / "0.html"),
        result.report(tmp_path / "1.html", evaluate_on=baskets[:100]),
        comparison.report(tmp_path / "2.html"),
    ]
    for number, page in enumerate(pages):
        assert (tmp_path / f"{number}.html").read_bytes() == page.html.encode()
        assert page._repr_html_().startswith("<iframe")
        assert "tonic, dry" in page.html
    assert ["100 new baskets" in page.html for page in pages] == [False, True, False]
    (tmp_path / "mine.html").write_text("someone's page")
    with pytest.raises(UsageError, match=r"mine\.html"):
        result.report(tmp_path / "mine.html")
    with pytest.raises(UsageError, match="evaluate_on"):
        result.report(where="day > 3")


@pytest.mark.slow
def test_the_spark_model_has_them_too(spark, baskets, tmp_path):
    frame = spark.createDataFrame([(b,) for b in baskets], "items array<long>")
    estimator = fpdist.FPGrowth(minCount=30, minConfidence=0.9)
    model = estimator.fit(frame)
    assert model.advice() == (
        "No rule reaches a confidence of 0.9. Few combinations of items are frequent. "
        "With minCount 2 and minConfidence 0.07, there are at least 11 rules."
    )
    model.setMinConfidence(0.5)
    page = model.report(tmp_path / "rules.html")
    assert (tmp_path / "rules.html").read_bytes() == page.html.encode()
    assert "100 new baskets" in model.report(evaluateOn=frame.limit(100)).html
    changes = estimator.compare(frame, frame.where("items[0] < 3"))
    assert cells(changes)[1][0] == "2"
    assert "<title>What changed" in changes.report().html
