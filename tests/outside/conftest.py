"""Tests in which other programs read the warehouse. scripts/test --outside starts the server and runs them."""

import os
import subprocess
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import duckdb
import pymysql
import pytest
from pymysql.constants import CLIENT

ROOT = Path(__file__).parents[2]


class Site:
    """A new database and an empty warehouse."""

    def __init__(self, warehouse):
        self.root = ROOT
        self.name = f"test_{uuid.uuid4().hex}"
        self.url = f"{os.environ['DAYLAKE_TEST_URL']}/{self.name}"
        self.warehouse = warehouse
        self.connection = self.connect(None)
        self.sql(f"CREATE DATABASE {self.name} CHARACTER SET utf8mb4; USE {self.name}")

    def connect(self, database):
        at = urlsplit(self.url)
        login = {"host": at.hostname, "port": at.port, "user": at.username, "password": at.password}
        return pymysql.connect(**login, database=database, autocommit=True, client_flag=CLIENT.MULTI_STATEMENTS)

    def sql(self, text):
        with self.connection.cursor() as cursor:
            cursor.execute(text)
            rows = list(cursor.fetchall())
            while cursor.nextset():
                pass
            return rows

    def start(self, *arguments):
        environment = {**os.environ, "DAYLAKE_WAREHOUSE": str(self.warehouse), "SHOP_URL": self.url}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([os.environ["DAYLAKE"], *map(str, arguments)], env=environment, **output)

    def daylake(self, *arguments):
        process = self.start(*arguments)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def sync(self, flags):
        return self.daylake("sync", "--source", self.url, *flags.split())

    def folder(self, table):
        return self.warehouse / table.replace(".", ".db/")

    def duckdb(self, table, query):
        """The query calls the table `t`."""
        files = f"read_parquet('{self.folder(table)}/**/*.parquet', hive_types_autocast = false)"
        return duckdb.sql(f"WITH t AS (FROM {files}) {query}").fetchall()


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "warehouse")
    yield site
    site.sql(f"DROP DATABASE {site.name}")
