"""Prints a case file of random, well-typed expressions over mixed types. Usage: random_cases.py SEED COUNT"""

import random
import re
import sys

# The values of each column, which are also the constants of its type.
VALUES: dict[str, tuple[str, str]] = {
    "t": ("tinyint", "0|1|-1|2|3|7|-5|12|127|-128"),
    "h": ("smallint", "0|1|-2|10|25|150|-250|32767|-32768"),
    "i": ("int", "0|1|-1|2|3|5|-7|15|100|20200131|2147483647|-2147483648"),
    "b": ("bigint", "0|1|-3|10|86400|1580464800|1580464800123|3000000000|-9007199254740991|9223372036854775807"),
    "f": ("float", "0|1|1.1|-2.5|0.1|100.25|1e-5|16777216|3e10|-7"),
    "d": ("double", "0|1|-1|0.5|2.675|-2.5|0.1|1234567.891|1e7|1e-4|1e18|1e300|-0.30000000000000004"),
    "m": ("decimal(10,2)", "0|1|-1|0.5|12.5|-2.15|0.05|33.33|100|99999999.99"),
    "k": ("decimal(6,5)", "0|1|0.00001|-0.5|3.14159|9.99999|2.5"),
    "w": (
        "decimal(38,10)",
        "0|1|-2.5|0.0000000001|123456789.987654321|-31415926535.8979323846|-1000000000000000000.5|9999999999999999999999999999",
    ),
    "s": ("string", "|a|abc|Hello World| a b |a,b,,c|北京市|a😀b|A_b%|true|k:v,x:1|aaa|x.y-z|NULL"),
    "n": ("string", "0|1|-1|007|1.5|-2.50| 7 |1e2|12abc||.5|5.|+3|300|2147483648|1d|0.1|-"),
    "e": (
        "string",
        (
            "2020-01-31|2020-02-29 13:04:05|2019-12-30 00:00:00.25|2020-2-30|2021-1-3 1:2:3|20200131|2020-06-15T08:30:00||soon"
            "|1969-12-31 23:59:59|2020-01-31 10:11|2020/01/31| 2000-03-01 |2020-12-31 24:00:00"
        ),
    ),
    "j": (
        "string",
        (
            '{"a":1,"b":[1,2.50,{"c":"x"}]}|[{"a":"1"},{"a":[2,3]}]|{"a":{"b":null,"c":1e2}}|{"a":||{"a":"2020-01-31"}'
            "|http://u@h.cn:80/p/q?a=1&b=#r|https://h.cn|h.cn/p?a=1"
        ),
    ),
    "dt": ("date", "2020-01-31|2020-02-29|1970-01-01|2019-12-30|2021-01-03|1900-03-01|2000-12-31"),
    "ts": (
        "timestamp",
        (
            "2020-01-31 23:59:59|2020-02-29 00:00:00|1969-12-31 23:59:59.5|2021-01-03 12:30:00.125|1970-01-01 00:00:00"
            "|2020-03-08 10:30:00"
        ),
    ),
    "o": ("boolean", "true|false"),
}
ROWS = 14

