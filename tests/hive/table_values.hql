create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table w (n decimal(5,2), c char(4), b boolean) row format delimited fields terminated by ',' location 'file://${data}/w';
insert into w select pay, name, id from staff where id in (1, 2, 4);
create external table wl (l string) location 'file://${data}/w';
select concat(l, '|') from wl;
|100.50,ann ,true|
|200.00,bob ,true|
|\N,    ,true|
create table q (a int) partitioned by (d date, n decimal(4,2), ok boolean);
insert into q partition (d='2020-1-2', n=1.5, ok=true) values (1);
set hive.exec.dynamic.partition.mode=nonstrict;
insert into q partition (d, n, ok) select 2, hired, pay / 100, id > 1 from staff where id = 2;
show partitions q;
|d=2020-01-02/n=1.5/ok=true
|d=2020-02-10/n=2/ok=true
select * from q;
|1	2020-01-02	1.50	true
|2	2020-02-10	2.00	true
create table r (a int) partitioned by (k int);
insert into r partition (k) select 1, '01' union all select 2, 'x' union all select 3, '2.7';
show partitions r;
|k=01
|k=2.7
|k=x
select * from r;
|1	1
|3	NULL
|2	NULL
create table s2 (a int) partitioned by (k string);
insert into s2 partition (k=01) values (1);
insert into s2 partition (k=1.50) values (2);
insert into s2 partition (k) select 3, pay from staff where id = 2;
insert into s2 partition (k) select 4, 1e10;
show partitions s2;
|k=1
|k=1.0E10
|k=1.5
|k=200
create table v (s string, d double, i int, n decimal(6,3));
insert into v values (1.50, 1, 1.9, 1), (2, '2', '2', 2.5);
insert into v values (1.50, 1, true, 1e0), (2.125, 2.5, false, 2e0);
insert into v values (1, null, -1, null), (2.5, 1, 2 + 1, 1);
select * from v;
|1.5	1.0	1	1.000
|2	2.0	2	2.500
|1	NULL	-1	NULL
|2.5	1.0	3	1.000
|1.5	1.0	1	1.000
|2.125	2.5	0	2.000
show tblproperties v ('nope');
|Table default.v does not have property: nope	 
