create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
select team, count(*), count(name), count(distinct name), sum(pay), min(hired) from staff group by team;
|NULL	1	0	0	50.25	NULL
|10	3	3	2	300.50	2020-01-05
|20	2	2	2	200.00	2020-02-10
|30	1	1	1	300.00	2020-01-06
select count(*), sum(id), max(name) from staff where id > 100;
|0	NULL	NULL
select team, count(*) from staff where id > 100 group by team;
select count(*) from staff where id > 100 group by 'x';
select name, count(*) from staff group by name;
|NULL	1
|	1
|ann	2
|bob	1
|cy	1
|李雷	1
select year(hired) + 1, count(*) from staff group by YEAR(Hired);
|NULL	2
|2021	4
|2022	1
select year(hired) as y, count(*) from staff group by y;
! SemanticException [Error 10004]: Line 1:54 Invalid table alias or column reference 'y': (possible column names are: id, name, team, pay, hired)
select name, count(*) from staff group by team;
! SemanticException [Error 10025]: Line 1:7 Expression not in GROUP BY key 'name'
select team, count(*) from staff group by 1;
! SemanticException [Error 10025]: Line 1:7 Expression not in GROUP BY key 'team'
select count(*) from staff group by 1;
|7
select * from teams group by team, title;
|NULL	nowhere
|10	sales
|20	ops
|20	ops2
|40	empty
select team from staff group by team, team;
|NULL
|10
|20
|30
select team, sum(pay) as total from staff group by team having total > 250;
|10	300.50
|30	300.00
select team, sum(pay) as pay from staff group by team having sum(pay) > 250;
|10	300.50
|30	300.00
select team from staff group by team having max(id) > 5 and team is not null;
|10
|30
select count(*) from staff having count(*) > 1;
|7
select id from staff having id > 1;
! SemanticException HAVING specified without GROUP BY
select team, count(*) as n from staff group by team order by n desc, team;
|10	3
|20	2
|NULL	1
|30	1
select team, count(*) from staff group by team order by count(*), team;
|NULL	1
|30	1
|20	2
|10	3
select team from staff group by team order by max(id);
|20
|NULL
|30
|10
select count(distinct team), count(distinct name), count(distinct team, name) from staff;
|3	5	5
select sum(count(*)) from staff;
! SemanticException [Error 10128]: Line 1:11 Not yet supported place for UDAF 'count'
select id from staff where count(*) > 1;
! SemanticException [Error 10128]: Line 1:27 Not yet supported place for UDAF 'count'
select array(team), count(*) from staff where team > 0 group by array(team);
|[10]	3
|[20]	2
|[30]	1
select team, name, count(*) from staff group by team, name with rollup;
|NULL	NULL	1
|NULL	NULL	1
|NULL	NULL	7
|10	NULL	3
|20	NULL	2
|30	NULL	1
|20		1
|10	ann	2
|10	bob	1
|20	cy	1
|30	李雷	1
select team, name, count(*), grouping__id from staff group by team, name with cube;
|NULL	NULL	1	0
|NULL	NULL	1	1
|NULL	NULL	1	2
|NULL	NULL	7	3
|NULL		1	2
|NULL	ann	2	2
|NULL	bob	1	2
|NULL	cy	1	2
|NULL	李雷	1	2
|10	NULL	3	1
|10	ann	2	0
|10	bob	1	0
|20	NULL	2	1
|20		1	0
|20	cy	1	0
|30	NULL	1	1
|30	李雷	1	0
select team, grouping(team), sum(id) from staff group by rollup (team);
|NULL	0	5
|NULL	1	28
|10	0	10
|20	0	7
|30	0	6
select team, name, grouping(team, name), grouping(name) from staff where id < 3 group by cube (team, name);
|NULL	NULL	3	1
|NULL	ann	2	0
|NULL	bob	2	0
|10	NULL	1	1
|10	ann	0	0
|10	bob	0	0
select team, name, count(*), grouping__id from staff group by team, name grouping sets (name, (team, name), ());
|NULL	NULL	1	0
|NULL	NULL	1	2
|NULL	NULL	7	3
|NULL		1	2
|NULL	ann	2	2
|NULL	bob	1	2
|NULL	cy	1	2
|NULL	李雷	1	2
|10	ann	2	0
|10	bob	1	0
|20		1	0
|20	cy	1	0
|30	李雷	1	0
select team, name, id, grouping__id from staff where id < 3 group by team, name, id grouping sets ((id), (team));
|NULL	NULL	1	6
|NULL	NULL	2	6
|10	NULL	NULL	3
select nvl(name, 'all'), sum(id) from staff where id < 4 group by name with rollup;
|all	6
|ann	1
|bob	2
|cy	3
select nvl(name, 'none'), count(*) from staff group by nvl(name, 'none') with rollup;
|NULL	7
|	1
|ann	2
|bob	1
|cy	1
|none	1
|李雷	1
select team, sum(id), count(distinct name) from staff group by team with rollup;
|NULL	5	0
|NULL	28	5
|10	10	2
|20	7	2
|30	6	1
select team, count(*) from staff group by team with rollup having team is null;
|NULL	1
|NULL	7
select * from (select team, count(*) n from staff group by team with rollup) r where team = 10;
|10	3
select team, count(*) from staff where id > 100 group by team with rollup;
|NULL	0
select team from staff group by team grouping sets (name);
! SemanticException 1:52 [Error 10213]: Grouping sets expression is not in GROUP BY key. Error encountered near token 'name'
select id, row_number() over (order by pay, id), rank() over (order by pay), dense_rank() over (order by pay desc) from staff;
|6	7	7	1
|2	5	5	2
|3	6	5	2
|1	4	4	3
|5	3	3	4
|4	1	1	5
|7	2	1	5
select id, row_number() over (partition by team order by id desc) from staff;
|5	1
|7	1
|2	2
|1	3
|4	1
|3	2
|6	1
select id, sum(id) over (), count(*) over (partition by team), rank() over (partition by team) from staff;
|5	28	1	1
|1	28	3	1
|2	28	3	1
|7	28	3	1
|3	28	2	1
|4	28	2	1
|6	28	1	1
select id, sum(id) over (order by pay), sum(id) over (order by pay desc) from staff;
|6	28	6
|2	22	11
|3	22	11
|1	17	12
|5	16	17
|4	11	28
|7	11	28
select id, sum(id) over (order by pay, id rows between unbounded preceding and current row) from staff;
|4	4
|7	11
|5	16
|1	17
|2	19
|3	22
|6	28
select id, sum(pay) over (order by id rows between 1 preceding and 1 following) from staff;
|1	300.50
|2	500.50
|3	400.00
|4	250.25
|5	350.25
|6	350.25
|7	300.00
select id, count(pay) over (order by id rows 2 preceding), max(name) over (order by id rows between current row and unbounded following) from staff;
|1	1	李雷
|2	2	李雷
|3	3	李雷
|4	2	李雷
|5	2	李雷
|6	2	李雷
|7	2	ann
select id, sum(id) over (order by id rows between 3 preceding and 2 preceding), min(id) over (order by id rows between 1 following and 2 following) from staff;
|1	NULL	2
|2	NULL	3
|3	1	4
|4	3	5
|5	5	6
|6	7	7
|7	9	NULL
select id, count(*) over (order by id rows between 3 preceding and 2 preceding) from staff;
|1	0
|2	0
|3	1
|4	2
|5	2
|6	2
|7	2
select id, sum(id) over (order by team range between 10 preceding and current row) from staff;
|5	5
|7	10
|2	10
|1	10
|4	17
|3	17
|6	13
select id, sum(id) over (order by team desc range between current row and 10 following) from staff;
|6	13
|4	17
|3	17
|7	10
|2	10
|1	10
|5	5
select id, sum(id) over (order by pay range between 100 preceding and 100 following) from staff;
|7	11
|4	11
|5	6
|1	11
|3	12
|2	12
|6	11
select id, count(*) over (order by hired range between 1 preceding and current row) from staff;
|7	2
|5	2
|1	1
|6	2
|3	2
|2	2
|4	1
select id, sum(id) over (order by team, name range between unbounded preceding and current row) from staff;
|5	5
|7	13
|1	13
|2	15
|4	19
|3	22
|6	28
select id, sum(id) over (partition by team range between unbounded preceding and current row) from staff;
|5	5
|7	10
|2	10
|1	10
|4	7
|3	7
|6	6
select id, lag(name) over w, lead(id, 2, -1) over w from staff window w as (partition by team order by id);
|5	NULL	-1
|1	NULL	7
|2	ann	-1
|7	bob	-1
|3	NULL	-1
|4	cy	-1
|6	NULL	-1
select id, sum(id) over (w rows between 1 preceding and current row) from staff window w as (order by id);
|1	1
|2	3
|3	5
|4	7
|5	9
|6	11
|7	13
select id, first_value(pay) over (partition by team order by id), last_value(pay) over (partition by team order by id) from staff;
|5	50.25	50.25
|1	100.50	100.50
|2	100.50	200.00
|7	100.50	NULL
|3	200.00	200.00
|4	200.00	NULL
|6	300.00	300.00
select id, row_number() over (distribute by team sort by id desc) from staff;
|5	1
|7	1
|2	2
|1	3
|4	1
|3	2
|6	1
select id, rank() over (order by team nulls last), rank() over (order by team desc nulls first) from staff;
|5	7	1
|6	6	2
|3	4	3
|4	4	3
|1	1	5
|2	1	5
|7	1	5
select id, count(distinct name) over (partition by team) from staff;
|5	0
|7	2
|2	2
|1	2
|4	2
|3	2
|6	1
select id, ntile(3) over (order by id), cume_dist() over (order by team), percent_rank() over (order by team) from staff;
|5	2	0.14285714285714285	0.0
|7	3	0.5714285714285714	0.16666666666666666
|2	1	0.5714285714285714	0.16666666666666666
|1	1	0.5714285714285714	0.16666666666666666
|4	2	0.8571428571428571	0.6666666666666666
|3	1	0.8571428571428571	0.6666666666666666
|6	3	1.0	1.0
select team, sum(id), sum(sum(id)) over (order by team), rank() over (order by count(*) desc) from staff group by team;
|10	10	15	1
|20	7	22	2
|30	6	28	3
|NULL	5	5	3
select id, id / sum(id) over (partition by team) from staff;
|5	1.0
|7	0.7
|2	0.2
|1	0.1
|4	0.5714285714285714
|3	0.42857142857142855
|6	1.0
select id from (select id, row_number() over (partition by team order by pay desc, id) as n from staff) r where n = 1;
|5
|2
|3
|6
select * from (select id, count(*) over () as n from staff) r where id = 1;
|1	7
select distinct team, count(*) over (partition by team) from staff;
|NULL	1
|10	3
|20	2
|30	1
select id, sum(id) over (order by id) from staff order by id limit 2;
|1	1
|2	3
select id from staff where row_number() over (order by id) = 1;
! SemanticException [Error 10002]: Line 1:55 Invalid column reference 'id': (possible column names are: id, name, team, pay, hired)
select row_number() from staff;
! SemanticException HiveException: Only COMPLETE mode supported for row_number function
select sum(id) over (order by id rows between 1 following and 1 preceding) from staff;
! SemanticException Failed to breakup Windowing invocations into Groups. At least 1 group must only depend on input columns. Also check for circular dependencies.
set hive.groupby.position.alias=true;
select team, count(*) from staff group by 1;
|NULL	1
|10	3
|20	2
|30	1
