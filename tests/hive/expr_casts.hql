-- CAST between every pair of types.
create table n (id int, t tinyint, h smallint, i int, b bigint, f float, d double, m decimal(10,2), w decimal(38,10), s string, o boolean) stored as parquet;
insert into n values
  (1, '1', '2', '7', '10', '1.1', '2.675', '12.50', '1.0000000001', '1.5', true),
  (2, '0', '0', '0', '0', '0', '0', '0', '0', '', false),
  (3, null, null, null, null, null, null, null, null, null, null),
  (4, '-3', '-25', '-7', '-15', '-2.5', '-0.5', '-2.15', '-123456789.987654321', 'x', true),
  (5, '127', '32767', '2147483647', '9223372036854775807', '3.4e38', '1e300', '99999999.99', '9999999999999999999999999999.9999999999', ' 7 ', false),
  (6, '-128', '-32768', '-2147483648', '-9223372036854775808', '1e-5', '1234567.891', '0.05', '0.5', '-1e2', true);

select id, cast(i as tinyint), cast(i as smallint), cast(b as int), cast(t as bigint) from n;
|1	7	7	10	1
|2	0	0	0	0
|3	NULL	NULL	NULL	NULL
|4	-7	-7	-15	-3
|5	-1	-1	-1	127
|6	0	0	0	-128
select id, cast(i as float), cast(b as float), cast(b as double), cast(i as boolean), cast(i as string) from n;
|1	7.0	10.0	10.0	true	7
|2	0.0	0.0	0.0	false	0
|3	NULL	NULL	NULL	NULL	NULL
|4	-7.0	-15.0	-15.0	true	-7
|5	2.14748365E9	9.223372E18	9.223372036854776E18	true	2147483647
|6	-2.14748365E9	-9.223372E18	-9.223372036854776E18	true	-2147483648
select id, cast(i as decimal(5,2)), cast(b as decimal), cast(b as decimal(38,19)), cast(t as decimal(2,0)) from n;
|1	7.00	10	10.0000000000000000000	1
|2	0.00	0	0.0000000000000000000	0
|3	NULL	NULL	NULL	NULL
|4	-7.00	-15	-15.0000000000000000000	-3
|5	NULL	NULL	9223372036854775807.0000000000000000000	NULL
|6	NULL	NULL	-9223372036854775808.0000000000000000000	NULL
select id, cast(f as tinyint), cast(f as int), cast(f as bigint), cast(f as double), cast(f as string), cast(f as boolean) from n;
|1	1	1	1	1.100000023841858	1.1	true
|2	0	0	0	0.0	0.0	false
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-2	-2	-2	-2.5	-2.5	true
|5	-1	2147483647	9223372036854775807	3.3999999521443642E38	3.4E38	true
|6	0	0	0	9.999999747378752E-6	1.0E-5	true
select id, cast(d as smallint), cast(d as int), cast(d as bigint), cast(d as float), cast(d as string), cast(d as boolean) from n;
|1	2	2	2	2.675	2.675	true
|2	0	0	0	0.0	0.0	false
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	0	0	0	-0.5	-0.5	true
|5	-1	2147483647	9223372036854775807	Infinity	1.0E300	true
|6	-10617	1234567	1234567	1234567.9	1234567.891	true
select id, cast(f as decimal(12,8)), cast(d as decimal(10,2)), cast(d as decimal(38,18)), cast(d as decimal(1,0)) from n;
|1	1.10000000	2.68	2.675000000000000000	3
|2	0.00000000	0.00	0.000000000000000000	0
|3	NULL	NULL	NULL	NULL
|4	-2.50000000	-0.50	-0.500000000000000000	-1
|5	NULL	NULL	NULL	NULL
|6	0.00001000	1234567.89	1234567.891000000000000000	NULL
select id, cast(m as tinyint), cast(m as int), cast(w as bigint), cast(m as float), cast(w as double), cast(m as boolean) from n where id <> 5;
|1	12	12	1	12.5	1.0000000001	true
|2	0	0	0	0.0	0.0	false
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-2	-2	-123456789	-2.15	-1.2345678998765433E8	true
|6	0	0	0	0.05	0.5	true
select id, cast(m as decimal(3,1)), cast(m as decimal(20,5)), cast(w as decimal(38,0)), cast(w as decimal(38,20)), cast(m as decimal(2,2)) from n;
|1	12.5	12.50000	1	1.00000000010000000000	NULL
|2	0.0	0.00000	0	0.00000000000000000000	0.00
|3	NULL	NULL	NULL	NULL	NULL
|4	-2.2	-2.15000	-123456790	-123456789.98765432100000000000	NULL
|5	NULL	99999999.99000	10000000000000000000000000000	NULL	NULL
|6	0.1	0.05000	1	0.50000000000000000000	0.05
select id, cast(m as string), cast(w as string), concat(m, ''), cast(m as varchar(3)) from n where id <> 5;
|1	12.5	1.0000000001	12.5	12.
|2	0	0	0	0
|3	NULL	NULL	NULL	NULL
|4	-2.15	-123456789.987654321	-2.15	-2.
|6	0.05	0.5	0.05	0.0
select id, cast(s as tinyint), cast(s as int), cast(s as bigint), cast(s as float), cast(s as double), cast(s as decimal(6,2)), cast(s as boolean) from n;
|1	1	1	1	1.5	1.5	1.50	true
|2	NULL	NULL	NULL	NULL	NULL	NULL	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL	NULL	true
|5	7	7	7	7.0	7.0	7.00	true
|6	NULL	NULL	NULL	-100.0	-100.0	-100.00	true
select id, cast(o as int), cast(o as double), cast(o as decimal(3,1)), cast(o as string), concat(o, '') from n;
|1	1	1.0	1.0	TRUE	TRUE
|2	0	0.0	0.0	FALSE	FALSE
|3	NULL	NULL	NULL	NULL	NULL
|4	1	1.0	1.0	TRUE	TRUE
|5	0	0.0	0.0	FALSE	FALSE
|6	1	1.0	1.0	TRUE	TRUE
select id, cast(h as timestamp), cast(i as timestamp), cast(m as timestamp), cast(o as timestamp) from n;
|1	1970-01-01 00:00:00.002	1970-01-01 00:00:00.007	1970-01-01 00:00:12.5	1970-01-01 00:00:00.001
|2	1970-01-01 00:00:00	1970-01-01 00:00:00	1970-01-01 00:00:00	1970-01-01 00:00:00
|3	NULL	NULL	NULL	NULL
|4	1969-12-31 23:59:59.975	1969-12-31 23:59:59.993	1969-12-31 23:59:57.85	1970-01-01 00:00:00.001
|5	1970-01-01 00:00:32.767	1970-01-25 20:31:23.647	1973-03-03 09:46:39.99	1970-01-01 00:00:00
|6	1969-12-31 23:59:27.232	1969-12-07 03:28:36.352	1970-01-01 00:00:00.05	1970-01-01 00:00:00.001
select id, cast(s as binary), cast(cast(s as binary) as string), length(cast(s as binary)) from n;
|1	1.5	1.5	3
|2			0
|3	NULL	NULL	NULL
|4	x	x	1
|5	 7 	 7 	3
|6	-1e2	-1e2	4
select cast('12.9' as int), cast('-12.9' as int), cast('+12' as int), cast('1e3' as int), cast('12abc' as int), cast('1,000' as int), cast('.5' as int), cast('5.' as int), cast('.' as int), cast('-' as int);
|12	-12	12	NULL	NULL	NULL	0	5	NULL	NULL
select cast('128' as tinyint), cast('2147483648' as int), cast('9223372036854775808' as bigint), cast('007' as int), cast('\t1' as int), cast('１２' as int);
|NULL	NULL	NULL	7	1	NULL
select cast('1e3' as double), cast('.5' as double), cast('5.' as double), cast('1f' as double), cast('\t1\n' as double), cast('1 1' as double), cast('-Infinity' as double), cast('nan' as double), cast('1e999' as double);
|1000.0	0.5	5.0	1.0	1.0	NULL	-Infinity	NULL	Infinity
select cast('1e3' as decimal(10,2)), cast('1E-2' as decimal(10,2)), cast('.555' as decimal(10,2)), cast('5.' as decimal(10,2)), cast('.' as decimal(10,2)), cast('1e' as decimal(10,2)), cast('1e100' as decimal(10,2)), cast('1d' as decimal(10,2));
|1000	0.01	0.56	5	NULL	NULL	NULL	NULL
select cast(2.5 as decimal(1,0)), cast(-2.5 as decimal(1,0)), cast(9.95 as decimal(2,1)), cast(1.005D as decimal(3,2)), cast(12345.678 as decimal);
|3	-3	NULL	1.01	12346
select cast('true' as boolean), cast('FALSE' as boolean), cast('no' as boolean), cast('Off' as boolean), cast('0' as boolean), cast('00' as boolean), cast(' ' as boolean), cast('f' as boolean);
|true	false	false	false	false	true	true	true
select cast(null as int), cast(null as string), cast(null as date), cast(null as decimal(5,2)), cast(null as boolean), cast(null as timestamp);
|NULL	NULL	NULL	NULL	NULL	NULL
select cast('2020-02-30' as date), cast('2020-13-01' as date), cast('2020-1-1' as date), cast('20200101' as date), cast('2020/01/01' as date), cast('2020-01' as date), cast(' 2020-01-01 x' as date), cast('2020-01-01x' as date), cast('2020-01-01T01:02:03' as date), cast('' as date);
|2020-03-01	2021-01-01	2020-01-01	NULL	NULL	NULL	2020-01-01	NULL	2020-01-01	NULL
select cast('2020-01-01 25:00:00' as timestamp), cast('2020-01-01 10:11' as timestamp), cast('2020-01-01T10:11' as timestamp), cast('2020-01-01 1:2:3.40' as timestamp), cast('2020-01-01 10:11:12.' as timestamp), cast('10:11:12' as timestamp);
|2020-01-02 01:00:00	2020-01-01 00:00:00	2020-01-01 10:11:00	2020-01-01 01:02:03.4	2020-01-01 00:00:00	NULL
select cast('2020-01-01 10:11:12Z' as timestamp), cast('2020-01-01T10:11:12Z' as timestamp), cast('2020-01-01 10:11:12+08:00' as timestamp), cast('2020-01-01 10:11:12 +0800' as timestamp), cast('2020-01-01 10:11:12 Asia/Shanghai' as timestamp), cast('2020-01-01 10:11:12 UTC' as timestamp), cast('2020-01-01 10:11:12 CST' as timestamp), cast('2020-01-01 10:11:12 PM' as timestamp);
|2020-01-01 10:11:12	NULL	2020-01-01 10:11:12	2020-01-01 00:00:00	2020-01-01 10:11:12	2020-01-01 10:11:12	2020-01-01 00:00:00	2020-01-01 00:00:00
select cast(concat('0000-00-0', id-1) as date), cast(concat('0000-00-00 00:00:0', id) as timestamp), cast(concat('1234', id, '-01-01') as date) from n where id < 2;
|0002-11-30	0002-11-30 00:00:01	+12341-01-01
-- refused: finer than a microsecond
select cast('2020-01-01 10:11:12.123456789' as timestamp);
|2020-01-01 10:11:12.123456789
select hour('2020-01-01 10:11:12.123456789'), to_date('2020-01-01 10:11:12.123456789'), date_format('2020-01-01 10:11:12.123456789', 'SSS');
|10	2020-01-01	123
select cast(timestamp '2020-01-31 10:00:00.5' as double), cast(timestamp '2020-01-31 10:00:00.5' as bigint), cast(timestamp '2020-01-31 10:00:00.5' as decimal(20,3)), cast(timestamp '2020-01-31 10:00:00' as smallint), cast(timestamp '2020-01-31 10:00:00' as date), cast(timestamp '1969-12-31 23:59:59.5' as int);
|1.5804648005E9	1580464800	1580464800.5	NULL	2020-01-31	-1
select cast(1580464800123 as timestamp), cast(1580464800.123 as timestamp), cast(1580464800.5D as timestamp), cast(-1.5 as timestamp);
|2020-01-31 10:00:00.123	2020-01-31 10:00:00.123	2020-01-31 10:00:00.5	1969-12-31 23:59:58.5
select cast(date '2020-01-31' as timestamp), cast(date '2020-01-31' as string), cast(date '2020-01-31' as int), cast(date '2020-01-31' as boolean);
|2020-01-31 00:00:00	2020-01-31	NULL	NULL
select cast(1 as date);
! SemanticException Line 0:-1 Wrong arguments '1': CAST as DATE only allows date,string, or timestamp types
select cast(array(1) as string);
! ClassCastException ListTypeInfo cannot be cast to PrimitiveTypeInfo
select cast(1 as binary);
! SemanticException Line 0:-1 Wrong arguments '1': Only string, char, varchar or binary data can be cast into binary data types.
select cast('abcde' as varchar(3)), cast('北京市' as varchar(2)), cast(12345 as varchar(2)), cast(null as varchar(2));
|abc	北京	12	NULL
-- refused: CHAR(n)
select cast('ab' as char(4));
|ab  
select date '2020-1-5', timestamp '2020-01-05 1:2:3';
|2020-01-05	2020-01-05 01:02:03
select date 'tomorrow';
! SemanticException Unable to convert time literal 'tomorrow' to time value.
select timestamp '2020-01-05';
! SemanticException Unable to convert time literal '2020-01-05' to time value.
select cast('2020-01-01 10:11:12 EST' as timestamp), cast('2020-01-01 10:11:12 CET' as timestamp), cast('2020-01-01 10:11:12 GMT+8:00' as timestamp), cast('2020-01-01Z' as date);
|2020-01-01 00:00:00	2020-01-01 10:11:12	2020-01-01 10:11:12	2020-01-01
-- refused: over 20 whole digits
select id, cast(w as double) from n;
|1	1.0000000001
|2	0.0
|3	NULL
|4	-1.2345678998765433E8
|5	NULL
|6	0.5
