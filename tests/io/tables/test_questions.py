"""A column takes a role on evidence. Otherwise the error gives the keywords for each reading."""

import ast
import re
import shlex

import duckdb
import numpy as np
import pandas as pd
import pytest
from networks import arcs, pairs, refusal

import laminet as ln
from laminet.io.tables import table


def readings(message):
    """The keywords that an error offers."""
    offers = re.search(r"Likely: (.*)\. It begins", message)[1].split("; or ")
    calls = (ast.parse(f"f({own.rpartition(' (--')[0]})").body[0].value for own in offers)
    return [{own.arg: ast.literal_eval(own.value) for own in call.keywords} for call in calls]


def test_trips_join_stations_and_not_times(cases):
    net = ln.read(cases / "bike_trips.csv")
    assert list(net.nodes) == ["Ash St", "Birch Av", "Cedar Sq", "Elm Rd"]
    assert (len(pairs(net)), pairs(net)["Ash St", "Birch Av"]) == (6, 4)
    assert pairs(ln.read(pd.read_csv(cases / "bike_trips.csv", parse_dates=[2, 3]))) == pairs(net)


@pytest.mark.parametrize(
    "header",
    [
        "start,end,from,to",
        "from,to,source,target",
        "pickup_datetime,dropoff_datetime,pickup_zone,dropoff_zone",
        "Abfahrt,Ankunft,Von,Nach",
    ],
)
def test_times_are_never_the_ends(write, header):
    rows = [
        f"2024-05-01 08:0{at},2024-05-01 08:0{at + 1},{a},{b}"
        for at, (a, b) in enumerate(["ab", "bc", "ab"])
    ]
    assert pairs(ln.read(write("\n".join([header, *rows])))) == {("a", "b"): 2, ("b", "c"): 1}


def test_a_trip_with_one_end_is_skipped_with_a_note(cases):
    net = ln.read(cases / "bike_blank_end.csv")
    assert len(pairs(net)) == 5
    assert "Skipped 1 row with one end, as 'end_station_name' is empty." in net.notes
    assert pairs(ln.read(cases / "bike_blank_end.csv", where="end_station_name!=")) == pairs(net)


@pytest.mark.parametrize("text", ["from,to,weight\na,b,1\nb,,2\n", "from,to\na,b\n,c\n,d\n"])
def test_a_row_with_one_end_that_would_lose_data_is_an_error(write, text):
    column = re.search(r"where='(\w+!=)'", refusal(write(text)))[1]
    assert pairs(ln.read(write(text), where=column)) == {("a", "b"): 1}


def test_sdmx(cases):
    net = ln.read(cases / "sdmx.csv")
    assert (len(net.nodes), list(net.layers), len(arcs(net))) == (4, ["2019", "2020"], 8)
    assert arcs(net)["2019", "AA", "BB"] == 22


def test_eurostat(cases):
    net = ln.read(cases / "eurostat.tsv")
    assert (list(net.nodes), list(net.layers)) == (["AA", "BB", "CC"], ["2019", "2020"])
    assert [arcs(net)[year, "AA", "BB"] for year in net.layers] == [12, 15]
    assert arcs(net)["2019", "BB", "CC"] == 4


@pytest.mark.parametrize(
    ("column", "values", "kept"),
    [("unit", "NR PC", 1), ("stk_flow", "IMP EXP", 1), ("sex", "F M T", 3)],
)
def test_eurostat_asks_before_it_sums_unlike_things(write, column, values, kept):
    rows = [f"{value},AA,BB\t{at} \t{at} p\n" for at, value in enumerate(values.split(), 1)]
    path = write(f"{column},partner,geo\\TIME_PERIOD\t2019 \t2020 \n" + "".join(rows), "net.tsv")
    assert arcs(ln.read(path, **readings(refusal(path))[0]))["2020", "AA", "BB"] == kept


def test_times_are_not_summed_as_weights(cases):
    path = cases / "time_as_weight.txt"
    message = refusal(path)
    assert "Column '3' only rises" in message
    assert "It begins: '6, 4, 10' / " in message
    net = ln.read(path, **readings(message)[0])
    assert (len(net.nodes), ln.inspect(net).n_edges) == (6, 12)
    assert sum(pairs(net).values()) == len(path.read_text().splitlines())


