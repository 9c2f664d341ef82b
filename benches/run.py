"""daylake beside its peers, on the sample shop, with the results checked equal. Started by scripts/bench."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import duckdb
from timing import Contender, race

HERE = Path(__file__).parent
LAST_DAY, DAY_BEFORE, DAY_AFTER = "2025-12-30", "2025-12-29", "2025-12-31"


@dataclass
class Bench:
    binary: str
    url: str
    scratch: Path
    rounds: int

    def sync(self, warehouse: str, *flags: str) -> list[str]:
        table = ["--source", self.url, "--table", "orders", "--partition-by", "create_time"]
        return [self.binary, "sync", *table, "--warehouse", str(self.scratch / warehouse), *flags]

    def peer(self, name: str, label: str, condition: str, partitions: int) -> Contender:
        arguments = [name, self.url, condition, str(self.scratch / name), str(partitions)]
        return Contender(label, [sys.executable, str(HERE / "peers.py"), *arguments], self.emptying(name))

    def emptying(self, folder: str) -> Callable[[], None]:
        return lambda: shutil.rmtree(self.scratch / folder, ignore_errors=True)

    def copying(self, original: str, folder: str) -> Callable[[], None]:
        def prepare() -> None:
            self.emptying(folder)()
            # Data files never change, so links will do.
            shutil.copytree(self.scratch / original, self.scratch / folder, copy_function=os.link)

        return prepare

    def check_equal(self, ours: str, theirs: str, condition: str = "true") -> None:
        def figures(folder: str) -> list[tuple[object, ...]]:
            return duckdb.execute(
                "SELECT day_id, count(*), sum(order_id), sum(total_money::DECIMAL(18,2)), sum(length(user_address)) "
                f"FROM read_parquet(?, hive_partitioning = true) WHERE {condition} GROUP BY 1 ORDER BY 1",
                [f"{self.scratch / folder}/*/*.parquet"],
            ).fetchall()

        found = figures(f"{ours}/ods.db/orders")
        if not found or found != figures(theirs):
            raise SystemExit(f"{ours} and {theirs} differ")


def load(bench: Bench) -> None:
    ours = [
        Contender("daylake, initial load", bench.sync("initial", "--mode", "incremental"), bench.emptying("initial")),
        Contender("daylake, full sync", bench.sync("full", "--mode", "full"), bench.emptying("full")),
    ]
    peer = bench.peer("connectorx", "ConnectorX + Polars", "true", os.cpu_count() or 1)
    race("All orders", bench.rounds, ours, [peer])
    bench.check_equal("initial", "connectorx")
    bench.check_equal("full", "connectorx")
    verify = [bench.binary, "verify", *bench.sync("initial")[2:]]
    race("Verify", 1, [Contender("daylake", verify, lambda: None)], [])


def daily(bench: Bench) -> None:
    ours = []
    for name, more in [("daily", []), ("following", ["--updated-at", "update_time"])]:
        flags = ["--mode", "incremental", *more, "--date"]
        subprocess.run(bench.sync(f"{name}-before", *flags, DAY_BEFORE), check=True, capture_output=True)
        label = "daylake, with `updated_at`" if more else "daylake"
        ours.append(Contender(label, bench.sync(name, *flags, LAST_DAY), bench.copying(f"{name}-before", name)))
    day = f"create_time >= '{LAST_DAY}' AND create_time < '{DAY_AFTER}'"
    peers = [bench.peer("connectorx", "ConnectorX + Polars", day, 1), bench.peer("chdb", "chDB", day, 1)]
    race("One day", bench.rounds * 2 + 1, ours, peers)
    bench.check_equal("daily", "connectorx", f"day_id = '{LAST_DAY}'")
    bench.check_equal("following", "chdb", f"day_id = '{LAST_DAY}'")


RACES: dict[str, Callable[[Bench], None]] = {"load": load, "daily": daily}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", required=True)
    parser.add_argument("--url", required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=list(RACES), default=list(RACES))
    arguments = parser.parse_args()
    bench = Bench(arguments.binary, arguments.url, arguments.scratch, arguments.rounds)
    peers = ", ".join(f"{name} {version(name)}" for name in ["connectorx", "polars", "chdb", "duckdb"])
    print(f"{os.cpu_count()} cores; {peers}\n")
    print("| Work | Program | Wall s | Client CPU s | Peak MB | Against the fastest peer |")
    print("|---|---|--:|--:|--:|--:|")
    for name in arguments.only:
        RACES[name](bench)


if __name__ == "__main__":
    main()
