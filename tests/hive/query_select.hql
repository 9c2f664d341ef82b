create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
select * from staff;
|1	ann	10	100.50	2020-01-05
|2	bob	10	200.00	2020-02-10
|3	cy	20	200.00	2020-02-10
|4		20	NULL	2021-07-01
|5	NULL	NULL	50.25	NULL
|6	李雷	30	300.00	2020-01-06
|7	ann	10	NULL	NULL
select "double", 'it\'s', "say \"hi\"", 'a' 'b', 'tab\there', '\101\u4e2d', 'back\\slash', '\q', '100\%', 'semi\;colon';
|double	it's	say "hi"	ab	tab	here	A中	back\slash	q	100\%	semi;colon
select 'all', 'all', id, id from staff where id = 1;
|all	all	1	1
SELECT S.ID, s.Name, `S`.`PAY` FROM Default.STAFF s WHERE Id = 2;
|2	bob	200.00
select id as `select`, name `两个 字`, team 7days from staff where id = 3;
|3	cy	20
select id /* inline */ from staff -- trailing
where id = 1;
|1
select /*+ MAPJOIN(t) */ s.id from staff s join teams t on s.team = t.team where s.id = 1;
|1
select staff.*, 1 from staff where name = '';
|4		20	NULL	2021-07-01	1
select * from staff where null;
select id from staff where not id > 2 and name is not null or id = 7;
|1
|2
|7
select id from staff where name rlike '^a' and name not like '%x';
|1
|7
select id from staff where id not between 2 and 6;
|1
|7
select id from staff where pay + 1 is null;
! SemanticException [Error 10014]: Line 1:27 Wrong arguments '1': No matching method for class GenericUDFOPNumericPlus with (decimal(7,2), boolean)
select 1 + 2 * 3, 2 * 3 % 4, 7 - 2 - 1, - 2 * - 3, 1 | 2 & 4, 2 ^ 3 * 2, 'a' || 1 + 2, 1 < 2 = true, not 1 = 2;
|7	2	4	6	1	2	a3	true	true
select null is null = true, 1 is distinct from null, null is not distinct from null, 1 == 1, 1 <> 1;
|true	true	true	true	false
select distinct name from staff;
|NULL
|
|ann
|bob
|cy
|李雷
select distinct team, pay from staff order by team desc, pay;
|30	300.00
|20	NULL
|20	200.00
|10	NULL
|10	100.50
|10	200.00
|NULL	50.25
select distinct * from teams;
|NULL	nowhere
|10	sales
|20	ops
|20	ops2
|40	empty
select all team from teams;
|10
|20
|40
|NULL
|20
select id, team from staff order by team, id;
|5	NULL
|1	10
|2	10
|7	10
|3	20
|4	20
|6	30
select id, team from staff order by team desc, id;
|6	30
|3	20
|4	20
|1	10
|2	10
|7	10
|5	NULL
select id, team from staff order by team nulls last, id desc;
|7	10
|2	10
|1	10
|4	20
|3	20
|6	30
|5	NULL
select id, team from staff order by team desc nulls first, id;
|5	NULL
|6	30
|3	20
|4	20
|1	10
|2	10
|7	10
select name from staff order by name;
|NULL
|
|ann
|ann
|bob
|cy
|李雷
select name from staff order by pay desc, id;
|李雷
|bob
|cy
|ann
|NULL
|
|ann
select name, id from staff order by 2 desc;
|ann	7
|李雷	6
|NULL	5
|	4
|cy	3
|bob	2
|ann	1
-- refused: no column number 3
select name from staff order by 3;
|ann
|李雷
|NULL
|
|cy
|bob
|ann
select -id as id from staff order by id;
|-7
|-6
|-5
|-4
|-3
|-2
|-1
select id as n from staff order by n % 3, n;
|3
|6
|1
|4
|7
|2
|5
select s.id from staff s order by s.hired desc, s.id;
|4
|2
|3
|6
|1
|5
|7
select id from staff order by id limit 2;
|1
|2
select id from staff order by id limit 2, 3;
|3
|4
|5
select id from staff order by id limit 2 offset 5;
|6
|7
select id from staff limit 0;
select id, team, pay from staff distribute by team sort by pay desc, id limit 3;
|6	30	300.00
|2	10	200.00
|3	20	200.00
select id from staff cluster by id;
|1
|2
|3
|4
|5
|6
|7
select id from staff distribute by rand();
|7
|6
|5
|4
|3
|2
|1
select id from staff sort by id desc limit 2;
|7
|6
-- With this optimization, Hive 3.1 splits a group of the next query in two.
set hive.optimize.reducededuplication=false;
select team, collect_list(id) from (select team, id, -id as n from staff distribute by team sort by team, n) s group by team;
|NULL	[5]
|10	[7,2,1]
|20	[4,3]
|30	[6]
select * from (select id from staff order by id desc limit 3) s order by id;
|5
|6
|7
from staff select id where id < 3;
|1
|2
from (from staff select id, team) s select team, count(*) group by team;
|NULL	1
|10	3
|20	2
|30	1
select `_c1` from (select id, id * 2 from staff) s where id = 2;
|4
select * from (select id from staff);
! ParseException line 1:36 cannot recognize input near '<EOF>' '<EOF>' '<EOF>' in subquery source
select id as n from staff where n = 1;
! SemanticException [Error 10004]: Line 1:32 Invalid table alias or column reference 'n': (possible column names are: id, name, team, pay, hired)
select nope from staff;
! SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'nope': (possible column names are: id, name, team, pay, hired)
select * from nowhere;
! SemanticException [Error 10001]: Line 1:14 Table not found 'nowhere'
select id from staff s where staff.id = 1;
! SemanticException [Error 10004]: Line 1:29 Invalid table alias or column reference 'staff': (possible column names are: id, name, team, pay, hired)
select x.id from (select id, team as id from staff) x;
! SemanticException [Error 10007]: Ambiguous column reference id in x
with a as (select id from staff where id < 4), b as (select id + 1 as id from a) select * from a join b on a.id = b.id;
|2	2
|3	3
with staff as (select 1 as id) select * from staff;
|1
with staff as (select 1 as id) select count(*) from default.staff;
|7
with a as (select 1), a as (select 2) select * from a;
! SemanticException [Error 10008]: Line 1:22 Ambiguous table alias 'a'
select current_database();
|default
select id from staff where (id, team) in ((1, 10), (3, 20), (4, 10));
|1
|3
-- refused: TABLESAMPLE
select count(*) from staff tablesample (bucket 1 out of 1 on id);
|7
-- refused: TRANSFORM
select transform(id) using 'cat' as x from staff where id = 1;
|1
set hivevar:floor=5;
set limit=2;
set hivevar:column=na${hivevar:suffix};
set hivevar:suffix=me;
select ${column}, '${floor}', ${hivevar:floor} + ${hiveconf:limit} from staff where id = ${hiveconf:limit};
|bob	5	7
select '${never_set}', '${limit}';
|${never_set}	${limit}
set limit;
|limit=2
set hivevar:floor;
|hivevar:floor=5
set no.such.key;
|no.such.key is undefined
set hive.support.quoted.identifiers=none;
select `(pay|hired)?+.+` from staff where id = 1;
|1	ann	10
select s.`.*e` from staff s where id = 1;
|ann
