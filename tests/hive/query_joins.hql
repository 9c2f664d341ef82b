create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
select s.id, t.title from staff s join teams t on s.team = t.team;
|7	sales
|2	sales
|1	sales
|4	ops2
|4	ops
|3	ops2
|3	ops
select s.id, t.title from staff s left join teams t on s.team = t.team;
|5	NULL
|7	sales
|2	sales
|1	sales
|4	ops2
|4	ops
|3	ops2
|3	ops
|6	NULL
select s.id, t.title from staff s right outer join teams t on s.team = t.team;
|NULL	nowhere
|7	sales
|2	sales
|1	sales
|4	ops2
|4	ops
|3	ops2
|3	ops
|NULL	empty
select s.id, t.title from staff s full outer join teams t on s.team = t.team;
|5	NULL
|NULL	nowhere
|7	sales
|2	sales
|1	sales
|4	ops2
|4	ops
|3	ops2
|3	ops
|6	NULL
|NULL	empty
select s.id, t.title from staff s left join teams t on s.team = t.team and s.id > 2 and t.title != 'ops2';
|5	NULL
|7	sales
|2	NULL
|1	NULL
|4	ops
|3	ops
|6	NULL
select s.id, t.title from staff s full join teams t on s.team = t.team and s.id > 2;
|5	NULL
|NULL	nowhere
|7	sales
|2	NULL
|1	NULL
|4	ops2
|4	ops
|3	ops2
|3	ops
|6	NULL
|NULL	empty
select s.id from staff s left join teams t on s.team = t.team where t.team is null;
|5
|6
select s.id, t.title from staff s join teams t on s.team <=> t.team;
|5	nowhere
|7	sales
|2	sales
|1	sales
|4	ops2
|4	ops
|3	ops2
|3	ops
select * from staff s left semi join teams t on s.team = t.team;
|7	ann	10	NULL	NULL
|2	bob	10	200.00	2020-02-10
|1	ann	10	100.50	2020-01-05
|4		20	NULL	2021-07-01
|3	cy	20	200.00	2020-02-10
select t.title from staff s left semi join teams t on s.team = t.team;
! SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 't': (possible column names are: id, name, team, pay, hired)
select count(*) from staff cross join teams;
|35
select count(*) from staff join teams;
|35
select s.id, t.title from staff s, teams t where s.team = t.team and s.id < 4;
|2	sales
|1	sales
|3	ops2
|3	ops
select s.id, t.team from staff s join teams t on s.team > t.team;
|6	20
|6	20
|6	10
|4	10
|3	10
select s.id, t.title from staff s left join teams t on s.team = t.team or s.id * 10 = t.team;
|7	sales
|6	NULL
|5	NULL
|4	ops2
|4	empty
|4	ops
|3	ops2
|3	ops
|2	ops2
|2	ops
|2	sales
|1	sales
select a.id, b.id from staff a join staff b on a.name = b.name and a.id < b.id;
|1	7
select a.id, b.id, t.title from staff a left join staff b on a.id = b.id + 1 join teams t on b.team = t.team;
|2	1	sales
|3	2	sales
|4	3	ops
|4	3	ops2
|5	4	ops
|5	4	ops2
select * from staff join teams using (team);
|10	7	ann	NULL	NULL	sales
|10	2	bob	200.00	2020-02-10	sales
|10	1	ann	100.50	2020-01-05	sales
|20	4		NULL	2021-07-01	ops2
|20	4		NULL	2021-07-01	ops
|20	3	cy	200.00	2020-02-10	ops2
|20	3	cy	200.00	2020-02-10	ops
select * from teams a join teams b on a.team = b.team where a.team = 10;
|10	sales	10	sales
select team from staff s join teams t on s.team = t.team;
! SemanticException Column team Found in more than One Tables/Subqueries
select 1 from teams join teams on 1 = 1;
! SemanticException [Error 10008]: Line 1:25 Ambiguous table alias 'teams'
select s.id from staff s join (select '10.0' as k union all select 'x') t on s.team = t.k;
|7
|2
|1
select s.id from staff s join (select cast(200 as bigint) as k) t on s.pay = t.k;
|3
|2
select s.id from staff s join (select '2020-02-10' as k) t on s.hired = t.k;
|3
|2
select s.id, t.one from staff s left join (select team, 1 as one from teams where team = 10) t on s.team = t.team;
|7	1
|6	NULL
|5	NULL
|4	NULL
|3	NULL
|2	1
|1	1
select s.id, t.title from staff s left join (select * from teams where 1 = 0) t on s.team = t.team;
|5	NULL
|7	NULL
|2	NULL
|1	NULL
|4	NULL
|3	NULL
|6	NULL
select id from staff where team in (select team from teams);
|7
|2
|1
|4
|3
select id from staff where team not in (select team from teams);
select id from staff where team not in (select team from teams where team is not null);
|6
select id from staff where team not in (select team from teams where team > 100);
|5
|1
|2
|7
|3
|4
|6
select id from staff s where exists (select 1 from teams t where t.team = s.team);
|7
|2
|1
|4
|3
select id from staff s where not exists (select * from teams t where t.team = s.team);
|5
|6
select id from staff s where exists (select 1 from staff o where o.team = s.team and o.id > s.id);
|2
|1
|3
select id from staff s where name in (select name from staff o where o.team = s.team and o.id < 3);
|7
|1
|2
select id from staff s where pay not in (select pay from staff o where o.team = s.team and o.id > 1);
|5
select id from staff where id = 5 or team in (select team from teams where title = 'ops');
|5
|3
|4
select id, team in (select team from teams) from staff;
|5	NULL
|1	true
|2	true
|7	true
|3	true
|4	true
|6	NULL
select id from staff where pay > (select avg(pay) from staff);
|6
|3
|2
select id from staff s where pay = (select max(pay) from staff o where o.team = s.team);
|2
|3
|6
select id, (select count(*) from teams t where t.team = s.team) from staff s;
|5	0
|7	1
|2	1
|1	1
|4	2
|3	2
|6	0
select id, (select max(team) from teams) from staff where id = 1;
|1	40
select id from staff where team = (select team from teams);
! Execution Error, return code 2 from MapRedTask
select id from staff where team in (select team, title from teams);
! SemanticException Line 1:60 Invalid SubQuery expression 'title' in definition of SubQuery sq_1 [
select team from staff group by team having team in (select team from teams);
|10
|20
select team from staff union all select team from teams;
|10
|10
|20
|20
|NULL
|30
|10
|10
|20
|40
|NULL
|20
select team from staff union select team from teams;
|NULL
|10
|20
|30
|40
select team from staff union distinct select team from teams union all select 10;
|NULL
|10
|20
|30
|40
|10
select team from staff union all select team from teams order by team desc limit 3;
|40
|30
|20
select id as a, name as b from staff where id = 1 union all select team as b, title as a from teams where team = 10;
|1	ann
|10	sales
select 1 union all select 2.5;
|1.0
|2.5
select cast(1 as bigint) union all select cast(2.5 as double);
|1.0
|2.5
select id from staff where id = 1 union all select name from staff where id = 1;
! SemanticException 1:61 Schema of both sides of union should match: Column id is of type int on first table and type string on second table. Error encountered ne
select pay from staff where id = 1 union all select 1.2345;
|100.5000
|1.2345
select hired from staff where id = 1 union all select 'x';
! SemanticException Schema of both sides of union should match: Column hired is of type date on first table and type string on second table. Cannot tell the posit
select hired from staff where id = 1 union all select timestamp '2020-01-01 01:02:03';
|2020-01-05 00:00:00
|2020-01-01 01:02:03
select null as a union all select 'x';
|NULL
|x
select true union all select 1;
! SemanticException Schema of both sides of union should match: Column _c0 is of type boolean on first table and type int on second table. Cannot tell the positio
select array(1) union all select array(2, 3);
|[1]
|[2,3]
select 1, 2 union all select 3;
! SemanticException Schema of both sides of union should match.
select sum(n) from (select id as n from staff union all select team from teams) u;
|118
(select id from staff order by id limit 1) union all (select id from staff order by id desc limit 1);
|1
|7
select team from staff intersect select team from teams;
|NULL
|10
|20
select team from staff intersect all select team from teams;
|NULL
|10
|20
|20
select team from staff except select team from teams;
|30
select team from staff except all select team from teams;
|10
|10
|30
select team from teams minus select team from staff;
|40
select 1 union all select 2 intersect select 2;
|2
