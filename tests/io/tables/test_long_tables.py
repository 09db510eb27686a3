import bz2
import gzip
import lzma
import unicodedata
from itertools import permutations

import pytest
from networks import arcs, pairs, refusal

import laminet as ln
from laminet.io.tables import delimited, table

CLEAN = """year,exporter,importer,tonnes
2019,Côte d'Ivoire,NA,1234.5
2019,NA,São Tomé,2
2020,São Tomé,Côte d'Ivoire,0.25
"""
ARCS = {
    ("2019", "Côte d'Ivoire", "NA"): 1234.5,
    ("2019", "NA", "São Tomé"): 2,
    ("2020", "São Tomé", "Côte d'Ivoire"): 0.25,
}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separate accents": HEADER + unicodedata.normalize("NFD", ROWS[0]) + "".join(ROWS[1:]),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces at the very end": CLEAN + " ",
    "title": "Food trade, by year\nFrom one country to another\n\n" + CLEAN,
    "title as wide as the table": "Food, by year, in tonnes, FAO\n" + CLEAN,
    "title wider than the table": "Food, by year, in tonnes, FAO, 2024\n" + CLEAN,
    "title and marked ends": "A, b, c, d\nlayer,node1,node2,weight\n" + "".join(ROWS),
    "title and no header": "Food, by year\n" + "".join(ROWS),
    "padded title": "Food trade,,,\n,,,\n" + CLEAN,
    "two header rows": "When,Who,,How much\n" + CLEAN,
    "comments": "# exported today\n" + HEADER + "# first year\n" + "".join(ROWS),
    "commented header": "# " + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "empty rows": HEADER + "\n,,,\n" + "   \n".join(ROWS) + ",,,\n\n",
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "capitals": HEADER.upper() + "".join(ROWS),
    "units": HEADER + ",,,t\n" + "".join(ROWS),
    "total": CLEAN + "Total,,,1236.75\n",
    "footnote": CLEAN + "Source: FAO\n",
    "row numbers": "," + HEADER + "".join(f"{at},{row}" for at, row in enumerate(ROWS)),
    "row names of R": HEADER + "".join(f"{at},{row}" for at, row in enumerate(ROWS, 1)),
    "joined files": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
    "no header": "".join(ROWS),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_saved_in_another_way_is_the_same_network(write, way):
    net = ln.read(write(SAVED[way]))
    assert arcs(net) == ARCS
    assert list(net.nodes) == ["Côte d'Ivoire", "NA", "São Tomé"]


def test_columns_come_in_any_order_among_others(write):
    cells = [[*line.split(","), "note"] for line in CLEAN.splitlines()]
    for order in list(permutations(range(5)))[::7]:
        text = "".join(",".join(row[at] for at in order) + "\n" for row in cells)
        assert arcs(ln.read(write(text))) == ARCS


@pytest.mark.parametrize(
    "header",
    [
        "Layer,From,To,Weight",
        "layer_id,node1,node2,w",
        "Period,ReporterISO,PartnerISO,Trade Value (US$)",
        "network,src,dst,count",
        "year,iso3_o,iso3_d,flow",
        "t,i,j,value",
        "V1,V2,V3,V4",
        "Jahr,Absender,Empfänger,Menge",
    ],
)
def test_usual_and_unusual_headings(write, header):
    body = "2019,a,b,1.5\n2020,a,b,2.5\n2019,b,a,3.5\n2020,b,a,4.5\n"
    net = ln.read(write(f"{header}\n{body}"))
    assert arcs(net)[("2020", "b", "a")] == 4.5
    assert list(net.layers) == ["2019", "2020"]


NAMES = ["NA", "None", "007", "7", "7.0", "C#", "#rust", "%x", "nan", "=1+1", "4000000000", "from"]


