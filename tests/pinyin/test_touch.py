"""Pinyin by taps, nine keys and swipes."""

from keyfst.evaluation.error_rates import Tally


def test_chinese_is_counted_by_characters():
    tally = Tally()
    tally.add("我用wifi上网", "我用 WiFi 上往")
    summary = tally.summary()
    assert (summary["words"], summary["errors"], summary["wer"], summary["cer"]) == (5, 1, 20, 12.5)