# A rule names the kinds of its parts in <angle brackets>; <a|b> picks one.
LEAVES: dict[str, list[str]] = {
    "int": ["t", "h", "i"],
    "long": ["b"],
    "float": ["f", "d"],
    "decimal": ["m", "k", "w"],
    "string": ["s", "s", "n", "n", "e", "j"],
    "day": ["e"],
    "document": ["j"],
    "tiny": ["t"],
    "date": ["dt"],
    "time": ["ts"],
    "bool": ["o"],
}
GROUPS: dict[str, str] = {
    "whole": "int|int|long",
    "exact": "int|long|decimal|decimal",
    "number": "int|long|float|decimal",
    "numeric": "int|long|float|decimal|string",
    "dated": "day|date|time",
    "scalar": "int|long|float|decimal|string|string|date|time",
}
WORDS: dict[str, str] = {
    "op": "+ - *",
    "cmp": "= = <> < <= > >= <=>",
    "small": "0 1 2 3 5 -1 -2 10",
    "count": "0 1 2 3 7",
    "precision": "(10,2) (5,0) (38,18) (3,3) (20,6) (38,0)",
    "like": "'a%' '%b%' '_' '%' '' '%1' '_%_' '2020-__-%' '%\\_%' 'a%c'",
    "regex": r"'a' '[0-9]+' '\\s' '^.' '\\w+$' ',' '(a|b)+' '\\d*' '[^a-z]' '-|:' '(?i)h' '\\.'",
    "groups": r"'(\\d+)' '([a-z])(.)' '^(.*?)-' '(\\w*)$' '(a)?b'",
    "pattern": "'yyyy-MM-dd' 'yyyyMMdd' 'yyyy-MM' 'HH:mm:ss' 'yyyy/M/d' 'yyyy-MM-dd\\40HH:mm' 'yyyy-DDD'",
    "shown": "'EEE,MMM' 'YYYY-ww' 'u' 'hh:mm.SSSa' 'W/F' 'yy'",
    "zone": "'GMT+8' 'Asia/Shanghai' 'America/Los_Angeles' 'UTC' 'nowhere'",
    "path": "'$' '$.a' '$.b[1]' '$.b[2].c' '$[0].a' '$[*].a' '$.a.c' '$.b[*]'",
    "part": "'HOST' 'PATH' 'QUERY' 'REF' 'FILE' 'AUTHORITY'",
    "period": "'MM' 'YEAR' 'Q' 'x'",
    "weekday": "'MO' 'sun' 'Friday'",
    "field": "year month day quarter weekofyear dayofweek hour minute second",
    "aggregate": "sum sum avg min max count",
}
RULES: dict[str, str] = {
    "int": """
        (<int> <op> <int>); (<int> % <int>); pmod(<int>, <int>); (-(<int>)); abs(<int>); (<int> & <int>); (<int> | <int>)
        cast(<numeric|bool|time> as int); cast(<numeric> as tinyint); cast(<numeric> as smallint); round(<int>, <small>)
        length(<string>); instr(<string>, <string>); locate(<string>, <string>, <small>); ascii(<string>)
        find_in_set(<string>, <string>); size(<array>); levenshtein(<string>, <string>); sign(<decimal>)
        <field>(<dated>); <field>(<dated>); datediff(<dated>, <dated>); shiftleft(<int>, <small>)
        hash(<whole|string>); array(<int>, <int>)[<small>]; map(1, <int>, 2, <int>)[<small>]""",
    "long": """
        (<long> <op> <whole>); (<whole> % <long>); (<whole> div 7); abs(<long>); (<long> ^ <whole>)
        cast(<numeric|bool|time> as bigint); floor(<float|string|whole>); ceil(<float|string>); round(<long>, <small>)
        unix_timestamp(<dated>); unix_timestamp(<day|string>, <pattern>); crc32(<string>); factorial(<int>)""",
    "float": """
        (<float|string> <op> <numeric>); (<numeric> <op> <float|string>); (<whole|float|string> / <whole|float|string>)
        (<decimal> / <float>); (<float> % <numeric>); pmod(<float>, <number>); (-(<float|string>)); abs(<float|string>)
        cast(<numeric|bool|time> as double); cast(<numeric> as float); round(<float|string>, <small>); round(<float>)
        bround(<float>, <small>); sqrt(<numeric>); sign(<float|whole>); months_between(<dated>, <dated>)
        cast(ln(<numeric>) as float); cast(exp(<numeric>) as float); cast(pow(<numeric>, <small>) as float)
        cast(log10(<numeric>) as float); degrees(<numeric>); atan(<numeric>)""",
    "decimal": """
        (<decimal> <op> <exact>); (<exact> <op> <decimal>); (<decimal> / <exact>); (<exact> / <decimal>)
        (<decimal> % <exact>); pmod(<decimal>, <exact>); (-(<decimal>)); abs(<decimal>); floor(<decimal>); ceil(<decimal>)
        round(<decimal>, <small>); round(<decimal>); bround(<decimal>, <small>)
        cast(<numeric|bool> as decimal<precision>); cast(<numeric> as decimal<precision>)
        if(<bool>, <decimal>, <exact>); coalesce(<decimal>, <exact>); greatest(<decimal>, <exact>)""",
    "string": """
        cast(<scalar|bool> as string); concat(<scalar>, <scalar|bool>); concat_ws(<string>, <string>, <string|array>)
        substr(<scalar>, <int>); substr(<scalar>, <small>, <small>); upper(<scalar>); lower(<string>); trim(<string>)
        ltrim(<string>); rtrim(<string>); reverse(<scalar>); initcap(<string>); repeat(<string>, <small>)
        lpad(<scalar>, <count>, <string>); rpad(<scalar>, <count>, <string>); replace(<string>, <string>, <string>)
        translate(<string>, <string>, <string>); substring_index(<string>, <string>, <small>)
        regexp_replace(<scalar>, <regex>, '#'); regexp_replace(<string>, <groups>, '[$1]')
        regexp_extract(<scalar>, <groups>, 1); <array>[<small>]; str_to_map(<string>)[<string>]
        get_json_object(<document>, <path>); parse_url(<document>, <part>); hex(<whole|string>); md5(<string>); conv(<whole>, 10, 16)
        format_number(<number>, <count>); elt(<int>, <string>, <scalar>); date_format(<dated>, <pattern|shown>)
        if(<bool>, <string>, <scalar>); coalesce(<scalar>, <string>); <day>""",
    "day": """
        date_format(<dated>, <pattern>); from_unixtime(<int>); from_unixtime(<int>, <pattern>); last_day(<dated>)
        next_day(<dated>, <weekday>); trunc(<dated>, <period>); add_months(<dated>, <small>); substr(<dated>, 1, 10)""",
    "date": """
        cast(<dated> as date); to_date(<dated>); date_add(<dated>, <small>); date_sub(<dated>, <tiny>)
        (<date> + interval '<count>' month)""",
    "time": """
        cast(<dated> as timestamp); cast(<int> as timestamp); from_utc_timestamp(<dated>, <zone>)
        to_utc_timestamp(<dated>, <zone>); (<date|time> - interval '<count>' hour); if(<bool>, <date>, <time>)""",
    "bool": """
        (<numeric> <cmp> <numeric>); (<numeric> <cmp> <numeric>); (<exact> <cmp> <exact>); (<string> <cmp> <string>)
        (<dated> <cmp> <dated>); (<bool> <cmp> <bool>); (<bool> and <bool>); (<bool> or <bool>); (not <bool>)
        (<scalar|bool> is null); (<scalar> is not null); (<bool> is not true); cast(<numeric> as boolean)
        (<numeric> between <numeric> and <numeric>); (<dated> between <dated> and <dated>)
        (<number> not between <number> and <number>); (<numeric> in (<numeric>, <numeric>))
        (<string> not in (<string>, <string>)); (<scalar> like <like>); (<string> rlike <regex>)
        array_contains(<array>, <string>)""",
    "array": "split(<string>, <regex>); array(<string>, <scalar>); sort_array(<array>); map_keys(str_to_map(<string>))",
}
# These apply to every kind, which stands for <same>.
CHOICES = """
    if(<bool>, <same>, <same>); coalesce(<same>, <same>); nvl(<same>, <same>); case when <bool> then <same> end
    case when <bool> then <same> when <bool> then null else <same> end; greatest(<same>, <same>); nullif(<same>, <same>)
    case <numeric> when <numeric> then <same> else <same> end"""
