import zipfile

import pandas as pd
import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.sources.clock import clock
from tests.routes import towns

LINES = pd.DataFrame(
    {
        "code": ["A", "B", "C", "B", "D"],
        "name": ["Alpha", "Beta", "Gamma", "Beta", "Delta"],
        "line": ["Red", "Red", "Red", "Blue", "Blue"],
        "minutes": [None, 3, 5, None, 7],
    }
)
STATIONS = {
    "source": "line.csv",
    "station": "code",
    "name": "name",
    "line": "line",
    "minutes": "minutes",
}
FEED = {
    "stops": "\ufeffstop_id,stop_name,stop_lat,stop_lon\n"
    "A,Alpha,50,10\nB,Beta,50.1,10\nC,Gamma,50.2,10",
    "routes": "route_id,route_short_name\nr,M1",
    "trips": "route_id,service_id,trip_id\n"
    + "\n".join(f"r,week,t{n}" for n in range(5))
    + "\nr,sunday,slow",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    + "".join(
        f"t{n},24:{10 * n + 9:02}:00,24:{10 * n + 9:02}:00,C,10\n"
        f"t{n},23:58:00,24:{10 * n:02}:00,A,1\n"
        f"t{n},24:{10 * n + 4:02}:00,24:{10 * n + 5:02}:00,B,2\n"
        for n in range(5)
    )
    + "slow,9:00:00,9:00:00,A,1\nslow,,,B,2\nslow,9:50:00,9:50:00,C,3",
}


def write_feed(file, tables):
    with zipfile.ZipFile(file, "w") as feed:
        for name, text in tables.items():
            feed.writestr(f"feed/{name}.txt", text)


def by_train(folder, nearest, **network):
    table = towns.places(4).assign(station=nearest, walk=2)
    return towns.answers(folder, table, {"station": "station", "walk": "walk"} | network)


def test_a_list_of_stations_gives_rides_waits_and_changes(tmp_path):
    LINES.to_csv(tmp_path / "line.csv", index=False)
    town = by_train(tmp_path, ["A", "gamma", "D", None], stations=STATIONS)
    route = town.route(start="Gamma", must="i2", stops=1)
    assert list(route["arrive"]) == ["", clock(540 + 4 + 5 + 4 + 7 + 2)]
    assert route["directions"][1] == (
        "Wait 4 min, ride Red 1 stop to Beta [B] (5 min), "
        "wait 4 min, ride Blue 1 stop to Delta [D] (7 min), walk 2 min"
    )
    assert 'class="line"' in town.page(route)
    with pytest.raises(UserError, match="needs coordinates"):
        town.geojson(route)
    with pytest.raises(UserError, match="cannot be reached"):
        town.route(start="A", must="i3", budget="5h")


def test_an_unknown_station_is_named(tmp_path):
    LINES.to_csv(tmp_path / "line.csv", index=False)
    with pytest.raises(UserError, match="'<Place 1>' has an unknown station 'Z'"):
        by_train(tmp_path, ["A", "Z", "D", "D"], stations=STATIONS)


@pytest.mark.parametrize(
    ("more", "wait"),
    [
        ({}, 5),
        (
            {
                "frequencies": "trip_id,start_time,end_time,headway_secs\n"
                + "\n".join(f"t{n},6:00:00,9:00:00,240" for n in range(5))
            },
            2,
        ),
    ],
)
def test_a_feed_gives_the_usual_days_ride_and_wait(tmp_path, more, wait):
    write_feed(tmp_path / "feed.zip", FEED | more)
    town = by_train(tmp_path, ["A", "B", "C", "C"], gtfs="feed.zip")
    route = town.route(start="A", must="i2", stops=1)
    assert (
        route["directions"][1]
        == f"Wait {wait} min, ride M1 2 stops to Gamma [C] (9 min), walk 2 min"
    )
    assert (route["travel_minutes"][1], route["via"][1]) == (wait + 9 + 2, "A|B|C")
    assert town.route(start="B", must="i2", stops=1)["travel_minutes"][1] == wait + 4 + 2


def test_a_feed_that_lacks_a_table_is_refused(tmp_path):
    write_feed(tmp_path / "feed.zip", {"stops": FEED["stops"]})
    with pytest.raises(UserError, match=r"needs a routes\.txt"):
        by_train(tmp_path, ["A"] * 4, gtfs="feed.zip")
