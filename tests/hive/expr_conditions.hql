-- Comparisons, logic and conditional functions.
create table n (id int, t tinyint, h smallint, i int, b bigint, f float, d double, m decimal(10,2), w decimal(38,10), s string, o boolean) stored as parquet;
insert into n values
  (1, '1', '2', '7', '10', '1.1', '2.675', '12.50', '1.0000000001', '1.5', true),
  (2, '0', '0', '0', '0', '0', '0', '0', '0', '', false),
  (3, null, null, null, null, null, null, null, null, null, null),
  (4, '-3', '-25', '-7', '-15', '-2.5', '-0.5', '-2.15', '-123456789.987654321', 'x', true),
  (5, '127', '32767', '2147483647', '9223372036854775807', '3.4e38', '1e300', '99999999.99', '9999999999999999999999999999.9999999999', ' 7 ', false),
  (6, '-128', '-32768', '-2147483648', '-9223372036854775808', '1e-5', '1234567.891', '0.05', '0.5', '-1e2', true);

select 1=1, 1==2, 1<>2, 1!=1, 1<2, 2<=2, 'a'<'b', 'a'<'B', '10'<'9', '10'<9, true>false;
|true	false	true	false	true	true	true	false	true	false	true
select null=null, null<>1, null<=>null, 1<=>null, 1<=>1, null<1;
|NULL	NULL	true	false	true	NULL
select '1'=1, '1.0'=1, '01'=1, 'a'=1, ''=0, 1=1.0, 0.1=0.1D, 1=true, 'true'=true;
|true	true	true	NULL	NULL	true	true	true	NULL
select o and i>0, o and false, o or true, o or false, not o from n;
|true	false	true	true	false
|false	false	true	false	true
|NULL	false	true	NULL	NULL
|false	false	true	true	false
|false	false	true	false	true
|false	false	true	true	false
select 1 and true;
! ClassCastException WritableConstantIntObjectInspector cannot be cast to BooleanObjectInspector
select array(1)=array(1);
! SemanticException [Error 10016]: Line 1:7 Argument type mismatch '1': The 1st argument of EQUAL  is expected to a primitive type, but list is found
select id, i=7, i='7', i='7.0', i=7.0, i>6.5, i='x', i<>'x', i>'', i='' from n;
|1	true	true	true	true	true	false	NULL	NULL	false
|2	false	false	false	false	false	false	NULL	NULL	false
|3	NULL	NULL	NULL	NULL	NULL	false	NULL	NULL	false
|4	false	false	false	false	false	false	NULL	NULL	false
|5	false	false	false	false	true	false	NULL	NULL	false
|6	false	false	false	false	false	false	NULL	NULL	false
select id, b='9223372036854775807', b='9223372036854775806', b>1e1, b=i, t<h from n;
|1	false	false	false	false	true
|2	false	false	false	true	false
|3	NULL	NULL	NULL	NULL	NULL
|4	false	false	false	false	false
|5	true	false	true	false	true
|6	false	false	false	false	false
select id, f=1.1, f=1.1D, f>1.1, f=d, f<i, f=m from n;
|1	true	true	false	false	true	false
|2	false	false	false	true	false	true
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	false	false	false	false
|5	false	false	true	false	false	false
|6	false	false	false	false	false	false
select id, d=2.675, d='2.675', d='x', d>m, d=0, -d=0 from n;
|1	true	true	false	false	false	false
|2	false	false	false	false	true	true
|3	NULL	NULL	false	NULL	NULL	NULL
|4	false	false	false	true	false	false
|5	false	false	false	true	false	false
|6	false	false	false	true	false	false
select id, m=12.5, m='12.50', m='x', m>2.155, m=12.5D, m<i, m<w, m>b, w>0.00000000000000000000000000000000000001 from n;
|1	true	true	NULL	true	true	false	false	true	true
|2	false	false	NULL	false	false	false	false	false	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	NULL	false	false	false	false	true	false
|5	false	false	NULL	true	false	true	true	false	true
|6	false	false	NULL	false	false	false	true	true	true
select id, s=1.5, s=7, s='1.5', s<'2', s<2, s=m, s=i, s<>1 from n;
|1	true	false	true	true	true	false	false	true
|2	NULL	NULL	false	true	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	false	false	NULL	NULL	NULL	NULL
|5	false	true	false	true	false	false	false	true
|6	false	false	false	true	true	false	false	true
select id, o=true, o=1, o='true', o>false, not o from n;
|1	true	true	NULL	true	false
|2	false	false	NULL	false	true
|3	NULL	NULL	NULL	NULL	NULL
|4	true	true	NULL	true	false
|5	false	false	NULL	false	true
|6	true	true	NULL	true	false
select id, i<=>7, i<=>null, s<=>'', m<=>w, i<=>t from n;
|1	true	false	false	false	false
|2	false	false	true	true	true
|3	false	true	false	true	true
|4	false	false	false	false	false
|5	false	false	false	false	false
|6	false	false	false	false	false
select id, i is null, s is not null, o is true, o is not true, o is false, o is not false from n;
|1	false	true	true	false	false	true
|2	false	true	false	true	true	false
|3	true	false	false	true	false	true
|4	false	true	true	false	false	true
|5	false	true	false	true	true	false
|6	false	true	true	false	false	true
select id, o and i>0, o or i>0, not (o and s=1), i>0 and i<0, i=1 or i<>1 from n;
|1	true	true	true	false	true
|2	false	false	true	false	true
|3	NULL	NULL	NULL	NULL	NULL
|4	false	true	NULL	false	true
|5	false	true	true	false	true
|6	false	true	true	false	true
-- refused: would lose its last digits
select id, b=s from n;
|1	false
|2	NULL
|3	NULL
|4	NULL
|5	false
|6	false
select id, b=s from n where id < 5;
|1	false
|2	NULL
|3	NULL
|4	NULL
select id, i between 0 and 7, i not between 0 and 7, i between t and h, i between null and 0, i between 2 and null from n;
|1	true	false	false	NULL	NULL
|2	true	false	true	NULL	false
|3	NULL	NULL	NULL	NULL	NULL
|4	false	true	false	NULL	false
|5	false	true	false	NULL	NULL
|6	false	true	false	NULL	false
select id, s between '1' and '2', s between 1 and '2', m between 0.05 and 12.5, d between -1 and 3, f between 1.1 and 2 from n;
|1	true	true	true	true	true
|2	false	NULL	false	true	false
|3	NULL	NULL	NULL	NULL	NULL
|4	false	NULL	false	true	false
|5	false	false	false	false	false
|6	false	false	true	false	false
select id, i in (0,7), i not in (0,7), i in (7,null), i not in (7,null), i in (t,h,7) from n;
|1	true	false	true	false	true
|2	true	false	NULL	NULL	true
|3	NULL	NULL	NULL	NULL	NULL
|4	false	true	NULL	NULL	false
|5	false	true	NULL	NULL	false
|6	false	true	NULL	NULL	false
select id, s in ('1.5','x'), s in (1.5,7), i in ('07','0'), i in (7.0), m in (12.5,0), m in ('12.50','0'), d in (2.675,1), o in (true,null) from n;
|1	true	true	true	true	true	true	true	true
|2	false	NULL	true	false	true	true	false	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	true	NULL	false	false	false	false	false	true
|5	false	true	false	false	false	false	false	NULL
|6	false	false	false	false	false	false	false	true
select id, (i,s) in ((7,'1.5'),(0,'y')) from n;
|1	true
|2	false
|3	false
|4	false
|5	false
|6	false
select id from n where i in (7,-7) and not s = 'x';
|1
select id from n where not (i = 'x');
|1
|2
|3
|4
|5
|6
select id from n where s > 1 or m < 0;
|1
|4
|5
select id, if(o,1,0), if(i>0,m,0), if(i>0,m,s), if(i>0,1,2.5), if(i>0,m,d), if(i>0,f,b), if(o,null,s), if(null,1,2) from n;
|1	1	12.50	12.5	1.0	12.5	1.1	NULL	2
|2	0	0.00		2.5	0.0	0.0		2
|3	0	0.00	NULL	2.5	NULL	NULL	NULL	2
|4	1	0.00	x	2.5	-0.5	-15.0	NULL	2
|5	0	99999999.99	99999999.99	1.0	9.999999999E7	3.4E38	 7 	2
|6	1	0.00	-1e2	2.5	1234567.891	-9.223372E18	NULL	2
select id, if(i=0,null,10 div i), if(s='x','no',upper(s)) from n;
|1	1	1.5
|2	NULL	
|3	NULL	NULL
|4	-1	no
|5	0	 7 
|6	0	-1E2
select id, if(i,1,2) from n;
! SemanticException [Error 10016]: Line 1:14 Argument type mismatch 'i': The first argument of function IF should be "boolean", but "int" is found
select id, if(o,o,'a') from n;
! SemanticException [Error 10016]: Line 1:18 Argument type mismatch ''a'': The second and the third arguments of function IF should have the same type, but they a
select id, case when i>0 then 'up' when i<0 then 'down' end, case when i>0 then m else 0 end, case when o then 1 else 'a' end, case when o then 1 else 2.5D end from n;
|1	up	12.50	1	1.0
|2	NULL	0.00	a	2.5
|3	NULL	0.00	a	2.5
|4	down	0.00	1	1.0
|5	up	99999999.99	a	2.5
|6	down	0.00	1	1.0
select id, case when i>0 then abs(t) when length(s)>0 then -1 else null end, case when o then array(i) else array(0) end from n;
|1	1	[7]
|2	NULL	[0]
|3	NULL	[0]
|4	-1	[-7]
|5	127	[0]
|6	-1	[-2147483648]
select id, case i when 7 then 'a' when 0 then 'b' else 'c' end, case s when 1.5 then 'y' when 7 then 'z' end, case i when null then 1 else 2 end, case m when 12.5 then w end from n;
|1	a	y	2	1.0000000001
|2	b	NULL	2	NULL
|3	c	NULL	2	NULL
|4	c	NULL	2	NULL
|5	c	z	2	NULL
|6	c	NULL	2	NULL
select id, case when i then 1 end from n;
! SemanticException [Error 10016]: Line 1:21 Argument type mismatch 'i': "boolean" is expected after WHEN, but "int" is found
select id, coalesce(i,0), coalesce(null,m,1), coalesce(i,'none'), coalesce(t,h,b), coalesce(s,d), coalesce(f,1.5) from n;
|1	7	12.50	7	1	1.5	1.1
|2	0	0.00	0	0		0.0
|3	0	1.00	none	NULL	NULL	1.5
|4	-7	-2.15	-7	-3	x	-2.5
|5	2147483647	99999999.99	2147483647	127	 7 	3.4E38
|6	-2147483648	0.05	-2147483648	-128	-1e2	1.0E-5
select id, nvl(m,0), nvl(m,0.123), nvl(s,'-'), nvl(o,false), nvl(d,0), nvl(null,i), nvl(w,m) from n;
|1	12.50	12.500	1.5	true	2.675	7	1.0000000001
|2	0.00	0.000		false	0.0	0	0.0000000000
|3	0.00	0.123	-	false	0.0	NULL	NULL
|4	-2.15	-2.150	x	true	-0.5	-7	-123456789.9876543210
|5	99999999.99	99999999.990	 7 	false	1.0E300	2147483647	9999999999999999999999999999.9999999999
|6	0.05	0.050	-1e2	true	1234567.891	-2147483648	0.5000000000
select coalesce(null,null), nvl(null,null), if(true,null,null), case when false then 1 end;
|NULL	NULL	NULL	NULL
select id, nullif(i,0), nullif(s,''), nullif(m,12.5), nullif(i,7.5), nullif(i,null), nullif(d,0) from n;
|1	7	1.5	NULL	NULL	7	2.675
|2	NULL	NULL	0.00	0	0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-7	x	-2.15	-7	-7	-0.5
|5	2147483647	 7 	99999999.99	2147483647	2147483647	1.0E300
|6	-2147483648	-1e2	0.05	-2147483648	-2147483648	1234567.891
select id, nullif(i,'0') from n;
! SemanticException [Error 10016]: Line 1:20 Argument type mismatch ''0'': The expressions after NULLIF should belong to the same category: "NUMERIC_GROUP" is exp
select id, greatest(t,h,i), least(t,h,i), greatest(i,s), least(m,1), greatest(s,'2'), greatest(f,d), least(i,null) from n;
|1	7	1	7.0	1.00	2	2.675	NULL
|2	0	0	NULL	0.00	2	0.0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	-3	-25	NULL	-2.15	x	-0.5	NULL
|5	2147483647	127	2.147483647E9	1.00	2	1.0E300	NULL
|6	-128	-2147483648	-100.0	0.05	2	1234567.891	NULL
select isnull(null), isnotnull(''), assert_true(1<2);
|true	true	NULL
select assert_true(1>2);
! IOException:HiveException: ASSERT_TRUE(): assertion failed.
select id, s<=>d, s<=>1.5, s<=>i, s<=>date '2020-01-01' from n;
|1	false	true	false	NULL
|2	NULL	NULL	NULL	NULL
|3	true	false	true	false
|4	NULL	NULL	NULL	NULL
|5	false	false	false	NULL
|6	false	false	false	NULL
select id, m in (b,i), w in (round(w,3),0), w between 0 and d, w>d from n where id <> 5;
|1	false	true	true	false
|2	true	true	true	false
|3	NULL	NULL	NULL	NULL
|4	false	false	false	false
|6	false	true	true	false
select id, i in (7.5,0), t in (1,257) from n;
|1	false	true
|2	true	false
|3	NULL	NULL
|4	false	false
|5	false	false
|6	false	false
-- refused: put it first
select id, i in (0,7.5) from n;
|1	true
|2	true
|3	NULL
|4	false
|5	false
|6	false
select id from n where i<>7 and i<>0 and (i=-7 or i=7);
|4
select id, i=i, o or not o from n;
|1	true	true
|2	true	true
|3	NULL	NULL
|4	true	true
|5	true	true
|6	true	true
select id, cast(t as int)=300, cast(t as bigint)<1000, m>1000000000000, m=0.055, m>=0.045, i<2147483647.5 from n;
|1	false	true	false	false	true	true
|2	false	true	false	false	false	true
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	true	false	false	false	true
|5	false	true	false	false	true	true
|6	false	true	false	false	true	true
select id, case when o then true when i>0 then null else false end, case when o then false end, if(o,true,false), if(o,false,true) from n;
|1	true	false	true	false
|2	false	NULL	false	true
|3	false	NULL	false	true
|4	true	false	true	false
|5	NULL	NULL	false	true
|6	true	false	true	false
select id, case when length(s)>1 then true when abs(i)>0 then null else false end, case when o then length(s)>1 else false end from n;
|1	true	true
|2	false	false
|3	false	false
|4	NULL	false
|5	true	false
|6	true	true
-- refused: draws rand() again
select case floor(rand()) when 0 then 'a' when 1 then 'b' end;
|a
-- differs: Hive's optimiser asks only whether s is NULL
select cast(s as int), cast(s as int) is null, cast(s as int) is not null from n where id = 4 or id = 9;
|NULL	true	true
~NULL	true	false
-- differs: Hive's optimiser knows that no number is both, and forgets NULL
select i=7 and i=0 from n where id = 3;
|NULL
~NULL
set hive.cbo.enable=false;
select id, cast(s as int) is not null, i/t is not null, i=7 and i=0, o <=> case when i>0 then true end from n;
! SemanticException [Error 10014]: Line 1:39 Wrong arguments 't': No matching method for class GenericUDFOPDivide with (int, boolean)
-- Planned in time only if the cost does not double with each level.
select id, if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(if(length(s)>1,nvl(abs(if(length(s)>0,nvl(abs(i),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0)),1),0) from n;
|1	7
|2	0
|3	0
|4	0
|5	2147483647
|6	-2147483648