@pytest.mark.parametrize("first", range(len(NAMES)))
@pytest.mark.parametrize("layout", ["from,to,weight\n", ",", " "])
def test_names_are_text_wherever_they_first_appear(write, first, layout):
    names = NAMES[first:] + NAMES[:first]
    edges = list(zip(names, names[1:] + names[:1], strict=True))
    header, mark = (layout, ",") if len(layout) > 1 else ("", layout)
    net = ln.read(write(header + "".join(f"{a}{mark}{b}{mark}2.5\n" for a, b in edges)))
    assert pairs(net) == dict.fromkeys(edges, 2.5)


def test_what_comes_late_in_a_large_file_is_read_as_if_it_came_first(write, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 500)
    monkeypatch.setattr(table, "SAMPLE_ROWS", 100)
    rows = "".join(f"{at}\t{at + 1}\t3\r\n" for at in range(400))
    long = "a long name " * 9 + "é"
    late = f'007\t"{long}"\t1,5\r\n' + "".join(f'"x\r\n{at}"\t7\t1\r\n' for at in range(99))
    found = pairs(ln.read(write(("from\tto\tweight\r\n" + rows + late).encode("cp1252"))))
    assert len(found) == 500
    assert (found["007", long], found["7", "8"], found["x\n98", "7"]) == (1.5, 3, 1)


def test_repeats_are_summed_and_loops_dropped_and_both_counted(write):
    net = ln.read(write("from,to,weight\na,b,1\na,b,2\nb,a,5\nc,c,9\nd,a,0\n"))
    assert pairs(net) == {("a", "b"): 3, ("b", "a"): 5}
    assert list(net.nodes) == ["a", "b", "c", "d"]
    assert {"Summed 1 repeated row into earlier ones.", "Dropped 1 self-loop."} <= set(net.notes)


@pytest.mark.parametrize("blank", ["", "NA", "n/a", " NaN "])
def test_a_missing_weight_is_an_unobserved_pair(write, blank):
    net = ln.read(write(f"from,to,weight\na,b,1\nb,c,{blank}\nc,a,2\n"))
    assert net.unobserved("net").pairs.to_numpy().tolist() == [["b", "c"]]
    assert "Took 1 row with no weight as unobserved." in net.notes


@pytest.mark.parametrize(("absent", "missing"), [("isolated", []), ("unobserved", ["c"])])
def test_a_node_that_a_layer_does_not_list(write, absent, missing):
    net = ln.read(write("layer,from,to\nx,a,b\ny,a,c\ny,b,b\n"), absent=absent)
    assert list(net.unobserved("x").nodes) == missing
    assert list(net.unobserved("y").nodes) == []


def test_a_wide_table_has_a_layer_for_each_column(write):
    path = write("from,to,2020,2019,calls\na,b,1,,0\nb,c,NA,2.5,0\n")
    net = ln.read(path)
    assert list(net.layers) == ["2020", "2019", "calls"]
    assert arcs(net) == {("2020", "a", "b"): 1, ("2019", "b", "c"): 2.5}
    assert list(ln.read(path, absent="unobserved").unobserved(2020).nodes) == ["c"]
    assert list(ln.read(path, weight_column=[2019, 2020]).layers) == ["2019", "2020"]


@pytest.mark.parametrize("names", ["layer1,layer2", "aid,trade", "pre,post", "w_a,w_b,none"])
def test_headings_of_a_wide_table_that_could_mean_something_else(write, names):
    net = ln.read(write(f"from,to,{names}\na,b,1,1\nb,c,2,3\n"))
    assert list(net.layers) == names.split(",")


def test_an_unknown_column_is_the_layer_if_it_tells_rows_apart(write):
    rows = "1,a,b\n2,a,b\n1,b,c\n2,b,c\n"
    assert list(ln.read(write("round,from,to\n" + rows)).layers) == ["1", "2"]
    crops = "crop,from,to\n" + rows.replace("1", "tea").replace("2", "rye")
    assert list(ln.read(write(crops)).layers) == ["rye", "tea"]
    assert "Does 'crop' name the layer?" in refusal(write(crops + "tea,a,b\n"))


def test_each_end_may_have_its_own_layer(write):
    net = ln.read(write("node1,layer1,node2,layer2,start,end\na,x,b,x,t,u\na,x,a,y,t,u\n"))
    assert arcs(net) == {("x", "a", "b"): 1}