STATEMENTS = [
    (60, "select id, <scalar|bool|bool|decimal|array> from r"),
    (24, "select <scalar|bool|decimal|array>"),
    (12, "select id from r where <bool>"),
    (4, "select o, <aggregate>(<exact>) from r group by o"),
]


def rules(text: str) -> list[str]:
    return [rule.strip() for rule in re.split(r"[;\n]", text) if rule.strip()]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.has_table = True

    def damaged(self, text: str) -> str:
        """The text, now and then with a letter dropped, changed or added."""
        if self.random.random() < 0.6:
            return text
        at = self.random.randint(0, len(text))
        letter = self.random.choice(["", *"0123456789 -+.:,eEaTZ/"])
        return self.damaged(text[:at] + letter + text[at + self.random.randint(0, 1) :])

    def table(self) -> str:
        def cells(sql_type: str, values: str) -> list[str]:
            quoted = [value if sql_type == "boolean" else f"'{value}'" for value in values.split("|")]
            drawn = self.random.sample(quoted * (ROWS // len(quoted) + 1), ROWS - 2) + ["null"] * 2
            if sql_type == "string":
                drawn = [cell if cell == "null" else f"'{self.damaged(cell[1:-1])}'" for cell in drawn]
            return self.random.sample(drawn, ROWS)

        columns = [cells(*column) for column in VALUES.values()]
        rows = ",\n".join(f"  ({n}, {', '.join(row)})" for n, row in enumerate(zip(*columns, strict=True)))
        schema = ", ".join(f"{name} {sql_type}" for name, (sql_type, _) in VALUES.items())
        return f"create table r (id int, {schema}) stored as parquet;\ninsert into r values\n{rows};"

    def statement(self) -> str:
        weights, forms = zip(*STATEMENTS, strict=True)
        form = self.random.choices(forms, weights)[0]
        self.has_table = "from r" in form
        return self.fill(form, self.random.randint(1, 3), top=True) + ";"

    def fill(self, rule: str, depth: int, top: bool = False) -> str:
        return re.sub(r"<([a-z|]+)>", lambda part: self.expression(part[1], depth, top), rule)

    def expression(self, kinds: str, depth: int, top: bool) -> str:
        kind = self.random.choice(kinds.split("|"))
        if kind in GROUPS:
            return self.expression(GROUPS[kind], depth, top)
        if kind in WORDS:
            return self.random.choice(WORDS[kind].split())
        if kind not in RULES or not top and (depth <= 0 or self.random.random() < 0.3):
            return self.leaf(kind)
        is_choice = kind != "array" and self.random.random() < 0.15
        rule = self.random.choice(rules(CHOICES if is_choice else RULES[kind]))
        return self.fill(rule.replace("same", kind), depth - 1)

    def leaf(self, kind: str) -> str:
        if kind == "array":
            return f"split({self.leaf('string')}, ',')"
        column = self.random.choice(LEAVES[kind])
        sql_type, values = VALUES[column]
        chance = self.random.random()
        if chance < 0.7 and self.has_table:
            return column
        if chance > 0.99:
            return f"cast(null as {sql_type})"
        value = self.random.choice(values.split("|"))
        forms = {"string": "'{}'", "date": "date '{}'", "timestamp": "timestamp '{}'", "float": "cast({} as float)"}
        suffixes = {"tinyint": "Y", "smallint": "S", "bigint": "L", "double": "D"}
        if sql_type == "string":
            value = self.damaged(value)
        if sql_type in suffixes and value not in ("-128", "-32768"):
            value += suffixes[sql_type]
        if kind == "decimal" and "." not in value:
            value += ".0"
        if value == "-2147483648":
            value = "-2147483647"
        return forms.get(sql_type, "({})" if value.startswith("-") else "{}").format(value)


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    generator = Generator(seed)
    print(generator.table(), "-- generated", sep="\n")
    for _ in range(count):
        print(generator.statement())


if __name__ == "__main__":
    main()
