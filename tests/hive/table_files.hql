create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
load data local inpath '${data}/staff.csv.gz' into table staff;
select * from staff where id > 6;
|7	ann	10	NULL	NULL
|8	gz	40	1.00	2022-01-01
load data local inpath '${data}/staff.csv.gz' overwrite into table staff;
select count(*) from staff;
|1
load data local inpath '${data}/missing.csv' into table staff;
! SemanticException Line 1:23 Invalid path ''/missing.csv'': No files matching path file:/missing.csv
create table scalars (t tinyint, i int, b bigint, f float, d double, n decimal(5,2), ok boolean, day date, at timestamp, v varchar(3), c char(3), bin binary)
row format delimited fields terminated by '|';
load data local inpath '${data}/scalars.txt' into table scalars;
select t, i, b from scalars;
|1	1	1
|NULL	NULL	2
|NULL	3	-3
|NULL	NULL	NULL
|NULL	NULL	NULL
|NULL	NULL	NULL
select f, d, n, ok from scalars;
|1.5	1.5	1.01	true
|2.5	1000.0	NULL	true
|NaN	Infinity	NULL	NULL
|NULL	NULL	NULL	NULL
|NULL	NULL	NULL	NULL
|0.5	5.0	-0.01	false
select day, at from scalars;
|2020-01-02	2020-01-02 03:04:05
|2020-01-02	2020-01-02 03:04:05.12
|NULL	NULL
|NULL	NULL
|2020-01-02	2020-01-02 03:04:05
|2020-03-01	2020-01-03 01:00:00
select v, c, hex(bin) from scalars;
|abc	ab 	6869
|ab 	abc	6E6F742062617365363421
|	   	
|	   	
|中文字	中  	NULL
|NUL	nul	61
create table saved (id int, name string) row format delimited fields terminated by ','
tblproperties ('skip.header.line.count'='1', 'skip.footer.line.count'='1');
load data local inpath '${data}/windows.csv' into table saved;
select id, name, length(name) from saved;
|1	ann	3
|2	bob	3
|NULL	NULL	NULL
create table lines (line string);
load data local inpath '${data}/windows.csv' into table lines;
select line, length(line) from lines;
|id,name	7
|1,ann	5
|2,bob	5
|	0
|total,2	7
create table plain (id int, a array<string>, m map<string,string>);
load data local inpath '${data}/control.txt' into table plain;
select * from plain;
|1	["a","b"]	{"k":"v"}
|2	NULL	{}
create table escaped (id int, a string, b string) row format delimited fields terminated by ',' escaped by '\\';
load data local inpath '${data}/escaped.csv' into table escaped;
insert into escaped values (4, 'x,y\\z', null);
select id, hex(a), b, b is null from escaped;
|4	782C795C7A	NULL	true
|1	612C62	x	false
|2	635C64	NULL	true
|3	650A66	\N	false
create table blanks (id int, name string) row format delimited fields terminated by ',' null defined as '';
load data local inpath '${data}/staff.csv' into table blanks;
insert into blanks values (8, ''), (9, null);
select id, name, name is null from blanks where id > 3;
|8	NULL	true
|9	NULL	true
|4	NULL	true
|5	\N	false
|6	李雷	false
|7	ann	false
create table rest (id int, tail string) row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
with serdeproperties ('field.delim'=',', 'serialization.last.column.takes.rest'='true');
load data local inpath '${data}/shifted.csv' into table rest;
select * from rest;
|1	iPhone,cn
|2	MacBookPro11,1,us
|3	Pixel,de
create table devices (id int, model string, country string) row format delimited fields terminated by ',';
load data local inpath '${data}/wide.csv' into table devices;
select * from devices;
|1	a	x
|2	b	x
-- refused: shifted.csv:2
load data local inpath '${data}/shifted.csv' into table devices;
create table gbk (id int, city string) row format delimited fields terminated by ',' tblproperties ('serialization.encoding'='GBK');
load data local inpath '${data}/gbk.csv' into table gbk;
select * from gbk;
|1	北京
|2	上海
create table pairs (id int, word string) partitioned by (dt string) row format delimited fields terminated by ',';
load data local inpath '${data}/pairs' into table pairs partition (dt='folder');
load data local inpath '${data}/pairs/a*' into table pairs partition (dt='glob');
load data local inpath '${data}/pairs/a.txt' into table pairs partition (dt='glob');
load data inpath 'file://${data}/wide.csv' into table pairs partition (dt='moved');
load data inpath 'file://${data}/wide.csv' into table pairs partition (dt='moved');
! SemanticException Line 1:17 Invalid path ''file:///wide.csv'': No files matching path file:/wide.csv
select * from pairs;
|2	two	folder
|1	one	folder
|1	one	glob
|1	one	glob
|1	a	moved
|2	b	moved
-- refused: bzip2
load data local inpath '${data}/pairs.csv.bz2' into table pairs partition (dt='packed');
create external table outside (id int, word string) comment 'kept' row format delimited fields terminated by ',' stored as textfile location 'file://${data}/pairs';
select * from outside;
|2	two
|1	one
insert into outside values (3, 'three');
truncate table outside;
! SemanticException [Error 10146]: Cannot truncate non-managed table outside.
drop table outside;
create external table whole (line string) location 'file://${data}/pairs';
select * from whole;
|3,three
|2,two
|1,one
insert overwrite table whole select 'replaced';
select * from whole;
|replaced
create external table logs (id int, word string) partitioned by (dt string, hr int) row format delimited fields terminated by ',' location 'file://${data}/logs';
select * from logs;
alter table logs add partition (dt='2020-01-02', hr=1);
select * from logs;
|4	d	2020-01-02	1
-- unchecked: Hive lists the partitions that it adds
msck repair table logs;
|Partitions not in metastore:	logs:dt=2020-01-01/hr=1	logs:dt=2020-01-01/hr=2
|Repair: Added partition to metastore logs:dt=2020-01-01/hr=2
|Repair: Added partition to metastore logs:dt=2020-01-01/hr=1
show partitions logs;
|dt=2020-01-01/hr=1
|dt=2020-01-01/hr=2
|dt=2020-01-02/hr=1
select * from logs where dt = '2020-01-01' and hr = 1;
|1	a	2020-01-01	1
|2	b	2020-01-01	1
alter table logs drop partition (dt='2020-01-01');
select count(*) from logs;
|1
alter table logs add partition (dt='elsewhere', hr=0) location 'file://${data}/logs/dt=2020-01-01/hr=2';
alter table logs rename to journal;
select * from journal;
|4	d	2020-01-02	1
|3	c	elsewhere	0
create table events (id int, name string, tags array<string>, attrs map<string,int>, at struct<city:string,zip:int>, ok boolean, price decimal(4,2))
row format serde 'org.apache.hive.hcatalog.data.JsonSerDe' stored as textfile;
load data local inpath '${data}/events.json' into table events;
select * from events;
|1	ann	["a","b"]	{"x":1,"y":null}	{"city":"北京","zip":100}	true	1.50
|2	NULL	[]	{}	{"city":null,"zip":7}	NULL	NULL
|3	q"中\	[null,"z"]	NULL	NULL	NULL	2.00
|4	12.50	NULL	NULL	NULL	false	NULL
|NULL	NULL	NULL	NULL	NULL	NULL	NULL
select at.city, tag from events lateral view explode(tags) t as tag;
|北京	a
|北京	b
|NULL	NULL
|NULL	z
load data local inpath '${data}/mistyped.json' overwrite into table events;
select id from events;
! IOException:SerDeException: JsonParseException: Current token (VALUE_STRING) not numeric, can not use numeric value accessors
create table written (f float, d double, n decimal(5,2), at timestamp, ok boolean, b binary, a array<int>, m map<int,string>, s struct<x:int,y:string>)
row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by '=' location 'file://${data}/written';
insert into written select 1.5, 1e10, 1.25, '2020-01-02 03:04:05.100', true, cast('hi' as binary), array(1, null), map(1, 'a', 2, null), named_struct('x', 1, 'y', 'z');
create external table written_lines (line string) location 'file://${data}/written';
select * from written_lines;
|1.5,1.0E10,1.25,2020-01-02 03:04:05.1,true,aGk=,1|\N,1=a|2=\N,1|z
select * from written;
|1.5	1.0E10	1.25	2020-01-02 03:04:05.1	true	hi	[1,null]	{1:"a",2:null}	{"x":1,"y":"z"}
