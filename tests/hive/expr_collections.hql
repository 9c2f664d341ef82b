-- Arrays, maps and structs.
create table t (id int, s string, p string, n int) stored as parquet;
insert into t values
  (1, 'Hello World', 'o', 2), (2, '', '', 0), (3, null, null, null), (4, '  a,b,,c,  ', ',', -2),
  (5, '北京市abc', '市', 3), (6, 'a😀b', 'b', 1), (7, 'aaa', 'aa', 100);

select array(1,2), array('a',null), array(), array(null), array(1,2.5), array(1,'a'), array(1.5D,1), array(array(1),array(2,3));
|[1,2]	["a",null]	[]	[null]	[1,2.5]	["1","a"]	[1.5,1.0]	[[1],[2,3]]
select array(true), array(date '2020-01-01'), array(timestamp '2020-01-01 00:00:00.5'), array(1.50), array('"q"\\\n\t\001/中');
|[true]	["2020-01-01"]	["2020-01-01 00:00:00.5"]	[1.5]	["\"q\"\\\n\t\u0001/中"]
select array(1,true);
! SemanticException [Error 10016]: Line 1:15 Argument type mismatch 'true': Argument type "boolean" is different from preceding arguments. Previous type was "int"
select map('b',1,'a',2,'b',3), map(), map(1,'a',2,null), map(1,1.50), map('a',array(1)), map(1,'a','x','b');
|{"b":3,"a":2}	{}	{1:"a",2:null}	{1:1.5}	{"a":[1]}	{"1":"a","x":"b"}
select map('a');
! SemanticException [Error 10015]: Line 1:7 Arguments length mismatch ''a'': Arguments must be in key/value pairs
-- refused: a map key is NULL
select map(s,1) from t where id = 3;
|{null:1}
select struct(1,'a'), named_struct('A',1,'b',null), named_struct('a',named_struct('b',array(1.0)));
|{"col1":1,"col2":"a"}	{"a":1,"b":null}	{"a":{"b":[1]}}
select named_struct('a');
! SemanticException [Error 10015]: Line 1:7 Arguments length mismatch ''a'': NAMED_STRUCT expects an even number of arguments.
select array(7,8)[0], array(7,8)[1], array(7,8)[2], array(7,8)[-1], map('a',1)['a'], map('a',1)['b'], map('1',2)[1], named_struct('a',1).a, struct(1,2).col2;
|7	8	NULL	NULL	1	NULL	2	1	2
select array(7,8)['0'];
! SemanticException 1:17 Not proper type for index of ARRAY. Currently, only integer type is supported. Error encountered near token ''0''
select named_struct('a',1).b;
! RuntimeException cannot find field b(lowercase form: b) in [a]
select 'abc'[0];
! SemanticException [Error 10033]: Line 1:7 [] not valid on non-collection types '0': string
select id, array(s,p), array(n,id,0), array(s,n), array(array(n)) from t;
|1	["Hello World","o"]	[2,1,0]	["Hello World","2"]	[[2]]
|2	["",""]	[0,2,0]	["","0"]	[[0]]
|3	[null,null]	[null,3,0]	[null,null]	[[null]]
|4	["  a,b,,c,  ",","]	[-2,4,0]	["  a,b,,c,  ","-2"]	[[-2]]
|5	["北京市abc","市"]	[3,5,0]	["北京市abc","3"]	[[3]]
|6	["a😀b","b"]	[1,6,0]	["a😀b","1"]	[[1]]
|7	["aaa","aa"]	[100,7,0]	["aaa","100"]	[[100]]
select id, map('k',s,'n',n), map(id,p,1,'one'), map(id%2,array(s)) from t;
|1	{"k":"Hello World","n":"2"}	{1:"one"}	{1:["Hello World"]}
|2	{"k":"","n":"0"}	{2:"",1:"one"}	{0:[""]}
|3	{"k":null,"n":null}	{3:null,1:"one"}	{1:[null]}
|4	{"k":"  a,b,,c,  ","n":"-2"}	{4:",",1:"one"}	{0:["  a,b,,c,  "]}
|5	{"k":"北京市abc","n":"3"}	{5:"市",1:"one"}	{1:["北京市abc"]}
|6	{"k":"a😀b","n":"1"}	{6:"b",1:"one"}	{0:["a😀b"]}
|7	{"k":"aaa","n":"100"}	{7:"aa",1:"one"}	{1:["aaa"]}
select id, struct(s,n), named_struct('x',array(n),'y',map('p',p)) from t;
|1	{"col1":"Hello World","col2":2}	{"x":[2],"y":{"p":"o"}}
|2	{"col1":"","col2":0}	{"x":[0],"y":{"p":""}}
|3	{"col1":null,"col2":null}	{"x":[null],"y":{"p":null}}
|4	{"col1":"  a,b,,c,  ","col2":-2}	{"x":[-2],"y":{"p":","}}
|5	{"col1":"北京市abc","col2":3}	{"x":[3],"y":{"p":"市"}}
|6	{"col1":"a😀b","col2":1}	{"x":[1],"y":{"p":"b"}}
|7	{"col1":"aaa","col2":100}	{"x":[100],"y":{"p":"aa"}}
select id, array(s,p,'z')[n], split(s,',')[1], array(10,20,30)[n], map('o',1,'',2)[p], map(id,s)[1], map(2L,s)[id] from t;
|1	z	NULL	30	1	Hello World	NULL
|2		NULL	10	2	NULL	
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	b	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL	NULL
|6	b	NULL	20	NULL	NULL	NULL
|7	NULL	NULL	NULL	NULL	NULL	NULL
select id, x.B, y.a, y[n].a, z.col1 from (select id, n, named_struct('a',s,'b',n) x, array(named_struct('a',n),named_struct('a',id)) y, if(n>0,struct(s),null) z from t limit 9) q;
|7	100	[100,7]	NULL	aaa
|6	1	[1,6]	6	a😀b
|5	3	[3,5]	NULL	北京市abc
|4	-2	[-2,4]	NULL	NULL
|3	NULL	[null,3]	NULL	NULL
|2	0	[0,2]	0	NULL
|1	2	[2,1]	NULL	Hello World
select id, size(split(s,',')), size(array(s)), size(str_to_map(s)), size(if(n>0,map(1,2),null)), size(null) from t;
|1	1	1	1	1	-1
|2	1	1	1	-1	-1
|3	-1	1	0	-1	-1
|4	5	1	5	-1	-1
|5	1	1	1	1	-1
|6	1	1	1	1	-1
|7	1	1	1	1	-1
select size('a');
! SemanticException [Error 10016]: Line 1:12 Argument type mismatch ''a'': "map" or "list" is expected at function SIZE, but "string" is found
select id, map_keys(map(id,s,0,p)), map_values(map(id,s,0,p)), map_keys(if(n>0,map(1,2),null)), map_values(str_to_map(s)) from t;
|1	[1,0]	["Hello World","o"]	[1]	[null]
|2	[2,0]	["",""]	[]	[null]
|3	[3,0]	[null,null]	[]	[]
|4	[4,0]	["  a,b,,c,  ",","]	[]	[null,null,null,null,null]
|5	[5,0]	["北京市abc","市"]	[1]	[null]
|6	[6,0]	["a😀b","b"]	[1]	[null]
|7	[7,0]	["aaa","aa"]	[1]	[null]
select id, array_contains(split(s,','),'b'), array_contains(array(s,p),''), array_contains(array(1,2),n), array_contains(split(s,'a'),p) from t;
|1	false	false	true	false
|2	false	true	false	true
|3	false	false	false	false
|4	true	false	false	false
|5	false	false	false	false
|6	false	false	true	false
|7	false	false	false	false
select array_contains(array(1,2),'1');
! SemanticException [Error 10016]: Line 1:33 Argument type mismatch ''1'': "int" expected at function ARRAY_CONTAINS, but "string" is found
select array_contains(array(1,2),1L);
! SemanticException [Error 10016]: Line 1:33 Argument type mismatch '1L': "int" expected at function ARRAY_CONTAINS, but "bigint" is found
select id, sort_array(array(s,p,'B')), sort_array(array(n,id,3)), sort_array(split(s,',')), sort_array(array(struct(n,'a'),struct(1,s))) from t;
|1	["B","Hello World","o"]	[1,2,3]	["Hello World"]	[{"col1":1,"col2":"Hello World"},{"col1":2,"col2":"a"}]
|2	["","","B"]	[0,2,3]	[""]	[{"col1":0,"col2":"a"},{"col1":1,"col2":""}]
|3	[null,null,"B"]	[null,3,3]	NULL	[{"col1":null,"col2":"a"},{"col1":1,"col2":null}]
|4	["  a,b,,c,  ",",","B"]	[-2,3,4]	["","  ","  a","b","c"]	[{"col1":-2,"col2":"a"},{"col1":1,"col2":"  a,b,,c,  "}]
|5	["B","北京市abc","市"]	[3,3,5]	["北京市abc"]	[{"col1":1,"col2":"北京市abc"},{"col1":3,"col2":"a"}]
|6	["B","a😀b","b"]	[1,3,6]	["a😀b"]	[{"col1":1,"col2":"a"},{"col1":1,"col2":"a😀b"}]
|7	["B","aa","aaa"]	[3,7,100]	["aaa"]	[{"col1":1,"col2":"aaa"},{"col1":100,"col2":"a"}]
select id,  coalesce(split(s,','),array('none')), if(n>0,map('a',1),map('b',2)), nvl(array(n)[0],-1) from t;
|1	["Hello World"]	{"a":1}	2
|2	[""]	{"b":2}	0
|3	["none"]	{"b":2}	-1
|4	["  a","b","","c","  "]	{"b":2}	-2
|5	["北京市abc"]	{"a":1}	3
|6	["a😀b"]	{"a":1}	1
|7	["aaa"]	{"a":1}	100
-- differs: Hive's optimiser takes a computed array to be never NULL
select split(s,',') is null from t where id = 3;
|false
~true
-- refused: sort_array_by is not supported
select sort_array_by(array(named_struct('a',2),named_struct('a',1)),'a');
|[{"a":1},{"a":2}]