def test_the_type_column_of_gephi_is_not_a_layer(write):
    net = ln.read(write("Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,2\n"))
    assert arcs(net) == {("net", "a", "b"): 2}


TWO_KEYS = "year,product,from,to,value\n2019,tea,a,b,1\n2019,rice,a,b,2\n2020,tea,a,b,4\n"


def test_two_layer_columns_need_a_choice(write):
    path = write(TWO_KEYS)
    assert "'year' or 'product'? Give layer_column (--layer-column)" in refusal(path)
    assert arcs(ln.read(path, layer_column="YEAR")) == {
        ("2019", "a", "b"): 3,
        ("2020", "a", "b"): 4,
    }
    assert list(ln.read(path, where="year=2019").layers) == ["rice", "tea"]
    combined = ln.read(path, layer_column=["year", "product"])
    assert arcs(combined)["2019/tea", "a", "b"] == 1
    assert list(combined.layers) == ["2019/rice", "2019/tea", "2020/tea"]
    assert pairs(ln.read(path, layer_column=False, weight_column=False)) == {("a", "b"): 3}


def test_a_number_that_could_be_read_two_ways_needs_a_choice(write):
    path = write("from\tto\tweight\na\tb\t1,234\nb\tc\t5\n")
    assert "'1,234' could have a decimal comma" in refusal(path)
    assert pairs(ln.read(path, decimal=","))["a", "b"] == 1.234
    assert pairs(ln.read(path, decimal="."))["a", "b"] == 1234


def test_a_last_block_with_no_row_in_it(write):
    assert pairs(ln.read(write("note,from,to\nx,a,b\n\0"))) == {("a", "b"): 1}


def test_names_that_look_alike_stay_apart_with_a_note(write):
    net = ln.read(write("from,to\nUSA,usa\n"))
    assert list(net.nodes) == ["USA", "usa"]
    assert "such as 'USA' and 'usa'" in net.notes[-1]


def test_another_encoding_can_be_named(write):
    path = write("from,to\nМосква,Київ\n".encode("cp1251"))
    assert pairs(ln.read(path, encoding="cp1251")) == {("Москва", "Київ"): 1}


@pytest.mark.parametrize(
    ("text", "keywords", "words"),
    [
        (CLEAN + "2020,NA,a,lots\n", {}, "weight 'lots' in line 5, column 'tonnes'"),
        (CLEAN + "2020,NA,a,inf\n", {}, "weight 'inf' in line 5"),
        (CLEAN + "2020,NA,,4\n", {}, "Column 'importer' is empty in line 5"),
        (CLEAN + ",NA,a,4\n", {}, "Column 'year' is empty in line 5"),
        (CLEAN + "2020,Korea, Rep.,NA,4\n", {}, "Line 5 has more cells"),
        (CLEAN + '2020,"a,b,4\n', {}, "quote is left open"),
        (CLEAN + '2020,"a,b,4\n2020,"c",d,4\n', {}, "quote is left open"),
        (CLEAN, {"weight_column": "tones"}, "Did you mean 'tonnes'?"),
        (CLEAN, {"to_column": "exporter", "from_column": "exporter"}, "two purposes"),
        (CLEAN, {"sheet": "one"}, "sheet (--sheet) does not apply"),
        (CLEAN, {"encoding": "zlib"}, "not 'zlib' text"),
        (CLEAN, {"absent": "zero"}, "absent is 'zero'"),
        ("year,from,to,value,quantity\n1,a,b,2,3\n", {}, "'value' or 'quantity'? Give weight_"),
        ("from,to,weight,weight\na,b,1,2\n", {}, "2 columns are named 'weight'"),
        (CLEAN + "1,a,b,1e308\n" * 2, {}, "add up to an infinite weight"),
        (HEADER, {}, "No row names an edge"),
        ("", {}, "It is empty"),
        ("a\nb\nc\n", {}, "needs two columns"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "damaged or cut short"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(write, text, keywords, words):
    message = refusal(write(text), **keywords)
    assert words in message
    assert "net.csv" in message or "absent" in keywords
