"""The example of a referee, whose best bid is known from the theory of auctions."""

import pytest

import joust
from support import PROJECT

AUCTION = PROJECT / "configs" / "referee" / "auction.toml"


def test_the_example_reaches_a_verdict(tmp_path):
    joust.run(AUCTION, tmp_path, settings={"referee.strict": True})
    assert joust.load(tmp_path).summary["winner"] == "shrewd"


@pytest.mark.slow
def test_a_league_ranks_the_versions_of_a_bot_by_their_distance_from_the_best_share(tmp_path):
    for launch, share in enumerate([0.97, 0.75], start=1):
        settings = {
            "schedule.format": "league",
            "schedule.pairs": 30 * launch,
            "engine.shrewd.options.share": share,
        }
        joust.run(AUCTION, tmp_path, settings=settings)
    summary = joust.load(tmp_path).summary
    assert [own["engine"] for own in summary["standings"]] == ["shrewd#2", "eager", "shrewd"]
    assert summary["winner"] == "shrewd#2"


@pytest.mark.slow
def test_the_share_is_tuned_to_three_quarters(tmp_path):
    settings = {
        "engine.shrewd.options.share": 0.95,
        "tune.against": "eager",
        "tune.options.share": {"from": 0.55, "to": 0.95, "step": 0.1},
    }
    joust.run(AUCTION, tmp_path, settings=settings)
    assert joust.load(tmp_path).summary["recommended"] == {"share": 0.75}
