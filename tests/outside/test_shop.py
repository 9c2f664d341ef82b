"""The main job on the sample shop: DuckDB must read what MySQL computes."""

import os

import pytest

ORDERS = int(os.environ.get("ORDERS", 20_000))
SUMS = "count(*), sum(order_id), sum(total_money), count(pay_time), max(update_time), sum({}(user_address))"


@pytest.fixture
def shop(site):
    script = (site.root / "jobs/shop/sample/shop.mysql").read_text()
    site.sql(
        f"SET @orders = {ORDERS};" + script[script.index("CREATE TABLE digit") :].replace("@users", "(@orders DIV 10)")
    )
    return site


def assert_partitions_equal(shop, table, column="day_id", length=10, through="9999-12-30"):
    expected = shop.sql(
        f"SELECT substr(create_time, 1, {length}), {SUMS.format('char_length')} FROM orders "
        f"WHERE create_time < '{through}' + INTERVAL 1 DAY GROUP BY 1 ORDER BY 1"
    )
    assert expected
    assert shop.duckdb(table, f"SELECT {column}, {SUMS.format('length')} FROM t GROUP BY 1 ORDER BY 1") == expected


def test_the_three_uses(shop):
    by_time = "--table orders --partition-by create_time"
    shop.sync(f"{by_time} --mode full --into ods.whole")
    assert_partitions_equal(shop, "ods.whole")
    for grain, length in [("day", 10), ("month", 7)]:
        for date in ["2025-06-01", "2025-06-02", "2025-06-09"]:
            shop.sync(f"{by_time} --mode incremental --grain {grain} --into ods.{grain} --date {date}")
            assert_partitions_equal(shop, f"ods.{grain}", f"{grain}_id", length, date)


def test_the_wide_table_for_a_past_date(shop):
    date = "2025-03-15"
    shop.daylake("run", "--project", shop.root / "jobs/shop", "--date", date)
    flags = ", ".join(f"datediff('{date}', o.create_time) < {days}" for days in [30, 60, 90, 180])
    expected = shop.sql(
        f"""SELECT order_id, order_status, pay_type, o.user_id, user_address_id, pay_time, total_money, o.create_time,
               {flags}, elt(interval(hour(o.create_time), 0, 6, 12, 14, 18), '凌晨', '上午', '中午', '下午', '晚上'),
               other_name
            FROM orders o LEFT JOIN user_address ON user_address_id = address_id
            WHERE o.create_time < '{date}' + INTERVAL 1 DAY ORDER BY order_id"""
    )
    found = shop.duckdb(
        "dw.fact_order_wide",
        f"""SELECT order_id, order_status, pay_type, user_id, user_address_id, pay_time, pay_money, create_time,
               flag30, flag60, flag90, flag180, flag_time_bucket, other_name
            FROM t WHERE dt = '{date}' ORDER BY order_id""",
    )
    assert expected and found == expected
