-- Dates, timestamps, intervals and Java date patterns.
create table d (id int, s string, dt date, ts timestamp, n int) stored as parquet;
insert into d values
  (1, '2020-01-31', '2020-01-31', '2020-01-31 23:59:59', 1),
  (2, '2020-02-29 13:04:05.25', '2020-02-29', '2020-02-29 00:00:00.000001', -12),
  (3, null, null, null, null),
  (4, '', '1970-01-01', '1969-12-31 23:59:59.5', 0),
  (5, 'soon', '2021-01-03', '2024-12-30 12:00:00', 365),
  (6, '2020-2-30 1:2:3', '1900-03-01', '2020-03-08 10:30:00', -1),
  (7, '2020-06-15T08:30:00', '9999-12-31', '2020-11-01 01:30:00', -31),
  (8, '20200615', '2019-12-29', '2000-01-01 00:00:00', 13);

select id, s, dt, ts, cast(s as date), cast(s as timestamp) from d;
|1	2020-01-31	2020-01-31	2020-01-31 23:59:59	2020-01-31	2020-01-31 00:00:00
|2	2020-02-29 13:04:05.25	2020-02-29	2020-02-29 00:00:00.000001	2020-02-29	2020-02-29 13:04:05.25
|3	NULL	NULL	NULL	NULL	NULL
|4		1970-01-01	1969-12-31 23:59:59.5	NULL	NULL
|5	soon	2021-01-03	2024-12-30 12:00:00	NULL	NULL
|6	2020-2-30 1:2:3	1900-03-01	2020-03-08 10:30:00	2020-03-01	2020-03-01 01:02:03
|7	2020-06-15T08:30:00	9999-12-31	2020-11-01 01:30:00	2020-06-15	2020-06-15 08:30:00
|8	20200615	2019-12-29	2000-01-01 00:00:00	NULL	NULL
select id, to_date(s), to_date(dt), to_date(ts) from d;
|1	2020-01-31	2020-01-31	2020-01-31
|2	2020-02-29	2020-02-29	2020-02-29
|3	NULL	NULL	NULL
|4	NULL	1970-01-01	1969-12-31
|5	NULL	2021-01-03	2024-12-30
|6	2020-03-01	1900-03-01	2020-03-08
|7	NULL	9999-12-31	2020-11-01
|8	NULL	2019-12-29	2000-01-01
select id, year(s), month(s), day(s), quarter(s), weekofyear(s), dayofweek(s) from d;
|1	2020	1	31	1	5	6
|2	2020	2	29	1	9	7
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL	NULL
|6	2020	3	1	1	9	1
|7	2020	6	15	2	25	NULL
|8	NULL	NULL	NULL	NULL	NULL	NULL
select id, year(dt), month(dt), dayofmonth(dt), quarter(dt), weekofyear(dt), dayofweek(dt) from d;
|1	2020	1	31	1	5	6
|2	2020	2	29	1	9	7
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	1970	1	1	1	1	5
|5	2021	1	3	1	53	1
|6	1900	3	1	1	9	5
|7	9999	12	31	4	52	6
|8	2019	12	29	4	52	1
select id, year(ts), month(ts), day(ts), weekofyear(ts), dayofweek(ts) from d;
|1	2020	1	31	5	6
|2	2020	2	29	9	7
|3	NULL	NULL	NULL	NULL	NULL
|4	1969	12	31	1	4
|5	2024	12	30	1	2
|6	2020	3	8	10	1
|7	2020	11	1	44	1
|8	2000	1	1	52	7
select id, hour(s), minute(s), second(s), hour(ts), minute(ts), second(ts), hour(dt) from d;
|1	0	0	0	23	59	59	0
|2	13	4	5	0	0	0	0
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	23	59	59	0
|5	NULL	NULL	NULL	12	0	0	0
|6	1	2	3	10	30	0	0
|7	8	30	0	1	30	0	0
|8	NULL	NULL	NULL	0	0	0	0
select id, extract(year from dt), extract(month from ts), extract(hour from ts), extract(week from dt), extract(dayofweek from dt), extract(quarter from s) from d;
|1	2020	1	23	5	6	1
|2	2020	2	0	9	7	1
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	1970	12	23	1	5	NULL
|5	2021	12	12	53	1	NULL
|6	1900	3	10	9	5	1
|7	9999	11	1	52	6	2
|8	2019	1	0	52	1	NULL
select hour('10:11:12'), year(null), to_date(null), day('2020-01-32'), month('2020-00-01');
|NULL	NULL	NULL	1	12
select year(20200101);
! SemanticException [Error 10016]: Line 1:12 Argument type mismatch '20200101': year does not take INT type
select year(x), day(x), date_format(x,'yyyy-MM-dd'), date_add(x,1), weekofyear(x) from (select concat('1500-01-0', id) x from d where id = 1) q;
|1499	23	1499-12-23	1500-01-02	52
select id, date_add(s,1), date_add(dt,-1), date_add(ts,n), date_sub(s,n), date_sub(dt,30), date_add(dt,cast(null as int)) from d;
|1	2020-02-01	2020-01-30	2020-02-01	2020-01-30	2020-01-01	NULL
|2	2020-03-01	2020-02-28	2020-02-17	2020-03-12	2020-01-30	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	1969-12-31	1969-12-31	NULL	1969-12-02	NULL
|5	NULL	2021-01-02	2025-12-30	NULL	2020-12-04	NULL
|6	2020-03-02	1900-02-28	2020-03-07	2020-03-02	1900-01-30	NULL
|7	NULL	9999-12-30	2020-10-01	NULL	9999-12-01	NULL
|8	NULL	2019-12-28	2000-01-14	NULL	2019-11-29	NULL
select date_add('2020-01-01',1L);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1L':  DATE_ADD() only takes TINYINT/SMALLINT/INT types as second argument, got LONG
select date_add('2020-01-01','1');
! SemanticException [Error 10014]: Line 1:7 Wrong arguments ''1'':  DATE_ADD() only takes TINYINT/SMALLINT/INT types as second argument, got STRING
select id, datediff(s,'2020-01-01'), datediff('2020-03-01',ts), datediff(dt,ts), datediff(ts,s) from d;
|1	30	30	0	0
|2	59	1	0	0
|3	NULL	NULL	NULL	NULL
|4	NULL	18323	1	NULL
|5	NULL	-1765	-1457	NULL
|6	60	-7	-43837	7
|7	166	-245	2914329	139
|8	NULL	7365	7302	NULL
select id, datediff('2020-03-01',ts) < 30, if(hour(ts) between 0 and 5,'凌晨','其他'), substr(ts,1,10), substr(ts,1,7), substr(ts,1,13), substr(dt,6) from d;
|1	false	其他	2020-01-31	2020-01	2020-01-31 23	01-31
|2	true	凌晨	2020-02-29	2020-02	2020-02-29 00	02-29
|3	NULL	其他	NULL	NULL	NULL	NULL
|4	false	其他	1969-12-31	1969-12	1969-12-31 23	01-01
|5	true	其他	2024-12-30	2024-12	2024-12-30 12	01-03
|6	true	其他	2020-03-08	2020-03	2020-03-08 10	03-01
|7	true	凌晨	2020-11-01	2020-11	2020-11-01 01	12-31
|8	false	凌晨	2000-01-01	2000-01	2000-01-01 00	12-29
select id, last_day(s), last_day(dt), last_day(ts) from d;
|1	2020-01-31	2020-01-31	2020-01-31
|2	2020-02-29	2020-02-29	2020-02-29
|3	NULL	NULL	NULL
|4	NULL	1970-01-31	1969-12-31
|5	NULL	2021-01-31	2024-12-31
|6	2020-03-31	1900-03-31	2020-03-31
|7	NULL	9999-12-31	2020-11-30
|8	NULL	2019-12-31	2000-01-31
select id, next_day(s,'MO'), next_day(ts,'sun'), next_day(ts,'Friday'), next_day(dt,'x'), next_day(dt,null), date_add(next_day(ts,'MO'),-7) from d;
|1	2020-02-03	2020-02-02	2020-02-07	NULL	NULL	2020-01-27
|2	2020-03-02	2020-03-01	2020-03-06	NULL	NULL	2020-02-24
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	1970-01-04	1970-01-02	NULL	NULL	1969-12-29
|5	NULL	2025-01-05	2025-01-03	NULL	NULL	2024-12-30
|6	2020-03-02	2020-03-15	2020-03-13	NULL	NULL	2020-03-02
|7	NULL	2020-11-08	2020-11-06	NULL	NULL	2020-10-26
|8	NULL	2000-01-02	2000-01-07	NULL	NULL	1999-12-27
select id, trunc(s,'MM'), trunc(dt,'YEAR'), trunc(ts,'Q'), trunc(dt,'mm'), trunc(dt,'DD') from d;
|1	2020-01-01	2020-01-01	2020-01-01	NULL	NULL
|2	2020-02-01	2020-01-01	2020-01-01	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	1970-01-01	1969-10-01	NULL	NULL
|5	NULL	2021-01-01	2024-10-01	NULL	NULL
|6	2020-03-01	1900-01-01	2020-01-01	NULL	NULL
|7	NULL	9999-01-01	2020-10-01	NULL	NULL
|8	NULL	2019-01-01	2000-01-01	NULL	NULL
select id, add_months(s,1), add_months(dt,-1), add_months(ts,n), add_months(ts,1,'yyyyMMdd HH:mm') from d;
|1	2020-02-29	2019-12-31	2020-02-29	20200229 23:59
|2	2020-03-31	2020-01-31	2019-02-28	20200331 00:00
|3	NULL	NULL	NULL	NULL
|4	NULL	1969-12-01	1969-12-31	19700131 23:59
|5	NULL	2020-12-03	2055-05-30	20250130 12:00
|6	2020-04-01	1900-02-01	2020-02-08	20200408 10:30
|7	2020-07-15	9999-11-30	2018-04-01	20201201 01:30
|8	NULL	2019-11-29	2001-02-01	20000201 00:00
select id, months_between(s,'2020-01-31'), months_between(ts,dt), months_between(dt,'2019-02-28'), months_between(ts,'2020-01-01',false) from d;
|1	0.0	0.0	11.0	0.9999996266427718
|2	1.0	0.0	12.0	1.903225806451613
|3	NULL	NULL	NULL	NULL
|4	NULL	-3.7E-7	-589.87096774	-600.0000003733572
|5	NULL	47.88709677	22.19354839	59.95161290322581
|6	1.03364807	1440.23991935	-1427.87096774	2.2399193548387095
|7	4.4952957	-95749.96572581	95770.0	10.0
|8	NULL	-239.90322581	10.03225806	-240.0
select id, floor_day(ts), floor_hour(ts), floor_minute(ts), floor_second(ts) from d;
|1	2020-01-31 00:00:00	2020-01-31 23:00:00	2020-01-31 23:59:00	2020-01-31 23:59:59
|2	2020-02-29 00:00:00	2020-02-29 00:00:00	2020-02-29 00:00:00	2020-02-29 00:00:00
|3	NULL	NULL	NULL	NULL
|4	1969-12-31 00:00:00	1969-12-31 23:00:00	1969-12-31 23:59:00	1969-12-31 23:59:59
|5	2024-12-30 00:00:00	2024-12-30 12:00:00	2024-12-30 12:00:00	2024-12-30 12:00:00
|6	2020-03-08 00:00:00	2020-03-08 10:00:00	2020-03-08 10:30:00	2020-03-08 10:30:00
|7	2020-11-01 00:00:00	2020-11-01 01:00:00	2020-11-01 01:30:00	2020-11-01 01:30:00
|8	2000-01-01 00:00:00	2000-01-01 00:00:00	2000-01-01 00:00:00	2000-01-01 00:00:00
select id, floor_week(ts), floor_month(ts), floor_quarter(ts), floor_year(ts), floor(ts to day) from d;
|1	2020-01-27 00:00:00	2020-01-01 00:00:00	2020-01-01 00:00:00	2020-01-01 00:00:00	2020-01-31 00:00:00
|2	2020-02-24 00:00:00	2020-02-01 00:00:00	2020-01-01 00:00:00	2020-01-01 00:00:00	2020-02-29 00:00:00
|3	NULL	NULL	NULL	NULL	NULL
|4	1969-12-29 00:00:00	1969-12-01 00:00:00	1969-10-01 00:00:00	1969-01-01 00:00:00	1969-12-31 00:00:00
|5	2024-12-30 00:00:00	2024-12-01 00:00:00	2024-10-01 00:00:00	2024-01-01 00:00:00	2024-12-30 00:00:00
|6	2020-03-02 00:00:00	2020-03-01 00:00:00	2020-01-01 00:00:00	2020-01-01 00:00:00	2020-03-08 00:00:00
|7	2020-10-26 00:00:00	2020-11-01 00:00:00	2020-10-01 00:00:00	2020-01-01 00:00:00	2020-11-01 00:00:00
|8	1999-12-27 00:00:00	2000-01-01 00:00:00	2000-01-01 00:00:00	2000-01-01 00:00:00	2000-01-01 00:00:00
select id, dt='2020-01-31', dt='2020-01-31 10:00:00', dt<'2020-2-1', dt='x', ts>'2020-01-31', ts<='2020-01-31 23:59:59', ts='', dt=ts, dt<ts, s=dt, s<ts from d;
|1	true	true	true	NULL	true	true	NULL	false	true	true	true
|2	false	false	false	NULL	true	false	NULL	false	true	true	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	true	NULL	false	true	NULL	false	false	NULL	NULL
|5	false	false	false	NULL	true	false	NULL	false	true	NULL	NULL
|6	false	false	true	NULL	true	false	NULL	false	true	false	true
|7	false	false	false	NULL	true	false	NULL	false	false	false	true
|8	false	false	true	NULL	false	true	NULL	false	false	NULL	NULL
select id, dt between '2020-01-01' and '2020-02-29', ts between '2020-01-01' and '2020-02-29', dt in ('2020-01-31','1970-1-1'), ts in ('2000-01-01','x'), ts>0, ts>=date '2020-02-29' from d;
|1	true	true	true	NULL	true	false
|2	true	false	false	NULL	true	true
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	true	NULL	false	false
|5	false	false	false	NULL	true	true
|6	false	false	false	NULL	true	true
|7	false	false	false	NULL	true	true
|8	false	false	false	true	true	false
select id from d where ts >= '2020-01-31' and ts < date_add('2020-02-29',1);
|1
|2
select id from d where cast(ts as date) = '2020-01-31' or cast(dt as timestamp) > '2021-01-02 12:00:00';
|1
|5
|7
select id, coalesce(dt,'never'), nvl(dt,ts), if(n>0,dt,s), greatest(dt,ts), least(dt,'2020-01-01') from d;
|1	2020-01-31	2020-01-31 00:00:00	2020-01-31	2020-01-31 23:59:59	2020-01-01
|2	2020-02-29	2020-02-29 00:00:00	2020-02-29 13:04:05.25	2020-02-29 00:00:00.000001	2020-01-01
|3	never	NULL	NULL	NULL	NULL
|4	1970-01-01	1970-01-01 00:00:00		1970-01-01 00:00:00	1970-01-01
|5	2021-01-03	2021-01-03 00:00:00	2021-01-03	2024-12-30 12:00:00	2020-01-01
|6	1900-03-01	1900-03-01 00:00:00	2020-2-30 1:2:3	2020-03-08 10:30:00	1900-03-01
|7	9999-12-31	9999-12-31 00:00:00	2020-06-15T08:30:00	9999-12-31 00:00:00	2020-01-01
|8	2019-12-29	2019-12-29 00:00:00	2019-12-29	2019-12-29 00:00:00	2019-12-29
select id, date_format(s,'yyyy-MM'), date_format(dt,'yyyyMMdd'), date_format(ts,'yyyy-MM-dd HH:mm:ss.SSS') from d;
|1	2020-01	20200131	2020-01-31 23:59:59.000
|2	2020-02	20200229	2020-02-29 00:00:00.000
|3	NULL	NULL	NULL
|4	NULL	19700101	1969-12-31 23:59:59.500
|5	NULL	20210103	2024-12-30 12:00:00.000
|6	2020-03	19000301	2020-03-08 10:30:00.000
|7	2020-06	99991231	2020-11-01 01:30:00.000
|8	NULL	20191229	2000-01-01 00:00:00.000
select id, date_format(ts,'yy M d H m s S'), date_format(ts,'MMM MMMM E EEEE a G'), date_format(ts,'h hh k K') from d;
|1	20 1 31 23 59 59 0	Jan January Fri Friday PM AD	11 11 23 11
|2	20 2 29 0 0 0 0	Feb February Sat Saturday AM AD	12 12 24 0
|3	NULL	NULL	NULL
|4	69 12 31 23 59 59 500	Dec December Wed Wednesday PM AD	11 11 23 11
|5	24 12 30 12 0 0 0	Dec December Mon Monday PM AD	12 12 12 0
|6	20 3 8 10 30 0 0	Mar March Sun Sunday AM AD	10 10 10 10
|7	20 11 1 1 30 0 0	Nov November Sun Sunday AM AD	1 01 1 1
|8	00 1 1 0 0 0 0	Jan January Sat Saturday AM AD	12 12 24 0
select id, date_format(dt,'YYYY-ww'), date_format(ts,'Y w W D F u'), date_format(dt,'yyyy年MM月dd日') from d;
|1	2020-05	2020 5 5 31 5 5	2020年01月31日
|2	2020-09	2020 9 5 60 5 6	2020年02月29日
|3	NULL	NULL	NULL
|4	1970-01	1970 1 5 365 5 3	1970年01月01日
|5	2021-02	2025 1 5 365 5 1	2021年01月03日
|6	1900-09	2020 11 2 68 2 7	1900年03月01日
|7	10000-01	2020 45 1 306 1 7	9999年12月31日
|8	2020-01	2000 1 1 1 1 6	2019年12月29日
select date_format('2020-01-31',"yyyy-MM-dd'T'HH 'o''clock' Z z X"), date_format('2020-01-31',''), date_format('2020-01-31','yyyy-mm-DD'), date_format('2020-01-31','%Y-%m'), date_format('2020-01-31','q');
|2020-01-31T00 o'clock +0000 UTC Z		2020-00-31	%2020-%0	NULL
select date_format(20200131,'yyyy');
! SemanticException [Error 10016]: Line 1:19 Argument type mismatch '20200131': date_format only takes STRING_GROUP, DATE_GROUP types as 1st argument, got INT
select id, unix_timestamp(s), unix_timestamp(s,'yyyy-MM-dd'), unix_timestamp(dt), unix_timestamp(ts), to_unix_timestamp(s,'yyyyMMdd') from d;
|1	NULL	1580428800	1580428800	1580515199	1575158400
|2	1582981445	1582934400	1582934400	1582934400	1575244800
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	0	-1	NULL
|5	NULL	NULL	1609632000	1735560000	NULL
|6	1583024523	1583020800	-2203891200	1583663400	1567209600
|7	NULL	1592179200	253402214400	1604194200	1575590400
|8	NULL	NULL	1577577600	946684800	1592179200
select unix_timestamp('2020-13-45 25:61:61'), unix_timestamp('2020-01-31 10:00:00 extra'), unix_timestamp('2020-01-31'), unix_timestamp(' 2020- 1-31  1:2:3'), unix_timestamp('2020/01/31','yyyy-MM-dd'), unix_timestamp('a',cast(null as string));
|1613354521	1580464800	NULL	1580432523	NULL	NULL
select unix_timestamp('17/May/2015:10:05:03 +0800','dd/MMM/yyyy:HH:mm:ss Z'), unix_timestamp('2020-01-31T10:00:00.123Z',"yyyy-MM-dd'T'HH:mm:ss.SSSX"), unix_timestamp('2020-01-31 10:00-05:30','yyyy-MM-dd HH:mmXXX'), unix_timestamp('Fri, 31 january 2020 GMT+8:00','EEE, dd MMM yyyy z');
|1431828303	1580464800	1580484600	1580400000
select unix_timestamp('12:30 AM','hh:mm a'), unix_timestamp('1:30 pm','hh:mm a'), unix_timestamp('12:30','hh:mm'), unix_timestamp('200131','yyMMdd'), unix_timestamp('20-01-31','yyyy-MM-dd'), unix_timestamp('2020-060','yyyy-DDD'), unix_timestamp('2020013','yyyyMMdd'), unix_timestamp('202001','yyyyMMdd'), unix_timestamp('20200131235959','yyyyMMddHHmmss');
|1800	48600	1800	1580428800	-61533648000	1582934400	1578009600	NULL	1580515199
-- refused: cannot read dates with the pattern
select unix_timestamp('2020-01-31','YYYY-MM-dd');
|1577577600
-- refused: CST is ambiguous
select unix_timestamp('2020-01-31 CST','yyyy-MM-dd z');
|1580450400
select unix_timestamp('2020','q');
! IllegalArgumentException Illegal pattern character 'q'
select id, from_unixtime(n), from_unixtime(n*86400L,'yyyyMMdd'), from_unixtime(unix_timestamp(s,'yyyyMMdd'),'yyyy-MM-dd') from d;
|1	1970-01-01 00:00:01	19700102	2019-12-01
|2	1969-12-31 23:59:48	19691220	2019-12-02
|3	NULL	NULL	NULL
|4	1970-01-01 00:00:00	19700101	NULL
|5	1970-01-01 00:06:05	19710101	NULL
|6	1969-12-31 23:59:59	19691231	2019-08-31
|7	1969-12-31 23:59:29	19691201	2019-12-06
|8	1970-01-01 00:00:13	19700114	2020-06-15
select from_unixtime(1580464800), from_unixtime(1580464800123), from_unixtime(cast(1580464800123/1000 as bigint),'HH'), from_unixtime(0,null), from_unixtime(-62135596800);
|2020-01-31 10:00:00	52052-12-07 16:02:03	10	NULL	0001-01-03 00:00:00
select from_unixtime('1580464800');
! SemanticException [Error 10014]: Line 1:7 Wrong arguments ''1580464800'': No matching method for class UDFFromUnixTime with (string). Possible choices: _FUNC_(b
select from_unixtime(1580464800123/1000);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1000': No matching method for class UDFFromUnixTime with (double). Possible choices: _FUNC_(bigint)
select id, from_utc_timestamp(ts,'Asia/Shanghai'), from_utc_timestamp(s,'GMT+8'), from_utc_timestamp(ts,'America/Los_Angeles'), to_utc_timestamp(ts,'America/Los_Angeles') from d;
|1	2020-02-01 07:59:59	2020-01-31 08:00:00	2020-01-31 15:59:59	2020-02-01 07:59:59
|2	2020-02-29 08:00:00.000001	2020-02-29 21:04:05.25	2020-02-28 16:00:00.000001	2020-02-29 08:00:00.000001
|3	NULL	NULL	NULL	NULL
|4	1970-01-01 07:59:59.5	NULL	1969-12-31 15:59:59.5	1970-01-01 07:59:59.5
|5	2024-12-30 20:00:00	NULL	2024-12-30 04:00:00	2024-12-30 20:00:00
|6	2020-03-08 18:30:00	2020-03-01 09:02:03	2020-03-08 03:30:00	2020-03-08 17:30:00
|7	2020-11-01 09:30:00	2020-06-15 16:30:00	2020-10-31 18:30:00	2020-11-01 08:30:00
|8	2000-01-01 08:00:00	NULL	1999-12-31 16:00:00	2000-01-01 08:00:00
select from_utc_timestamp(1580464800123,'GMT+8'), from_utc_timestamp(1580464800.5,'PRC'), from_utc_timestamp('2020-01-31','UTC+8'), from_utc_timestamp('2020-01-31','CST'), from_utc_timestamp('2020-01-31','GMT-0530'), from_utc_timestamp('2020-01-31','+08:00'), from_utc_timestamp('2020-01-31',null);
|2020-01-31 18:00:00.123	2020-01-31 18:00:00.5	2020-01-31 00:00:00	2020-01-30 18:00:00	2020-01-30 18:30:00	2020-01-31 00:00:00	NULL
select to_utc_timestamp('2020-03-08 02:30:00','America/New_York'), to_utc_timestamp('2020-11-01 01:30:00','America/New_York'), to_utc_timestamp('1988-07-01','Asia/Shanghai'), from_utc_timestamp('2150-07-01','Europe/Paris');
|2020-03-08 07:30:00	2020-11-01 05:30:00	1988-06-30 15:00:00	2150-07-01 02:00:00
select interval '1' day, interval '-1' month, interval '1-2' year to month, interval '1 2:03:04.5' day to second, interval '90' minute, interval '1.5' second, interval 2 year, -interval '1' hour;
|1 00:00:00.000000000	-0-1	1-2	1 02:03:04.500000000	0 01:30:00.000000000	0 00:00:01.500000000	2-0	-0 01:00:00.000000000
select id, dt + interval '1' month, dt - interval '1' year, dt + interval '1' day, ts - interval '90' minute, ts + interval '1' month, interval '1' hour + ts from d where id <> 7;
|1	2020-02-29	2019-01-31	2020-02-01 00:00:00	2020-01-31 22:29:59	2020-02-29 23:59:59	2020-02-01 00:59:59
|2	2020-03-29	2019-02-28	2020-03-01 00:00:00	2020-02-28 22:30:00.000001	2020-03-29 00:00:00.000001	2020-02-29 01:00:00.000001
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	1970-02-01	1969-01-01	1970-01-02 00:00:00	1969-12-31 22:29:59.5	1970-01-31 23:59:59.5	1970-01-01 00:59:59.5
|5	2021-02-03	2020-01-03	2021-01-04 00:00:00	2024-12-30 10:30:00	2025-01-30 12:00:00	2024-12-30 13:00:00
|6	1900-04-01	1899-03-01	1900-03-02 00:00:00	2020-03-08 09:00:00	2020-04-08 10:30:00	2020-03-08 11:30:00
|8	2020-01-29	2018-12-29	2019-12-30 00:00:00	1999-12-31 22:30:00	2000-02-01 00:00:00	2000-01-01 01:00:00
select id, ts - dt, dt - date '2020-01-01', ts + interval (n) day, day(ts - dt), hour(ts - dt) from d;
|1	0 23:59:59.000000000	30 00:00:00.000000000	2020-02-01 23:59:59	0	23
|2	0 00:00:00.000001000	59 00:00:00.000000000	2020-02-17 00:00:00.000001	0	0
|3	NULL	NULL	NULL	NULL	NULL
|4	0 00:00:00.500000000	-18262 00:00:00.000000000	1969-12-31 23:59:59.5	0	0
|5	1457 12:00:00.000000000	368 00:00:00.000000000	2025-12-30 12:00:00	1457	12
|6	43837 10:30:00.000000000	-43770 00:00:00.000000000	2020-03-07 10:30:00	43837	10
|7	-2914328 22:30:00.000000000	2914634 00:00:00.000000000	2020-10-01 01:30:00	-2914328	-22
|8	-7302 00:00:00.000000000	-3 00:00:00.000000000	2000-01-14 00:00:00	-7302	0
select interval '1' day + interval '2' hour, interval '1' year - interval '1' month, interval '1' day > interval '23' hour, year(interval '14' month), month(interval '14' month);
|1 02:00:00.000000000	0-11	true	1	2
select '2020-01-31' + interval '1' day;
! SemanticException [Error 10014]: Line 1:7 Wrong arguments ''1'': No matching method for class GenericUDFOPDTIPlus with (string, interval_day_time)
select interval 'x' day;
! NumberFormatException For input string: "x"
select current_date = to_date(current_timestamp), current_date > '2020-01-01', abs(unix_timestamp() - unix_timestamp(current_timestamp)) < 86400;
|true	true	true
select id, date_add(dt,1) from d where id > 6;
|7	+10000-01-01
|8	2019-12-30
-- refused: past the year 9999
select cast(concat(id, '0000-01-31 01:02:03.5') as timestamp) from d where id > 6;
|+70000-01-31 01:02:03.5
|+80000-01-31 01:02:03.5
select id, concat(date_add(next_day(ts,'MO'),-7),'_',date_add(next_day(ts,'MO'),-1)), if(last_day(ts)=to_date(ts),'Y','N') from d;
|1	2020-01-27_2020-02-02	Y
|2	2020-02-24_2020-03-01	Y
|3	NULL	N
|4	1969-12-29_1970-01-04	Y
|5	2024-12-30_2025-01-05	N
|6	2020-03-02_2020-03-08	N
|7	2020-10-26_2020-11-01	N
|8	1999-12-27_2000-01-02	N
select id, pmod(datediff(dt,'1900-01-08'),7)+1, date_sub(dt,day(dt)-1), concat(year(dt),'-',lpad(month(dt),2,0)) from d;
|1	5	2020-01-01	2020-01
|2	6	2020-02-01	2020-02
|3	NULL	NULL	NULL
|4	4	1970-01-01	1970-01
|5	7	2021-01-01	2021-01
|6	4	1900-03-01	1900-03
|7	5	9999-12-01	9999-12
|8	7	2019-12-01	2019-12
select id, unix_timestamp(ts)-unix_timestamp(dt), from_unixtime(unix_timestamp(ts)+8*3600,'yyyy-MM-dd HH'), regexp_replace(dt,'-','') from d;
|1	86399	2020-02-01 07	20200131
|2	0	2020-02-29 08	20200229
|3	NULL	NULL	NULL
|4	-1	1970-01-01 07	19700101
|5	125928000	2024-12-30 20	20210103
|6	3787554600	2020-03-08 18	19000301
|7	-251798020200	2020-11-01 09	99991231
|8	-630892800	2000-01-01 08	20191229
select id, date_format(from_utc_timestamp(n*86400000L+1580464800123,'GMT+8'),'yyyy-MM-dd HH:mm:ss.SSS') from d;
|1	2020-02-01 18:00:00.123
|2	2020-01-19 18:00:00.123
|3	NULL
|4	2020-01-31 18:00:00.123
|5	2021-01-30 18:00:00.123
|6	2020-01-30 18:00:00.123
|7	2019-12-31 18:00:00.123
|8	2020-02-13 18:00:00.123
select id from d where s = date_add('2020-01-30',1) or s > date_sub('2020-03-01',1);
|1
|6
|7
select min(dt), max(ts), count(distinct to_date(ts)), datediff(max(ts),min(ts)) from d;
|1900-03-01	2024-12-30 12:00:00	7	20088
