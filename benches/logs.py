"""Log files into day partitions of Parquet: daylake beside DuckDB, with the results checked equal.

python benches/logs.py target/release/daylake [--rows N] [--rounds N]
"""

import argparse
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
from timing import Contender, race

TIME = "TIMESTAMP '2025-06-01' + to_seconds(i * 4 * 86400 // {rows})"
CARDINALITIES = [10**9, 100_000, 5, 300, 20, 2, 1000, 40]
ACCESS = r'^(\S+) (\S+) (\S+) \[([^\]]+)\] "(\S+) (\S+) (\S+)" (\d+) (\d+) "([^"]*)" "([^"]*)"'


@dataclass
class Case:
    name: str
    file: str
    # How DuckDB writes the file, and how each of the two reads it.
    select: str
    options: str
    settings: str
    peer: str
    compared: str = "c0"


def fields(name: str, file: str, count: int, kind: str) -> Case:
    names = [f"c{at}" for at in range(count)]
    values = [f"'v' || hash(i, {at}) % {CARDINALITIES[at % 8]} AS c{at}" for at in range(count)]
    columns = {**dict.fromkeys(names, "VARCHAR"), "t": "TIMESTAMP"}
    options = "FORMAT json" if kind == "json" else "HEADER false"
    how = "format = 'newline_delimited'" if kind == "json" else "header = false, auto_detect = false"
    settings = f"format = '{kind}'\npartition_by = 't'\ncolumns = {[*names, 't timestamp']}"
    peer = f"SELECT *, t::DATE AS dt FROM read_{kind}('{{file}}', columns = {columns}, {how})"
    return Case(name, file, f"{', '.join(values)}, {TIME} AS t", options, settings, peer)


def access_log() -> Case:
    line = (
        f"'10.0.' || hash(i) % 250 || '.' || hash(i, 1) % 250 || ' - - [' || strftime({TIME}, '%d/%b/%Y:%H:%M:%S') || "
        "' +0000] \"GET /page/' || hash(i, 2) % 50000 || ' HTTP/1.1\" 200 ' || hash(i, 3) % 90000 || "
        "' \"https://example.com/from/' || hash(i, 4) % 500 || '\" \"Mozilla/5.0 (X11; Linux x86_64) Firefox/' || "
        "hash(i, 5) % 90 || '\"'"
    )
    parts = ["remote_addr", "ident", "usr", "t", "method", "request", "protocol", "status", "bytes", "referer", "agent"]
    peer = (
        "SELECT * REPLACE (strptime(t, '%d/%b/%Y:%H:%M:%S +0000') AS t, status::INT AS status, "
        "bytes::BIGINT AS bytes), strptime(t, '%d/%b/%Y:%H:%M:%S +0000')::DATE AS dt "
        f"FROM (SELECT unnest(regexp_extract(line, '{ACCESS}', {parts})) FROM read_csv('{{file}}', "
        "columns = {'line': 'VARCHAR'}, delim = '\t', quote = '', header = false, auto_detect = false))"
    )
    settings = "format = 'combined'\npartition_by = 'time_local'"
    return Case("Access log", "access.log", line, "HEADER false, QUOTE ''", settings, peer, "request")


def run(case: Case, binary: str, scratch: Path, rows: int, rounds: int) -> None:
    file, ours, theirs = scratch / case.file, scratch / "warehouse", scratch / "duckdb"
    duckdb.execute(
        f"COPY (SELECT {case.select.format(rows=rows)} FROM range({rows}) r(i)) TO '{file}' ({case.options})"
    )
    (scratch / "daylake.toml").write_text(f"[logs.'ods.log']\npath = '{case.file}'\n{case.settings}\n")
    copy = f"COPY ({case.peer.replace('{file}', str(file))}) TO '{theirs}' (FORMAT parquet, PARTITION_BY dt)"
    sync = [binary, "sync", "--project", str(scratch), "--warehouse", str(ours)]
    peer = [sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", copy]
    race(
        f"{case.name}, {file.stat().st_size >> 20} MB",
        rounds,
        [Contender("daylake", sync, lambda: shutil.rmtree(ours, ignore_errors=True))],
        [Contender(f"DuckDB {duckdb.__version__}", peer, lambda: shutil.rmtree(theirs, ignore_errors=True))],
    )
    figures = f"SELECT dt, count(*), sum(hash({case.compared})) FROM read_parquet(?) GROUP BY 1 ORDER BY 1"
    found = [duckdb.execute(figures, [f"{table}/*/*.parquet"]).fetchall() for table in (ours / "ods.db/log", theirs)]
    if found[0] != found[1]:
        raise SystemExit(f"{case.name}: the results differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    cases = [
        fields("CSV, 32 fields", "a.csv", 31, "csv"),
        fields("The same, gzip", "a.csv.gz", 31, "csv"),
        fields("JSON, 17 keys", "a.json", 16, "json"),
        access_log(),
    ]
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            run(case, arguments.binary, Path(scratch), arguments.rows, arguments.rounds)


if __name__ == "__main__":
    main()