@pytest.mark.parametrize("times", [(2019, 2020), (20190131, 20200131), (1546300800, 1577836800)])
def test_years_under_an_unknown_heading_are_not_weights(write, times):
    path = write("from,to,Jahr,Menge\na,b,{},5\nb,c,{},7\n".format(*times))
    by_time = readings(refusal(path))[1]
    assert arcs(ln.read(path, **by_time)) == {
        (str(times[0]), "a", "b"): 5,
        (str(times[1]), "b", "c"): 7,
    }


@pytest.mark.parametrize("separator", ",;\t ")
def test_the_dicts_of_networkx_with_any_separator(cases, write, separator):
    text = (cases / "nx_dict.csv").read_text().replace(",", separator)
    net = ln.read(write(text.replace("}", ", 'colour': 'red'}")))
    assert (len(net.nodes), len(pairs(net)), pairs(net)["cy", "di"]) == (4, 5, 7)


def test_a_layer_in_the_dicts_of_networkx(write):
    path = write("a b {'layer': 'x', 'weight': np.float64(2.5)}\na b {'layer': 'y'}\n")
    assert arcs(ln.read(path)) == {("x", "a", "b"): 2.5, ("y", "a", "b"): 1}


def test_a_layer_for_each_row_is_asked_about(write):
    path = write("".join(f"n{at % 3},n{at % 4 + 2},note {at}x\n" for at in range(9)))
    assert len(ln.read(path, **readings(refusal(path))[0]).layers) == 1


@pytest.mark.parametrize("text", [None, "Salem Boston\nNew York Boston\n", "1 2 3 4\n2 3\n3 4 1\n"])
def test_rows_that_differ_in_length(cases, write, text):
    assert "rows differ in length" in refusal(write(text) if text else cases / "spaces.txt")


def test_a_total_is_not_added_to_its_parts(cases):
    path = cases / "comtrade_totals.csv"
    (reading,) = readings(refusal(path))
    assert reading == {"where": "motDesc=TOTAL MOT"}
    found = arcs(ln.read(path, **reading))
    assert (len(found), found["2021", "Aland", "Bland"]) == (6, 100)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("motCode", ["0", "1000", "2100"]),
        ("cmdCode", ["01", "0101", "0102"]),
        ("via", ["Gesamt", "Luft", "See"]),
    ],
)
def test_totals_are_known_by_code_or_by_arithmetic(write, column, values):
    cells = list(zip(values, (100, 30, 70), strict=True))
    rows = [f"2021,{pair},{value},{n}\n" for pair in ("a,b", "b,c") for value, n in cells]
    path = write(f"year,from,to,{column},value\n" + "".join(rows))
    for reading in readings(refusal(path)):
        assert set(pairs(ln.read(path, **reading)).values()) == {100}


