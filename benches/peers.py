"""The programs that daylake is timed against. Each call is one process: peers.py NAME ARG..."""

import sys
from collections.abc import Callable
from urllib.parse import urlsplit


def connectorx(url: str, condition: str, out: str, partitions: str) -> None:
    import connectorx as cx
    import polars as pl

    query = f"SELECT * FROM orders WHERE {condition}"
    if int(partitions) > 1:
        table = cx.read_sql(url, query, return_type="arrow", partition_on="order_id", partition_num=int(partitions))
    else:
        table = cx.read_sql(url, query, return_type="arrow")
    frame = pl.DataFrame(table).with_columns(day_id=pl.col("create_time").dt.date())
    frame.write_parquet(out, partition_by="day_id", compression="snappy")


def chdb(url: str, condition: str, out: str, _partitions: str) -> None:
    import chdb as clickhouse

    at = urlsplit(url)
    source = f"mysql('{at.hostname}:{at.port}', '{at.path[1:]}', 'orders', '{at.username}', '{at.password}')"
    clickhouse.query(
        f"INSERT INTO FUNCTION file('{out}/day_id={{_partition_id}}/data.parquet', Parquet) "
        f"PARTITION BY toDate(create_time) SELECT * FROM {source} WHERE {condition} "
        "SETTINGS output_format_parquet_compression_method = 'snappy'"
    )


PEERS: dict[str, Callable[..., None]] = {"connectorx": connectorx, "chdb": chdb}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:])
