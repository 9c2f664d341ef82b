create table n (id int, tags array<string>, attrs map<string,int>, who struct<name:string,age:int>)
row format delimited fields terminated by '\t' collection items terminated by ',' map keys terminated by ':';
load data local inpath '${data}/nested.tsv' into table n;
select * from n;
|1	["a","b","c"]	{"k1":1,"k2":2}	{"name":"ann","age":30}
|2	[]	{}	{"name":"","age":null}
|3	NULL	NULL	NULL
|4	["x","",null]	{"k1":null,"k2":null,"":5}	{"name":"bob","age":null}
|5	NULL	NULL	NULL
|6	["z"]	{"k":null}	{"name":"cy","age":7}
select id, tags[0], tags[5], attrs['k1'], who.name, n.who.age, size(tags) from n;
|1	a	NULL	1	ann	30	3
|2	NULL	NULL	NULL		NULL	0
|3	NULL	NULL	NULL	NULL	NULL	-1
|4	x	NULL	NULL	bob	NULL	3
|5	NULL	NULL	NULL	NULL	NULL	-1
|6	z	NULL	NULL	cy	7	1
select id, tag from n lateral view explode(tags) t as tag;
|1	a
|1	b
|1	c
|4	x
|4	
|4	NULL
|6	z
select id, tag from n lateral view outer explode(tags) t as tag;
|1	a
|1	b
|1	c
|2	NULL
|3	NULL
|4	x
|4	
|4	NULL
|5	NULL
|6	z
select id, k, v from n lateral view explode(attrs) t as k, v;
|1	k1	1
|1	k2	2
|4	k1	NULL
|4	k2	NULL
|4		5
|6	k	NULL
select id, t.key, t.value from n lateral view outer explode(attrs) t;
|1	k1	1
|1	k2	2
|2	NULL	NULL
|3	NULL	NULL
|4	k1	NULL
|4	k2	NULL
|4		5
|5	NULL	NULL
|6	k	NULL
select id, p, tag from n lateral view posexplode(tags) t as p, tag;
|1	0	a
|1	1	b
|1	2	c
|4	0	x
|4	1	
|4	2	NULL
|6	0	z
select id, pos, val from n lateral view outer posexplode(tags) t;
|1	0	a
|1	1	b
|1	2	c
|2	NULL	NULL
|3	NULL	NULL
|4	0	x
|4	1	
|4	2	NULL
|5	NULL	NULL
|6	0	z
select id, a, b from n lateral view explode(tags) x as a lateral view explode(array(1, 2)) y as b where id = 1;
|1	a	1
|1	a	2
|1	b	1
|1	b	2
|1	c	1
|1	c	2
select * from (select 1 as id) s lateral view explode(array(array(1, 2), array(3))) x as a lateral view explode(a) y as b;
|1	[1,2]	1
|1	[1,2]	2
|1	[3]	3
select tag, count(*) from n lateral view explode(tags) t as tag where tag != 'a' group by tag;
|	1
|b	1
|c	1
|x	1
|z	1
-- differs: Hive cannot join after a LATERAL VIEW
select n.id, m.id from n lateral view explode(tags) t as tag join n m on t.tag = m.tags[0];
! SemanticException [Error 10085]: Line 1:38 JOIN with a LATERAL VIEW is not supported '0'
~1	1
~4	4
~6	6
select part from (select 'a,,b,' as s) x lateral view explode(split(s, ',')) t as part;
|a
|
|b
|
select explode(tags) from n;
|a
|b
|c
|x
|
|NULL
|z
select explode(attrs) as (k, v) from n where id = 1;
|k1	1
|k2	2
select posexplode(array('x', null));
|0	x
|1	NULL
select explode(array(3, 1, 2)) as x order by x limit 2;
|1
|2
select explode(collect_set(id)) from n;
|1
|2
|3
|4
|5
|6
select id, explode(tags) from n;
! SemanticException [Error 10081]: UDTF's are not supported outside the SELECT clause, nor nested in expressions
select id from n lateral view explode(id) t as x;
! UDFArgumentException explode() takes an array or a map as a parameter
select id from n lateral view explode(attrs) t as x;
! SemanticException [Error 10083]: The number of aliases supplied in the AS clause does not match the number of columns output by the UDTF expected 2 aliases but
select id from n lateral view upper(id) t as x;
! SemanticException 1:40 AS clause has an invalid number of aliases. Error encountered near token 't'
select inline(array(named_struct('a', 1, 'b', 'x'), named_struct('a', 2, 'b', 'y')));
|1	x
|2	y
select id, t.* from n lateral view inline(array(who)) t where id in (1, 4);
|1	ann	30
|4	bob	NULL
select stack(2, 1, 'a', 2, 'b');
|1	a
|2	b
select stack(2, 'a', 'b', 'c') as (x, y);
|a	b
|c	NULL
select json_tuple('{"a":1,"b":{"c":[1,"x"]},"d":null,"e":"é","f":1.50}', 'a', 'b', 'd', 'e', 'f', 'g');
|1	{"c":[1,"x"]}	NULL	é	1.5	NULL
create table raw (id int, j string, url string);
insert into raw values (1, '{"a":"x","a.b":true}', 'http://u:p@h.com:80/p/a.html?id=7&x=#top'), (2, 'not json', '-'), (3, null, null), (4, '', ''), (5, '[1]', 'https://h.com');
select id, a, b from raw lateral view json_tuple(j, 'a', 'a.b') t as a, b;
|1	x	true
|2	NULL	NULL
|3	NULL	NULL
|4	NULL	NULL
|5	NULL	NULL
select id, t.* from raw lateral view parse_url_tuple(url, 'HOST', 'PATH', 'QUERY', 'QUERY:id', 'QUERY:x') t as h, p, q, i, x;
|1	h.com	/p/a.html	id=7&x=	7	
|2	NULL	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL
|5	h.com		NULL	NULL	NULL
select parse_url_tuple(url, 'PROTOCOL', 'REF', 'FILE', 'AUTHORITY', 'USERINFO', 'host', 'NOPE') from raw;
|http	top	/p/a.html?id=7&x=	u:p@h.com:80	u:p	NULL	NULL
|NULL	NULL	NULL	NULL	NULL	NULL	NULL
|NULL	NULL	NULL	NULL	NULL	NULL	NULL
|NULL	NULL	NULL	NULL	NULL	NULL	NULL
|https	NULL		h.com	NULL	NULL	NULL
select json_tuple(id, 'a') from raw;
! UDFArgumentException json_tuple()'s arguments have to be string type
select id, s.name from (select id, array(who, who) as s from n where id = 1) x;
|1	["ann","ann"]
