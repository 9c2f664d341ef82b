create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
create table t (a int, b string);
insert into t values (1, 'x'), (2, null), (null, '');
insert into table t select id, name from staff where id = 6;
insert into t (b) values ('only b');
insert into t (b, a) select title, team from teams where team = 40;
select * from t;
|1	x
|2	NULL
|NULL	
|40	empty
|NULL	only b
|6	李雷
insert overwrite table t select a + 1, b from t where a < 3;
select * from t;
|2	x
|3	NULL
insert overwrite table t select team as b, title as a from teams where team = 10;
select * from t;
|10	sales
insert into t select 1;
! SemanticException [Error 10044]: Line 1:12 Cannot insert into target table because column number/types are different 't': Table insclause-0 has 2 columns, but q
insert into t (a, nope) values (1, 2);
! SemanticException 1:15 'nope' in insert schema specification is not found among regular columns of default.t nor dynamic partition columns.. Error encountered n
insert overwrite table t select * from t where false;
select count(*) from t;
|0
create table typed (i tinyint, d decimal(4,1), s string, v varchar(3), c char(4), day date, at timestamp, ok boolean) stored as parquet;
insert into typed select '12', 1.25, 1.50, 'abcdef', 'ab', '2020-01-02', '2020-01-02 03:04:05.6', true;
insert into typed select 'x', 12345, date '2020-01-02', 12345, 'abcdef', 'x', date '2020-01-02', null;
insert into typed values (3.9, '7', 8, null, null, null, null, false);
select * from typed;
|12	1.3	1.5	abc	ab  	2020-01-02	2020-01-02 03:04:05.6	true
|3	7.0	8	NULL	NULL	NULL	NULL	false
|NULL	NULL	2020-01-02	123	abcd	NULL	2020-01-02 00:00:00	NULL
select length(c), concat(c, '|'), c = 'ab' from typed;
|2	ab|	true
|NULL	NULL	NULL
|4	abcd|	false
create table p (id int, name string) partitioned by (dt string, team int) stored as parquet;
insert into p partition (dt='a', team=1) values (1, 'one');
insert into p partition (team='01', dt='a') values (2, 'two');
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table p partition (dt='b', team) select id, name, team from staff;
insert into p partition (dt, team) select id, name, name, 7 from staff where id in (1, 4, 5, 6);
insert into p partition (dt, team) values (9, 'odd', 'a/b=c d:e%', 1);
show partitions p;
|dt=__HIVE_DEFAULT_PARTITION__/team=7
|dt=a%2Fb%3Dc d%3Ae%25/team=1
|dt=a/team=1
|dt=ann/team=7
|dt=b/team=10
|dt=b/team=20
|dt=b/team=30
|dt=b/team=__HIVE_DEFAULT_PARTITION__
|dt=李雷/team=7
select * from p;
|4		__HIVE_DEFAULT_PARTITION__	7
|5	NULL	__HIVE_DEFAULT_PARTITION__	7
|9	odd	a/b=c d:e%	1
|1	one	a	1
|2	two	a	1
|1	ann	ann	7
|1	ann	b	10
|2	bob	b	10
|7	ann	b	10
|3	cy	b	20
|4		b	20
|6	李雷	b	30
|5	NULL	b	NULL
|6	李雷	李雷	7
select id from p where team is null;
|5
select id from p where dt is null;
select id from p where dt = '__HIVE_DEFAULT_PARTITION__';
|4
|5
select id from p where team > 9 and dt = 'b';
|1
|2
|7
|3
|4
|6
select id from p where substr(dt, 1, 1) = 'a' or id = 6;
|9
|1
|2
|1
|6
|6
select dt, count(*) from p group by dt;
|__HIVE_DEFAULT_PARTITION__	2
|a	2
|a/b=c d:e%	1
|ann	1
|b	7
|李雷	1
insert overwrite table p partition (dt='b', team) select 100, 'new', 10;
select * from p where dt = 'b';
|100	new	b	10
|3	cy	b	20
|4		b	20
|6	李雷	b	30
|5	NULL	b	NULL
insert overwrite table p partition (dt='b', team) select id, name, team from staff where false;
insert overwrite table p partition (dt='a', team=1) select id, name from staff where false;
insert overwrite table p partition (dt='b', team=20) if not exists select 0, 'ignored';
insert into p partition (dt='c', team=1) select id, name from staff where false;
show partitions p partition (team=1);
|dt=a/team=1
|dt=a%2Fb%3Dc d%3Ae%25/team=1
|dt=c/team=1
select * from p where dt in ('a', 'b', 'c');
|100	new	b	10
|3	cy	b	20
|4		b	20
|6	李雷	b	30
|5	NULL	b	NULL
insert into p partition (dt, team=1) select 1, 'x', 'y';
! SemanticException [Error 10094]: Line 1:25 Dynamic partition cannot be the parent of a static partition '1'
insert into p partition (dt='a') select 1, 'x';
! SemanticException [Error 10006]: Line 1:25 Partition not found ''a''
insert into p partition (nope='a', team=1) select 1, 'x';
! ValidationFailureSemanticException default.p: Partition spec {nope=a, team=1} contains non-partition columns
insert into p partition (dt='a', team='x') select 1, 'x';
! SemanticException [Error 10248]: Cannot add partition column team of type string as it cannot be converted to type int
insert into t partition (dt='a') select 1, 'x';
! ValidationFailureSemanticException default.t table is not partitioned but partition spec exists: {dt=a}
insert into p select 50, 'bare', 'z', 5;
with late as (select id, name from staff where id > 5) insert overwrite table p partition (dt='w', team=0) select * from late;
select * from p where dt >= 'w' and dt <= 'z';
|6	李雷	w	0
|7	ann	w	0
|50	bare	z	5
create table counts (team int, n bigint);
from staff
insert overwrite table t select id, name where id < 3
insert overwrite table counts select team, count(*) group by team
insert overwrite table p partition (dt='m', team=1) select id, name where team = 20
insert overwrite table p partition (dt='m', team=2) select id, name order by id desc limit 1;
select * from t;
|1	ann
|2	bob
select * from counts;
|NULL	1
|10	3
|20	2
|30	1
select * from p where dt = 'm';
|3	cy	m	1
|4		m	1
|7	ann	m	2
from t insert overwrite table t select a * 10, b insert into counts select a, 0;
select * from t;
|10	ann
|20	bob
select * from counts where n = 0;
|1	0
|2	0
with s as (select * from staff) from s join teams x on s.team = x.team
insert overwrite table t select s.id, x.title where x.team = 10
insert overwrite table counts select x.team, sum(s.id) group by x.team;
select * from t;
|7	sales
|2	sales
|1	sales
select * from counts;
|10	10
|20	14
create table orders (id int, create_time string) partitioned by (day_id string);
insert into orders partition (day_id='000') values (1, '2020-01-01 10:00:00'), (2, '2020-01-02 00:00:00'), (3, '2020-01-01 23:59:59'), (4, null);
insert overwrite table orders partition (day_id) select id, create_time, substr(create_time, 1, 10) from orders where day_id = '000';
alter table orders drop partition (day_id='000');
show partitions orders;
|day_id=2020-01-01
|day_id=2020-01-02
|day_id=__HIVE_DEFAULT_PARTITION__
select * from orders;
|1	2020-01-01 10:00:00	2020-01-01
|3	2020-01-01 23:59:59	2020-01-01
|2	2020-01-02 00:00:00	2020-01-02
|4	NULL	__HIVE_DEFAULT_PARTITION__
create table deep (a array<int>, m map<string,array<string>>, s struct<x:int,y:array<double>>) stored as parquet;
insert into deep select array(1, null), map('k', array('a', 'b')), named_struct('x', 1, 'y', array(1.5d));
select * from deep;
|[1,null]	{"k":["a","b"]}	{"x":1,"y":[1.5]}
insert into deep select array('1'), map('k', array('a')), named_struct('x', 1, 'y', array(1.5d));
! SemanticException [Error 10044]: Line 1:12 Cannot insert into target table because column number/types are different 'deep': Cannot convert column 0 from array<
create table deep_text stored as textfile as select * from deep;
select * from deep_text;
|[1,null]	{"k":["a","b"]}	{"x":1,"y":[1.5]}
-- refused: UPDATE
update t set a = 1;
! SemanticException [Error 10294]: Attempt to do update or delete using transaction manager that does not support these operations.