def test_units_that_come_late_in_a_large_table_are_seen(write, monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_ROWS", 100)
    rows = [f"2019,n{at},n{at + 1},{unit},5\n" for unit in ("t", "USD") for at in range(400)]
    path = write("year,from,to,unit,value\n" + "".join(rows))
    for source in (path, pd.read_csv(path)):
        assert "'t' and 'USD'" in refusal(source)


def test_the_options_in_a_question_can_be_pasted_after_the_command(write, command):
    path = write('year,from,to,"a $b; c",d\n2019,a,b,1,2\n')
    flags = re.search(r"\((--weight-column '.*?')\)", command("inspect", path)[2])[1]
    assert "weights in 'a $b; c'" in command("inspect", path, *shlex.split(flags))[1]


@pytest.mark.parametrize("ending", ["", "09", "0900", "090000"])
def test_dates_written_as_digits(write, ending):
    path = write(f"time,i,j\n20240304{ending},a,b\n20240305{ending},a,b\n")
    assert list(ln.read(path, time_bin="day").layers) == ["2024-03-04", "2024-03-05"]


def test_na_in_a_wide_table_is_unobserved_and_an_empty_cell_is_no_edge(write):
    net = ln.read(write("from,to,2019,2020\na,b,NA,\nb,c,1,2\nc,a,1,2\n"))
    assert [len(net.unobserved(year).pairs) for year in net.layers] == [1, 0]


@pytest.mark.parametrize("shares", [(0.18, 0.23), (0.02, 0.23), (0.18, 0.6)])
def test_empty_cells_mean_one_thing_in_a_folder(write, tmp_path, shares):
    rng, upper = np.random.default_rng(0), np.triu_indices(20, 1)
    for at, share in enumerate(shares):
        cells = np.zeros((20, 20))
        cells[upper] = np.where(rng.permutation(190) < share * 190, np.nan, 2.5)
        write(pd.DataFrame(cells + cells.T).to_csv(header=False, index=False), f"{at}.csv")
    net, is_missing = ln.read(tmp_path), np.mean(shares) < 0.2
    assert [len(net.unobserved(own).pairs) > 0 for own in net.layers] == [is_missing] * 2
    (note,) = [note for note in net.notes if "empty cells" in note]
    assert ("as unobserved" if is_missing else "as no edge") in note


@pytest.mark.parametrize("index", ["__index_level_0__", "region"])
@pytest.mark.parametrize("is_last", [True, False])
def test_a_labelled_matrix_in_parquet(tmp_path, index, is_last):
    frame = pd.DataFrame({"a": [0, 2, 0], "b": [2, 0, 5], "c": [0, 1, 0]})
    frame.insert(3 * is_last, index, pd.Series(list("abc"), dtype=object))
    duckdb.from_df(frame).write_parquet(str(tmp_path / "net.parquet"))
    expected = {("a", "b"): 2, ("b", "a"): 2, ("b", "c"): 1, ("c", "b"): 5}
    assert pairs(ln.read(tmp_path / "net.parquet")) == expected


@pytest.mark.parametrize(
    "header",
    [
        "[year],[from],[to],[weight],x",
        "(Year),(From),(To),(Weight),x",
        "Survey year, from , to ,Net weight kg,x",
    ],
)
def test_brackets_or_other_words_round_a_known_heading(write, header):
    net = ln.read(write(f"{header}\n2019,a,b,1.5,9\n2020,b,c,2,8\n"))
    assert arcs(net) == {("2019", "a", "b"): 1.5, ("2020", "b", "c"): 2}


def test_what_describes_the_ends_is_no_weight(write):
    net = ln.read(write("year,iso_o,iso_d,gdp_o,gdp_d,trade\n2019,a,b,10,20,3\n"))
    assert arcs(net) == {("2019", "a", "b"): 3}


def test_numbers_that_r_wrote_in_scientific_form(cases):
    assert list(ln.read(cases / "r_1e05.csv").nodes) == ["100000", "100001", "100002", "200000"]


def test_a_stray_cell_beside_the_table(cases, write):
    for path in (cases / "side_sum.xlsx", write("from,to,t,,Sum\na,b,5,,15\na,c,3,,\nb,c,7,,\n")):
        net = ln.read(
            path,
            **({} if path.suffix == ".xlsx" else {"weight_column": "t", "layer_column": False}),
        )
        assert sorted(pairs(net).values()) == [3, 5, 7]
        assert "Left out stray cells under no heading: '15'." in net.notes


def test_titles_with_semicolons(cases):
    net = ln.read(cases / "semicolon_ends.csv")
    assert (list(net.layers), arcs(net)["2021", "Cland", "Aland"]) == (["2020", "2021"], 9)


def test_two_header_rows(cases):
    net = ln.read(cases / "two_header_rows.csv")
    assert (list(net.nodes), list(net.layers)) == (["Aland", "Bland", "Cland"], ["Y2019", "Y2020"])
    assert sorted(arcs(net).values()) == [4, 5, 7, 12, 15]


def test_extra_rows_and_columns_of_a_matrix_are_named(cases, write):
    message = refusal(cases / "input_output.csv")
    assert "a row named 'VALU'" in message
    assert "a column named 'AA_HH', 'BB_HH' and 'TOTAL'" in message
    assert "column named 'Sent'" in refusal(
        write("who,a,b,c,Sent\na,0,1,2,3\nb,1,0,0,1\nc,2,0,0,2\n")
    )


def test_rows_that_may_be_triangles(cases):
    assert "15 columns may be the triangle of a matrix of 6 nodes" in refusal(
        cases / "vectorised.csv"
    )


@pytest.mark.parametrize("n_columns", [2, 3, 4, 5, 8])
@pytest.mark.parametrize("header", [True, False])
def test_time_series_are_called_so(write, n_columns, header):
    series = pd.DataFrame(np.random.default_rng(0).normal(size=(40, n_columns))).add_prefix("roi")
    for source in (write(series.to_csv(header=header, index=False)), series, series.to_numpy()):
        assert "time series" in refusal(source)


@pytest.mark.parametrize("n_events", [2, 3, 4, 8])
@pytest.mark.parametrize("corner", ["", "person"])
def test_a_rectangular_matrix_is_no_table_of_edges(write, n_events, corner):
    cells = np.random.default_rng(0).integers(0, 2, (10, n_events))
    frame = pd.DataFrame(cells).add_prefix("event").add_prefix("p", axis=0).rename_axis(corner)
    assert "a row for each edge" in refusal(write(frame.to_csv()))


def test_two_kinds_of_node_are_told_from_nodes_with_an_attribute(write):
    assert len(pairs(ln.read(write("host,flea\na,x\na,y\nb,x\nb,z\n"), header=True))) == 4
    assert "could be a header or an edge" in refusal(write("host,flea\na,x\na,y\nb,x\nb,z\n"))
    path = write("person,class\na,x\nb,y\nc,x\nd,y\n")
    assert readings(refusal(path)) == [{"from_column": "person", "to_column": "class"}]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Name,Friend 1,Friend 2\na,b,c\nb,a,d\nc,a,b\nd,c,b\n", "More than two columns draw on"),
        ("Al,Bo,Cy\nBo,Al,Di\nCy,Al,Bo\nDi,Cy,Bo\n", "More than two columns draw on"),
        ("1 2 3\n2 1\n3 1 4\n4 3\n", ".adjlist"),
        ("San Jose Fresno 3\nReno Salem 2\nSalem Reno 3\n", "rows differ in length"),
        ("New York San Jose 3\nSan Jose Los Gatos 2\nLos Gatos New York 4\n", "share no name"),
        ("1 2 20\n2 3 20\n1 3 40\n1 2 60\n3 4 80\n", "only rises"),
        ("".join(f"a {end} {at}\n" for end in "bc" for at in range(5, 50, 9)), "only rises"),
        (
            ",,A,A,B\n,,x,y,x\nA,x,0,1,2\nA,y,1,0,2\nB,x,1,2,0\n",
            "2 row(s) and 2 column(s) of labels",
        ),
        (",1,2,3,Total\n1,0,1,2,3\n2,1,0,3,4\n3,2,3,0,5\n", "a column named 'Total'"),
        (",a,b,c\n,t,t,t\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "2 row(s) and 1 column(s) of labels"),
        ("a,b,c,\n0,1,2,a\n1,0,3,b\n2,3,0,c\n", "move them to the first"),
        ("from,to,\na,b,1\nb,c,2\n", "more cells than the table's 2 columns"),
    ],
)
def test_what_cannot_be_a_table_of_edges(write, text, words):
    assert words in refusal(write(text))


