create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
select * from staff s left join teams t using (team);
|NULL	5	NULL	50.25	NULL	NULL
|10	7	ann	NULL	NULL	sales
|10	2	bob	200.00	2020-02-10	sales
|10	1	ann	100.50	2020-01-05	sales
|20	4		NULL	2021-07-01	ops2
|20	4		NULL	2021-07-01	ops
|20	3	cy	200.00	2020-02-10	ops2
|20	3	cy	200.00	2020-02-10	ops
|30	6	李雷	300.00	2020-01-06	NULL
select * from staff s right join teams t using (team);
|NULL	NULL	NULL	NULL	NULL	nowhere
|10	7	ann	NULL	NULL	sales
|10	2	bob	200.00	2020-02-10	sales
|10	1	ann	100.50	2020-01-05	sales
|20	4		NULL	2021-07-01	ops2
|20	4		NULL	2021-07-01	ops
|20	3	cy	200.00	2020-02-10	ops2
|20	3	cy	200.00	2020-02-10	ops
|40	NULL	NULL	NULL	NULL	empty
-- refused: FULL
select * from staff s full join teams t using (team);
|NULL	5	NULL	50.25	NULL	NULL
|NULL	NULL	NULL	NULL	NULL	nowhere
|10	7	ann	NULL	NULL	sales
|10	2	bob	200.00	2020-02-10	sales
|10	1	ann	100.50	2020-01-05	sales
|20	4		NULL	2021-07-01	ops2
|20	4		NULL	2021-07-01	ops
|20	3	cy	200.00	2020-02-10	ops2
|20	3	cy	200.00	2020-02-10	ops
|30	6	李雷	300.00	2020-01-06	NULL
|NULL	NULL	NULL	NULL	NULL	empty
select t.team, s.team from staff s left join teams t using (team);
|NULL	NULL
|10	10
|10	10
|10	10
|20	20
|20	20
|20	20
|20	20
|NULL	30
select team from staff group by team having count(*) > (select count(*) from teams where title = 'sales');
|20
|10
select team from staff group by team having sum(id) > (select min(team) - 4 from teams);
|20
|10
select team, collect_list(id) from (select * from staff order by id desc) s group by team;
|NULL	[5]
|10	[1,2,7]
|20	[3,4]
|30	[6]
select id, team from staff distribute by team sort by id desc;
|7	10
|6	30
|5	NULL
|4	20
|3	20
|2	10
|1	10
select team, sum(id) as team from staff group by team having team > 9;
|10	10
|20	7
|30	6
select team + 1 as team, count(*) from staff group by team having team = 10;
|11	3
select max(id) as team from staff group by team having team = 10;
|7
select -id as id from staff order by -id;
|-1
|-2
|-3
|-4
|-5
|-6
|-7
select id as team, team as id from staff order by team desc;
|7	10
|6	30
|5	NULL
|4	20
|3	20
|2	10
|1	10
select id as team from staff s order by s.team desc, team;
|6
|3
|4
|1
|2
|7
|5
select id as team from staff sort by team desc;
|7
|6
|5
|4
|3
|2
|1
select id from staff order by 1 + 0, id desc;
|7
|6
|5
|4
|3
|2
|1
select id, sum(id) over (partition by team rows between unbounded preceding and current row) from staff where id != 2 and id != 7 and id != 4;
|5	5
|1	1
|3	3
|6	6
select id, first_value(id) over (order by id rows between 2 preceding and 1 preceding), last_value(id) over (order by id rows between 1 following and 2 following) from staff;
|1	NULL	3
|2	1	4
|3	1	5
|4	2	6
|5	3	7
|6	4	7
|7	5	NULL
select id, count(distinct name) over (order by id) from staff;
|1	1
|2	2
|3	3
|4	4
|5	4
|6	5
|7	5
-- refused: RANGE
select id, sum(id) over (order by team range between 10 following and 20 following) from staff;
|5	NULL
|7	6
|2	6
|1	6
|4	NULL
|3	NULL
|6	NULL
-- refused: RANGE
select id, sum(id) over (order by team range between 20 preceding and 10 preceding) from staff;
|5	NULL
|7	NULL
|2	NULL
|1	NULL
|4	NULL
|3	NULL
|6	10
-- refused: NULL order
select id, sum(id) over (order by team nulls last range between 10 preceding and unbounded following) from staff;
|7	28
|2	28
|1	28
|4	28
|3	28
|6	18
|5	18
select id, sum(id) over (order by team range between unbounded preceding and 10 following) from staff;
|5	5
|7	22
|2	22
|1	22
|4	28
|3	28
|6	28
-- refused: RANGE
select id, sum(id) over (order by team desc range between unbounded preceding and 10 preceding) from staff;
|6	NULL
|4	NULL
|3	NULL
|7	6
|2	6
|1	6
|5	28
select id, sum(id) over (order by name range between current row and unbounded following) from staff;
|5	28
|4	23
|7	19
|1	19
|2	11
|3	9
|6	6
select team, grouping__id from staff group by team;
! SemanticException [Error 10025]: Line 1:13 Expression not in GROUP BY key 'grouping__id'
select 'x', count(*) from staff group by 'x' with rollup;
|x	7
|x	7
select team, team + 1, count(*) from staff group by team, team + 1 grouping sets (team, team + 1);
|NULL	NULL	1
|NULL	NULL	1
|NULL	11	3
|NULL	21	2
|NULL	31	1
|10	NULL	3
|20	NULL	2
|30	NULL	1
select count(*) from staff group by ();
|7
select count(*) from (select cast(x as double) x from (select explode(array('0.0', '-0.0', 'NaN', 'NaN')) x) a) b group by x;
|2
|2
select cast(x as double) d from (select explode(array('1', '-0.0', 'NaN', 'Infinity', null)) x) a order by d;
|NULL
|-0.0
|1.0
|Infinity
|NaN
select tags from (select array(id % 2, id) tags from staff union all select array(0) union all select array(1, 1, 1)) a order by tags;
|[0]
|[0,2]
|[0,4]
|[0,6]
|[1,1]
|[1,1,1]
|[1,3]
|[1,5]
|[1,7]
select distinct map('a', team) from staff;
|{"a":null}
|{"a":10}
|{"a":20}
|{"a":30}
select 1 as a union all select 2.5d union all select 3.25;
|1.0
|2.5
|3.25
select id from staff s left join teams t on s.team = t.team where title = 'ops' or title is null;
|5
|4
|3
|6
select id from staff where id in (select id from staff order by id limit 2);
|1
|2
select id from staff s where 0 = (select count(*) from teams t where t.team = s.team);
|5
|6
select id from staff s where id = 1 or team not in (select team from teams where team < 30);
|1
|6
select id, team not in (select team from teams where team < 30) from staff;
|5	NULL
|1	false
|2	false
|7	false
|3	false
|4	false
|6	true
-- refused: position in SORT BY
select id, name from staff sort by 2 desc, id limit 2;
|2	bob
|2	ann
set hive.remove.orderby.in.subquery=false;
select collect_list(id) from (select * from staff order by id desc) s;
|[7,6,5,4,3,2,1]
