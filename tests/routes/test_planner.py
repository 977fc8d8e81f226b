import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.sources.clock import minutes_long, minutes_of_day
from tests.routes import towns

PLACES = towns.places(14).set_index("item", drop=False)
IDS = st.sampled_from(list(PLACES.index))


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return towns.answers(tmp_path_factory.mktemp("town"), PLACES)


def walk(one, other):
    north = (PLACES["lat"][one] - PLACES["lat"][other]) * 111.2
    east = (PLACES["lon"][one] - PLACES["lon"][other]) * 111.2 * np.cos(np.radians(50.01))
    return np.hypot(north, east) * 1.3 / 4.5 * 60


@settings(max_examples=80)
@given(
    start=IDS,
    end=st.none() | IDS,
    at=st.integers(6, 13),
    limit=st.fixed_dictionaries({"budget": st.integers(2, 9).map("{}h".format)})
    | st.fixed_dictionaries({"stops": st.integers(2, 6)}, optional={"budget": st.just("7h")}),
    must=st.lists(IDS, max_size=2),
    avoid=st.lists(IDS, max_size=2),
    types=st.sampled_from([[], ["park"], ["park", "Museum"]]),
)
def test_no_route_breaks_a_constraint(town, start, end, at, limit, must, avoid, types):
    try:
        routes = town.route(
            start=start,
            end=end,
            at=f"{at}:00",
            must=must,
            avoid=avoid,
            types=types,
            alternatives=2,
            **limit,
        )
    except UserError:
        event("refused")
        return
    for _, route in routes.groupby("route"):
        places, visits = list(route["place"]), route.dropna(subset="enjoyment")
        assert places[0] == start
        assert end in (None, places[-1])
        assert set(must) <= set(places)
        assert not set(avoid) & set(places)
        assert visits["place"].is_unique
        assert not {start, end} & set(visits["place"])
        assert len(set(places)) == limit.get("stops", len(set(places)))
        here, now = start, 60 * at
        for stop in route[1:].itertuples():
            place, arrive = PLACES.loc[stop.place], minutes_of_day(stop.arrive)
            assert arrive - now == pytest.approx(walk(here, stop.place) + 0.5, abs=0.6)
            here, now = stop.place, minutes_of_day(stop.depart or stop.arrive)
            if stop.depart:
                assert now - max(arrive, minutes_of_day(place["opens"])) == place["stay"]
                assert now <= minutes_of_day(place["closes"])
                assert types != ["park"] or place["kind"] == "park" or stop.place in must
        assert now - 60 * at <= minutes_long(limit.get("budget", "24h"))


def test_it_picks_the_most_enjoyable_and_alternatives_differ(tmp_path):
    always_open = towns.answers(tmp_path, PLACES, {"lat": "lat", "lon": "lon"})
    routes = always_open.route(start="i13", stops=4, alternatives=3)
    chosen = [frozenset(route["place"][1:]) for _, route in routes.groupby("route")]
    assert chosen[0] == {"i0", "i1", "i2"}
    assert len(set(chosen)) == 3
    assert not {"i0", "i1"} & set(
        always_open.route(history=["i0", "<Place 1>"], start="i13", stops=4)["place"]
    )


def test_each_type_that_is_asked_for_is_in_the_day(tmp_path):
    table = PLACES.assign(kind=["park"] * 12 + ["museum"] * 2)
    route = towns.answers(tmp_path, table, {"lat": "lat", "lon": "lon", "category": "kind"}).route(
        start="i5", stops=3, types=["park", "museum"]
    )
    assert sorted(route["category"][1:]) == ["museum", "park"]


def test_a_name_that_several_places_have_is_refused(tmp_path):
    town = towns.answers(tmp_path, PLACES.assign(title=["Temple", "Temple", *PLACES["title"][2:]]))
    with pytest.raises(UserError, match="could be any of: place:i0, place:i1"):
        town.route(start="i5", budget="5h", avoid="temple")


def test_opening_hours_run_past_midnight(tmp_path):
    town = towns.answers(tmp_path, PLACES.assign(opens="18:00", closes="3:00"))
    assert town.route(start="i5", at="0:30", stops=2)["depart"][1] < "03:00"
    assert town.route(start="i5", at="23:50", stops=2)["depart"][1].endswith("+1")


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({}, "needs a budget"),
        ({"budget": "6h", "avoids": "i1"}, "did you mean 'avoid'"),
        ({"budget": "6"}, "not a length of time"),
        ({"budget": "6h", "at": "25:00"}, "not a time of day"),
        ({"budget": "6h", "start": "nowhere"}, "unknown place 'nowhere'"),
        ({"budget": "6h", "types": "prak"}, "did you mean 'park'"),
        ({"budget": "2m", "end": "i1"}, "over the budget"),
        ({"budget": "15m", "must": "i1"}, "must be visited, but would not fit in the budget"),
        ({"budget": "4h", "at": "21:00", "must": "i1"}, "must be visited, but would be closed"),
        ({"budget": "4h", "at": "21:00"}, "13 would be closed"),
        ({"budget": "6h", "must": "i1", "avoid": "i1"}, "both to be visited and to be avoided"),
        ({"stops": 2, "must": ["i1", "i2"]}, "2 stops are too few"),
        ({"stops": 14}, r"only \d+ stops fit in the opening hours, and not 14"),
        (
            {"budget": "24h", "must": list(PLACES.index)},
            "do not fit together in their opening hours",
        ),
    ],
)
def test_an_impossible_request_names_the_cause(town, request_, cause):
    with pytest.raises(UserError, match=cause):
        town.route(**{"start": "i0"} | request_)


def test_the_pyfunc_geojson_and_page_give_the_same_route(town):
    route = town.route(start="i0", budget="5h", must=["i3"])
    asked = pd.DataFrame(
        {"start": ["i0"], "budget": ["5h"], "must": [np.array(["i3"])], "stops": [np.nan]}
    )
    pd.testing.assert_frame_equal(town.predict(asked).drop(columns="request"), route)
    *points, line = json.loads(json.dumps(town.geojson(route), allow_nan=False))["features"]
    expected = PLACES.loc[route["place"], ["lon", "lat"]].to_numpy()
    np.testing.assert_allclose([each["geometry"]["coordinates"] for each in points], expected)
    np.testing.assert_allclose(line["geometry"]["coordinates"], expected)
    page = town.page(route)
    assert "&lt;Place 3&gt;" in page
    assert "<svg" in page
    assert "http" not in page.replace("http-equiv", "")


def test_what_people_visit_between_two_places_beats_mere_popularity(tmp_path):
    days = [["i4", "i9", "i5"], ["i6", "i10", "i7"], ["i0", "i1", "i2"], ["i2", "i1", "i3"]] * 15
    rows = [
        (user, item, 1, 1_700_000_000 + 3600 * step)
        for user, day in enumerate(days)
        for step, item in enumerate(day)
    ]
    events = pd.DataFrame(rows, columns=["user", "item", "rating", "time"])
    town = towns.answers(tmp_path, PLACES, {"lat": "lat", "lon": "lon"}, events)
    for day in days[:2]:
        assert list(town.route(start=day[0], end=day[-1], stops=3)["place"]) == day


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("9:30", 570),
        ("0930", 570),
        ("09:30:00", 570),
        ("9.30 pm", 1290),
        ("12am", 0),
        ("24:00", 1440),
        ("9:75", None),
    ],
)
def test_times_of_day_are_read_as_people_write_them(text, minutes):
    assert minutes_of_day(text) == minutes