@pytest.mark.parametrize(
    "header",
    [
        "Absender,Empfänger,2019,2020",
        "from,to,2019,2020\nCountry,Country,persons,persons",
        "from,to,Persons,\n,,2019,2020",
    ],
)
def test_years_above_a_wide_table(write, header):
    net = ln.read(write(f"{header}\na,b,1,2\nb,c,3,4\n"))
    assert (len(net.nodes), arcs(net)["2019", "a", "b"], arcs(net)["2020", "b", "c"]) == (3, 1, 4)


def test_spans_of_time_are_not_the_ends(write):
    path = write("from,to,who,where\n2001,2005,Al,X\n2003,2009,Bo,X\n2004,2005,Al,Y\n")
    assert readings(refusal(path)) == [{"from_column": "who", "to_column": "where"}]


def test_totals_of_a_matrix_in_any_language(write):
    text = ",a,b,c,Summe\na,0,1,2,3\nb,1,0,3,4\nc,2,3,0,5\nSumme,3,4,5,12\n"
    assert list(ln.read(write(text)).nodes) == ["a", "b", "c"]


def random_edges(n_rows, n_nodes=8):
    rng = np.random.default_rng(0)
    first = rng.integers(n_nodes, size=n_rows)
    second = (first + rng.integers(1, n_nodes, n_rows)) % n_nodes
    return pd.DataFrame({"from": first + 1, "to": second + 1}), rng


