-- Aggregate and window functions.
create table a (id int, g string, i int, b bigint, f float, d double, m decimal(10,2), w decimal(38,0), s string, ts timestamp) stored as parquet;
insert into a values
  (1, 'a', '1', '9223372036854775807', '1.5', '0.25', '1.50', '99999999999999999999999999999999999999', '1', '2020-01-01'),
  (2, 'a', '2', '1', '2.5', '0.5', '2.25', '99999999999999999999999999999999999999', 'x', '2020-01-02 10:00:00'),
  (3, 'a', '2', '1', null, '4', '10.00', '1', '2.5', null),
  (4, 'b', null, null, null, null, null, null, null, null),
  (5, 'c', '-7', '5', '0.1', '-1', '-0.01', '5', '', '1999-12-31 23:59:59'),
  (6, null, '10', '6', '3', '8', '99999999.99', '6', 'x', '2020-01-01'),
  (7, null, '3', '6', '3', '2', '99999999.99', '7', '10', '2020-01-01');

select count(*), count(1), count(i), count(s), count(null), count(distinct i), count(distinct g, i) from a;
|7	7	6	6	0	5	3
select count(i, b) from a;
! UDFArgumentException DISTINCT keyword must be specified
select count(*), count(i), sum(i), avg(i), min(s), max(ts), collect_list(i), collect_set(s), variance(i), percentile(i,0.5) from a where id < 0;
|0	0	NULL	NULL	NULL	NULL	[]	[]	NULL	NULL
select g, count(*), count(s), count(distinct s), count(if(i>1,1,null)) from a group by g;
|NULL	2	2	2	2
|a	3	3	3	2
|b	1	0	0	0
|c	1	1	1	0
select g, sum(i), sum(b), sum(f), sum(d), sum(m), sum(s) from a group by g;
|NULL	13	12	6.0	10.0	199999999.98	10.0
|a	5	-9223372036854775807	4.0	4.75	13.75	3.5
|b	NULL	NULL	NULL	NULL	NULL	NULL
|c	-7	5	0.10000000149011612	-1.0	-0.01	0.0
select g, sum(w) from a group by g;
|NULL	13
|a	NULL
|b	NULL
|c	5
select g, sum(distinct i), sum(distinct m), avg(distinct i) from a group by g;
|NULL	13	99999999.99	6.5
|a	3	13.75	1.5
|b	NULL	NULL	NULL
|c	-7	-0.01	-7.0
select g, sum(if(i>1,m,0)), sum(case when i>1 then 1 else 0 end), sum(m*i), sum(i+1), sum(1) from a group by g;
|NULL	199999999.98	2	1299999999.87	15	2
|a	12.25	2	26.00	8	3
|b	0.00	0	NULL	NULL	1
|c	0.00	0	0.07	-6	1
select g, avg(i), avg(f), avg(d), avg(s), avg(ts) from a group by g;
|NULL	6.5	3.0	5.0	5.0	1.5778368E9
|a	1.6666666666666667	2.0	1.5833333333333333	1.1666666666666667	1.577898E9
|b	NULL	NULL	NULL	NULL	NULL
|c	-7.0	0.10000000149011612	-1.0	0.0	9.46684799E8
select g, avg(m) from a group by g;
|NULL	99999999.99000000000000000000
|a	4.58333333333333333333
|b	NULL
|c	-0.01000000000000000000
select g, round(avg(m),2), cast(avg(m) as decimal(12,2)) from a group by g;
|NULL	99999999.99	99999999.99
|a	4.58	4.58
|b	NULL	NULL
|c	-0.01	-0.01
select g, sum(m)/count(*), sum(m)/3, sum(i)/count(i), cast(count(i)/count(*)*100 as decimal(10,2)) from a group by g;
|NULL	99999999.99000000000000000000	66666666.660000	6.5	100.00
|a	4.58333333333333333333	4.583333	1.6666666666666667	100.00
|b	NULL	NULL	NULL	0.00
|c	-0.01000000000000000000	-0.003333	-7.0	100.00
-- differs: beside a sum of the same column, Hive's optimiser gives a decimal average another scale
select sum(m), avg(m) from a where g = 'a';
|13.75	4.58333333333333333333333333
~13.75	4.58333333333333333333
select sum(i>1) from a;
! UDFArgumentTypeException Only numeric or string type arguments are accepted but boolean is passed.
select avg(to_date(ts)) from a;
! UDFArgumentTypeException Only numeric or string type arguments are accepted but date is passed.
select g, min(i), max(i), min(f), max(d), min(m), max(w), min(s), max(s), min(ts), max(to_date(ts)), max(i>1), min(null) from a group by g;
|NULL	3	10	3.0	8.0	99999999.99	7	10	x	2020-01-01 00:00:00	2020-01-01	true	NULL
|a	1	2	1.5	4.0	1.50	99999999999999999999999999999999999999	1	x	2020-01-01 00:00:00	2020-01-02	true	NULL
|b	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|c	-7	-7	0.1	-1.0	-0.01	5			1999-12-31 23:59:59	1999-12-31	false	NULL
select g, max(struct(i,s)), min(array(i,id)), max(named_struct('t',m,'id',id)).id from a group by g;
|NULL	{"col1":10,"col2":"x"}	[3,7]	7
|a	{"col1":2,"col2":"x"}	[1,1]	3
|b	{"col1":null,"col2":null}	[null,4]	4
|c	{"col1":-7,"col2":""}	[-7,5]	5
select g, variance(i), var_pop(d), var_samp(i), std(i), stddev(d), stddev_pop(f), stddev_samp(i) from a group by g;
|NULL	12.25	9.0	24.5	3.5	3.0	0.0	4.949747468305833
|a	0.22222222222222202	2.930555555555556	0.33333333333333304	0.47140452079103146	1.711886548681178	0.5	0.5773502691896255
|b	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|c	0.0	0.0	NULL	0.0	0.0	0.0	NULL
select variance(s), stddev_samp(m) from a where id < 6;
|1.046875	4.476445762730369
select g, covar_pop(i,d), covar_samp(i,d), corr(i,d) from a group by g;
|NULL	10.5	21.0	1.0
|a	0.4444444444444445	0.6666666666666667	0.5507427126572112
|b	NULL	NULL	NULL
|c	0.0	NULL	NULL
select g, collect_list(i), collect_set(i), collect_list(concat(s,'.')), collect_set(m), collect_set(ts) from a group by g;
|NULL	[10,3]	[10,3]	["x.","10."]	[99999999.99]	["2020-01-01 00:00:00"]
|a	[1,2,2]	[1,2]	["1.","x.","2.5."]	[1.5,2.25,10]	["2020-01-01 00:00:00","2020-01-02 10:00:00"]
|b	[]	[]	[]	[]	[]
|c	[-7]	[-7]	["."]	[-0.01]	["1999-12-31 23:59:59"]
select collect_set(g), size(collect_set(s)), collect_set(i)[0] from a;
|["a","b","c"]	5	1
select sort_array(collect_list(distinct i)) from a;
|[-7,1,2,3,10]
-- differs: a job passes its result through a text file, where an array of one empty string becomes empty
select collect_list(s) from a where g = 'c';
|[]
~[""]
select g, concat_ws('|',sort_array(collect_set(s))), collect_list(named_struct('i',i)), collect_set(array(i)), collect_list(map('k',i)) from a where i is not null group by g;
|NULL	10|x	[{"i":10},{"i":3}]	[[10],[3]]	[{"k":10},{"k":3}]
|a	1|2.5|x	[{"i":1},{"i":2},{"i":2}]	[[1],[2]]	[{"k":1},{"k":2},{"k":2}]
|c		[{"i":-7}]	[[-7]]	[{"k":-7}]
select size(collect_set(x)), size(collect_list(x)) from a lateral view explode(split('a b c d e f g h i j k l m n o p q r s t a t',' ')) e as x;
|20	154
select g, percentile(i,0.5), percentile(i,0.9), percentile(id,array(0,0.25,1)) from a group by g;
|NULL	6.5	9.3	[6.0,6.25,7.0]
|a	2.0	2.0	[1.0,1.5,3.0]
|b	NULL	NULL	[4.0,4.0,4.0]
|c	-7.0	-7.0	[5.0,5.0,5.0]
select g, percentile_approx(d,0.5), percentile_approx(i,array(0.1,0.9)), percentile_approx(m,0.75,100) from a group by g;
|NULL	2.0	[3.0,8.600000000000001]	9.999999999E7
|a	0.375	[1.0,1.85]	4.1875
|b	NULL	NULL	NULL
|c	-1.0	[-7.0,-7.0]	-0.01
select percentile(d,0.5) from a;
! NoMatchingMethodException No matching method for class UDAFPercentile with (double, decimal(1,1)). Possible choices: _FUNC_(bigint, array<double>)  _FUNC_(bigin
select percentile(i,2) from a;
! Execution Error, return code 2 from MapRedTask
-- refused: distinct values
select percentile_approx(d,0.5,2) from a;
|0.4375
-- refused: histogram_numeric is not supported
select histogram_numeric(i,2) from a where id = 1;
|[{"x":1.0,"y":1.0}]
select g from a group by g having sum(m) > 10 and count(*) >= '2';
|NULL
|a
select id, row_number() over (order by id), rank() over (order by i), dense_rank() over (order by i desc), ntile(3) over (order by id) from a;
|6	6	7	1	3
|7	7	6	2	3
|2	2	4	3	1
|3	3	4	3	1
|1	1	3	4	1
|5	5	2	5	2
|4	4	1	6	2
select id, percent_rank() over (order by i), cume_dist() over (partition by g order by i), row_number() over (partition by g order by id desc) / 2 from a;
|7	0.8333333333333334	0.5	0.5
|6	1.0	1.0	1.0
|3	0.5	1.0	0.5
|2	0.5	1.0	1.0
|1	0.3333333333333333	0.3333333333333333	1.5
|4	0.0	1.0	0.5
|5	0.16666666666666666	1.0	0.5
select id, lag(i) over (order by id), lead(s,2) over (order by id), lag(m,1,0) over (order by id), lag(i,1,2.5) over (order by id), lead(ts,1,'9999-12-31') over (partition by g order by id), lag(i,0) over (order by id) from a;
|6	-7	NULL	-0.01	-7	2020-01-01 00:00:00	10
|7	10	NULL	99999999.99	10	9999-12-31 00:00:00	3
|1	NULL	2.5	0.00	2	2020-01-02 10:00:00	1
|2	1	NULL	1.50	1	NULL	2
|3	2		2.25	2	9999-12-31 00:00:00	2
|4	2	x	10.00	2	9999-12-31 00:00:00	NULL
|5	NULL	10	NULL	NULL	9999-12-31 00:00:00	-7
select id, lag(i,1,id) over (order by id), lead(s,1,g) over (partition by g order by id) from a;
|6	-7	10
|7	10	NULL
|1	1	x
|2	1	2.5
|3	2	a
|4	2	b
|5	NULL	c
select id, lag(i,-1) over (order by id) from a;
! SemanticException Failed to breakup Windowing invocations into Groups. At least 1 group must only depend on input columns. Also check for circular dependencies.
select id, first_value(i) over (partition by g order by id), last_value(i) over (order by id), last_value(f,true) over (order by id), first_value(f,true) over (order by id rows between current row and unbounded following) from a;
|1	1	1	1.5	1.5
|2	1	2	2.5	2.5
|3	1	2	2.5	0.1
|4	NULL	NULL	2.5	0.1
|5	-7	-7	0.1	0.1
|6	10	10	3.0	3.0
|7	10	3	3.0	3.0
select id, sum(i) over (order by id), sum(m) over (partition by g), count(i) over (order by i), count(*) over (), sum(s) over (order by id) from a;
|6	8	199999999.98	6	7	3.5
|7	11	199999999.98	5	7	13.5
|3	5	13.75	4	7	3.5
|2	3	13.75	4	7	1.0
|1	1	13.75	2	7	1.0
|5	-2	-0.01	1	7	3.5
|4	5	NULL	0	7	3.5
select id, avg(i) over (order by id), avg(m) over (partition by g), avg(m) over (order by id rows between 1 preceding and current row) from a where id < 7;
|6	1.6	99999999.990000	49999999.990000
|3	1.6666666666666667	4.583333	6.125000
|2	1.5	4.583333	1.875000
|1	1.0	4.583333	1.500000
|4	1.6666666666666667	NULL	10.000000
|5	-0.5	-0.010000	-0.010000
select id, sum(d) over (order by id rows between 1 preceding and 1 following), min(s) over (order by id rows 2 preceding), max(m) over (order by id rows between 1 following and 2 following), sum(w) over (partition by g) from a;
|7	10.0		NULL	13
|6	9.0		99999999.99	13
|3	4.5	1	-0.01	NULL
|2	4.75	1	10.00	NULL
|1	0.75	1	10.00	NULL
|4	3.0	2.5	99999999.99	NULL
|5	7.0		99999999.99	5
select id, variance(i) over (order by id), stddev_samp(d) over (partition by g), stddev(i) over (order by id rows 2 preceding), corr(i,d) over () from a;
|5	14.25	NULL	4.5	0.8667898038587162
|4	0.2222222222222222	NULL	0.0	0.8667898038587162
|1	0.0	2.0966242709015206	0.0	0.8667898038587162
|2	0.25	2.0966242709015206	0.5	0.8667898038587162
|3	0.2222222222222222	2.0966242709015206	0.4714045207910317	0.8667898038587162
|6	29.04	4.242640687119285	8.5	0.8667898038587162
|7	24.472222222222218	4.242640687119285	6.97614984548545	0.8667898038587162
select id, collect_list(i) over (order by id), collect_set(i) over (order by id rows 2 preceding), collect_set(length(s)) over (partition by g order by id) from a;
|6	[1,2,2,-7,10]	[-7,10]	[1]
|7	[1,2,2,-7,10,3]	[-7,10,3]	[1,2]
|1	[1]	[1]	[1]
|2	[1,2]	[1,2]	[1]
|3	[1,2,2]	[1,2]	[1,3]
|4	[1,2,2]	[2]	[]
|5	[1,2,2,-7]	[2,-7]	[0]
select id, count(distinct i) over (partition by g), sum(distinct i) over (partition by g) from a;
|7	2	13
|6	2	13
|3	2	3
|2	2	3
|1	2	3
|4	0	NULL
|5	1	-7
select g, avg(cast(i as decimal(5,0))), avg(cast(m as decimal(12,1))), avg(m*2), avg(cast(m as decimal(20,4))) from a group by g;
|NULL	6.5000	100000000.00000	199999999.980000000000000000	99999999.990000000000
|a	1.6667	4.60000	9.166666666666666667	4.583333333333
|b	NULL	NULL	NULL	NULL
|c	-7.0000	0.00000	-0.020000000000000000	-0.010000000000
select g, cast(avg(m) as string), avg(m)*100, avg(m)+0.5D from a group by g;
|NULL	99999999.99	9999999999.0000000000000000	1.0000000049E8
|a	4.583333333333333333	458.3333333333333333	5.083333333333333
|b	NULL	NULL	NULL
|c	-0.01	-1.0000000000000000	0.49
select g, min(d/0), max(sqrt(d)), max(cast('NaN' as double)*d), min(if(id=2,cast('NaN' as double),d)), max(if(id=2,cast('NaN' as double),d)) from a group by g;
|NULL	NULL	2.8284271247461903	NaN	2.0	8.0
|a	NULL	2.0	NaN	0.25	NaN
|b	NULL	NULL	NULL	NULL	NULL
|c	NULL	NULL	NaN	-1.0	-1.0
select sum(i+1), sum(i+2), sum(m+1), sum(m+2), sum(d*2), count(i+1) from a;
|17	23	200000019.72	200000025.72	27.5	6
select count(distinct m), count(distinct ts), count(distinct d*0), max(g), min(g) from a;
|5	3	1	c	a
select g, sum(i) / sum(sum(i)) over (), rank() over (order by sum(m) desc) from a group by g;
|NULL	1.1818181818181819	1
|a	0.45454545454545453	2
|c	-0.6363636363636364	3
|b	NULL	4
select sum(cast(1 as decimal(10,2))), sum(0.50), max(1.50), min(cast(1 as decimal(5,2))) from a;
|7	3.5	1.5	1.00
