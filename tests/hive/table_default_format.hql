-- Tables that declare no format are text in Hive, which shows in what they give back.
create table s (id int, name string, amt decimal(10,2), ct string, tags string);
insert into s values (1,'a',1.5,'2020-01-01 10:00:00','x,y'),(2,'',2.25,'2020-01-02 11:00:00',''),(3,null,null,null,null),(4,'\\N',4,'2020-01-02 12:00:00','z');
select id, name is null, length(name) from s;
|1	false	1
|2	false	0
|3	true	NULL
|4	true	NULL
create table n1 (id int, name string) tblproperties('serialization.null.format'='');
insert into n1 select id,name from s;
select id, name is null, name from n1;
|1	false	a
|2	true	NULL
|3	true	NULL
|4	true	NULL
create table arr as select id, split(tags,',') a from s;
select id, size(a) from arr;
|1	2
|2	0
|3	-1
|4	1
select id, t from arr lateral view explode(a) x as t;
|1	x
|1	y
|4	z
create table o (id int, ct string) partitioned by (day_id string) row format delimited fields terminated by '\t';
insert into o partition(day_id='000') select id, ct from s;
set hive.exec.dynamic.partition.mode=nonstrict;
insert overwrite table o partition(day_id) select id, ct, substr(ct,1,10) as day_id from o where day_id='000';
alter table o drop partition(day_id='000');
select * from o;
|1	2020-01-01 10:00:00	2020-01-01
|2	2020-01-02 11:00:00	2020-01-02
|4	2020-01-02 12:00:00	2020-01-02
|3	NULL	__HIVE_DEFAULT_PARTITION__
select count(*) from o where day_id is null;
|0
select id from o where day_id > '2020-01-01';
|2
|4
|3
select id from o where day_id = 2020-01-01;
alter table o drop if exists partition(day_id>'2020-01-01');
show partitions o;
|day_id=2020-01-01
create table m (id int) partitioned by (m string);
insert into m partition(m=01) values (1);
insert into m partition(m=20200101) values (2);
insert into m partition(M='A') values (3);
select * from m;
|1	1
|2	20200101
|3	A
select * from m where m=1;
|1	1
select * from m where m=01;
|1	1
select * from m where m='a';
select * from m where m in (20200101);
|2	20200101
select * from m where m between 20200101 and 20200102;
|2	20200101
alter table m drop partition(m=01);
show partitions m;
|m=20200101
|m=A
select id, sum(amt) over (order by substr(ct,1,10)), last_value(name) over (order by id), lag(amt,1,0) over (order by id) from s;
|1	1.50	a	0.00
|2	7.75		1.50
|3	NULL	NULL	2.25
|4	7.75	NULL	NULL
select id, count(distinct name) over (partition by substr(ct,1,10)) from s;
|3	0
|1	1
|4	1
|2	1
select id, row_number() over (distribute by substr(ct,1,10) sort by id desc) from s;
|3	1
|1	1
|4	1
|2	2
select substr(ct,1,10), count(distinct id, name), sum(if(amt>2,1,0))/count(*), concat_ws('|',sort_array(collect_set(name))) from s group by substr(ct,1,10);
|NULL	0	0.0	
|2020-01-01	1	0.0	a
|2020-01-02	1	1.0	
select id from s where id not in (select id from s where amt>2) ;
|1
|3
select id, 0 a from s where id=1 union all select id, amt from s where id=2;
|1	0.00
|2	2.25
select id as name from s order by name desc limit 2;
|4
|3
select name, count(*) id from s group by name having id>1;
|NULL	2
select id+10 as id from s group by id having id>2;
|13
|14
create table c as select id, count(*), null as z from s group by id;
! SemanticException [Error 10305]: CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type, near field:  z
create table c2 as select id, count(*), sum(amt) from s group by id;
describe c2;
|id                  	int                 	                    
|_c1                 	bigint              	                    
|_c2                 	decimal(20,2)       	                    
create view v as select * from s;
alter table s add columns (extra string);
select * from v where id=1;
|1	a	1.50	2020-01-01 10:00:00	x,y
create table ts (a timestamp, b date, c bigint, d boolean, e float, f varchar(2), g int);
insert into ts select ct, ct, amt, name, amt, ct, '1.9' from s;
select * from ts;
|2020-01-01 10:00:00	2020-01-01	1	true	1.5	20	1
|2020-01-02 11:00:00	2020-01-02	2	false	2.25	20	1
|NULL	NULL	NULL	NULL	NULL	NULL	1
|2020-01-02 12:00:00	2020-01-02	4	NULL	4.0	20	1