def counts(edges):
    return edges.astype(str).groupby(["from", "to"]).size().to_dict()


@pytest.mark.parametrize(
    ("name", "low", "high", "words"),
    [
        ("at", 0, 600_000, "spread evenly"),
        ("hour", 0, 24, "names a moment"),
        ("Monat", 201901, 201912, "years or dates"),
        ("micro", 1_556_807_730_000_000, 1_558_131_682_000_000, "years or dates"),
    ],
)
def test_times_in_no_order_are_not_summed(write, name, low, high, words):
    edges, rng = random_edges(200)
    path = write(edges.assign(**{name: rng.integers(low, high, 200)}).to_csv(index=False))
    assert words in refusal(path)
    assert pairs(ln.read(path, **readings(refusal(path))[0])) == counts(edges)


@pytest.mark.parametrize("header", [True, False])
def test_numbered_waves_are_not_weights_but_repeated_counts_are(write, header):
    edges, rng = random_edges(200)
    edges["Welle"] = rng.integers(1, 4, 200)
    net = ln.read(write(edges.to_csv(index=False, header=header)))
    assert sum(pairs(net).values()) == edges["Welle"].sum()
    path = write(edges.drop_duplicates().to_csv(index=False, header=header))
    net = ln.read(path, **readings(refusal(path))[1])
    assert (list(net.layers), len(arcs(net))) == (["1", "2", "3"], len(edges.drop_duplicates()))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Out,Back,Length", ["2019-05-01 08:0{0},2019-05-01 09:0{0},7{1}"]),
        ("time,duration", ["2019-05-01 08:0{0},7{1}"]),
        ("pmid", ["2131124{1}"]),
        ("city,neutral", ["Rome,TRUE", "Rome,FALSE"]),
    ],
)
def test_what_describes_a_row_is_not_taken_for_its_weight(write, header, rows):
    lines = [
        f"{a},{b},{(rows * 3)[at].format(at, 9 - at)}"
        for at, (a, b) in enumerate(["ab", "bc", "ab"])
    ]
    path = write("\n".join([f"from,to,{header}", *lines]))
    counted, weighed = readings(refusal(path))
    assert pairs(ln.read(path, **counted)) == {("a", "b"): 2, ("b", "c"): 1}
    assert weighed == {"weight_column": header.split(",")[-1]}


@pytest.mark.parametrize(
    "times",
    [
        (3, 5, 4, 9),
        ("2019-01", "2019-02", "2019-02", "2019-04"),
        ("1 May 2019", "2 May 2019", "2 May 2019", "4 May 2019"),
    ],
)
def test_a_spell_joins_people_and_not_its_start_and_end(write, times):
    path = write("start,end,who,whom\n{},{},a,b\n{},{},b,c\n".format(*times))
    assert pairs(ln.read(path)) == {("a", "b"): 1, ("b", "c"): 1}


@pytest.mark.parametrize(
    "header",
    [
        "Trade Value in 1000 USD,Qty",
        "Value of trade,NetWeight in KGM",
        "r,p.value",
        "seats,distance",
    ],
)
def test_a_second_number_does_not_displace_or_join_the_weight(write, header):
    path = write(f"from,to,{header}\na,b,5,90\nb,c,7,80\n")
    assert pairs(ln.read(path, **readings(refusal(path))[0])) == {("a", "b"): 5, ("b", "c"): 7}


def test_the_ages_of_the_ends_are_not_layers():
    edges = random_edges(60)[0].drop_duplicates()
    aged = edges.assign(age1=edges["from"] + 20, age2=edges["to"] + 20)
    assert set(pairs(ln.read(aged, **readings(refusal(aged))[0])).values()) == {1}


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("flow", "1 2"),
        ("Flow Code", "3 4"),
        ("way", "M X"),
        ("ENTRY", "C D"),
        ("Ware", "Insgesamt 01"),
    ],
)
def test_coded_series_are_not_summed(write, column, values):
    rows = [f"AA,BB,2019,{own},{at}\n" for at, own in enumerate(values.split(), 5)]
    weight = "OBS_VALUE" if column in ("flow", "ENTRY") else "value"
    path = write(f"reporter,partner,year,{column},{weight}\n" + "".join(rows))
    assert arcs(ln.read(path, **readings(refusal(path))[0])) == {("2019", "AA", "BB"): 5}


@pytest.mark.parametrize(
    "text",
    [
        "freq,partner,geo\\TIME_PERIOD,2019 ,2020 \nA,AA,BB,1 e,2 bp\nA,BB,AA,3 ,: \n",
        "freq;partner;geo\\time;2019;2020\nA;AA;BB;1 e;2\nA;BB;AA;3;:\n",
        "partner,time\\geo\tAA\tBB\nAA,2019\t: \t1 e\nAA,2020\t: \t2 \nBB,2019\t3 \t: \n",
    ],
)
def test_eurostat_saved_again_or_with_countries_across(write, text):
    expected = {("2019", "AA", "BB"): 1, ("2020", "AA", "BB"): 2, ("2019", "BB", "AA"): 3}
    assert arcs(ln.read(write(text))) == expected


@pytest.mark.parametrize("top", ["userId,movieId,rating", "paper,author,n", "% bip weighted"])
def test_two_kinds_of_node_are_not_merged_by_their_numbers(write, top):
    assert "bipartite" in refusal(write(f"{top}\n1,1,5\n1,2,3\n2,1,4\n"))
    net = ln.read(write(f"{top}\n1,11,5\n1,12,3\n2,11,4\n"))
    assert pairs(net) == {("1", "11"): 5, ("1", "12"): 3, ("2", "11"): 4}


@pytest.mark.parametrize("n_series", [3, 4])
def test_series_of_whole_numbers_are_not_edges(write, n_series):
    steps = np.random.default_rng(0).integers(-9, 10, (200, n_series))
    for series in (800 + steps, steps.cumsum(axis=0)):
        message = refusal(write(pd.DataFrame(series).to_csv(header=False, index=False)))
        assert "correlate" in message
        assert "Likely" not in message


def test_a_few_edges_among_many_nodes_need_share_none(write):
    net = ln.read(write("1 68 31 2\n1 36 61 1\n1 90 57 4\n2 10 32 3\n2 75 92 1\n2 26 76 9\n"))
    assert (list(net.layers), arcs(net)["2", "26", "76"]) == (["1", "2"], 9)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("New York Boston 3\nLos Angeles Denver 2\nNew York Denver 1\n", "names hold spaces"),
        ("(1, 2)\n(2, 3)\n", "Remove the brackets"),
        ("a: b c\nb: c d\n", ".adjlist"),
        ("a b weight=2\nb c weight=7\n", "Leave only the numbers"),
        ("from,to\na,b\na,#REF!\n", "'#REF!'"),
        ("from,to\n1.23457E+11,2\n1.23457E+11,3\n", "rounded id"),
        ("2019,\nfrom,to\na,b\nb,c\n,\n2020,\nfrom,to\na,b\n", "below the title '2020'"),
        ("from,to,value,UNIT_MULT\na,b,5,0\nb,c,7,3\n", "powers of ten"),
    ],
)
def test_damage_that_would_pass_for_a_network_is_named(write, text, words):
    assert words in refusal(write(text))


def test_ends_that_only_brackets_tell_apart(write):
    path = write("Country (destination),Country (origin)\nb,a\nc,b\n")
    assert pairs(ln.read(path)) == {("a", "b"): 1, ("b", "c"): 1}


def test_a_round_number_as_a_spreadsheet_writes_it(write):
    assert list(ln.read(write("from,to\n1E+05,2\n100000,3\n")).nodes) == ["2", "3", "100000"]


def test_a_code_beside_its_label_is_no_weight(write):
    path = write("from,to,Flow,Flow Label,US$\na,b,2,Exports,5\nb,c,2,Exports,7\n")
    assert pairs(ln.read(path)) == {("a", "b"): 5, ("b", "c"): 7}


def test_a_month_beside_the_year_is_no_weight(write):
    path = write("from,to,Year,Month\na,b,2021,3\nb,c,2021,3\n")
    assert pairs(ln.read(path, **readings(refusal(path))[0])) == {("a", "b"): 1, ("b", "c"): 1}
