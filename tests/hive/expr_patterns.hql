-- LIKE, regular expressions, JSON and URLs.
create table t (id int, s string, p string, n int) stored as parquet;
insert into t values
  (1, 'Hello World', 'o', 2), (2, '', '', 0), (3, null, null, null), (4, '  a,b,,c,  ', ',', -2),
  (5, '北京市abc', '市', 3), (6, 'a😀b', 'b', 1), (7, 'aaa', 'aa', 100);

select id, s like 'H%', s like '%c', s like '%a%', s like '', s like '%', s like 'a_a', s like '_%_', s like 'h%' from t;
|1	true	false	false	false	true	false	true	false
|2	false	false	false	true	true	false	false	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	true	false	true	false	true	false
|5	false	true	true	false	true	false	true	false
|6	false	false	true	false	true	false	true	false
|7	false	false	true	false	true	true	true	false
select id, s not like '%o%o%', s like p, s like concat('%',p,'%'), n like '1%', s like null, s like '__市%', s like 'a_b' from t;
|1	false	false	true	false	NULL	false	false
|2	true	true	true	false	NULL	false	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	true	false	true	false	NULL	false	false
|5	true	false	true	false	NULL	true	false
|6	true	false	true	true	NULL	false	true
|7	true	false	true	true	NULL	false	false
select 'a%' like 'a\%', 'ab' like 'a\%', 'a_b' like 'a\_b', 'a.c' like 'a.c', 'abc' like 'a.c', 'a\\b' like 'a\\b', 'a\nb' like 'a%', 'a\nb' like 'a%b', 'a\nb' like 'a_b', '(a' like '(_';
|true	false	true	true	false	true	true	false	false	true
select id, s rlike 'o W', s rlike '^a', s rlike 'c$', s rlike '', s regexp '\\s', s rlike p, s not rlike '[a-c]{3}' from t;
|1	true	false	false	false	true	true	true
|2	false	false	false	false	false	false	true
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	false	false	true	true	true
|5	false	false	true	false	false	true	false
|6	false	true	false	false	false	true	true
|7	false	true	false	false	false	true	false
select id, s rlike '^\\w+$', s rlike '[\\u4e00-\\u9fa5]', s rlike '(?i)HELLO', s rlike '\\p{Upper}', s rlike '\\p{IsHan}', s rlike '\\bWorld\\b', s rlike '(.)\\1' from t;
|1	false	false	true	true	false	true	true
|2	false	false	false	false	false	false	false
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	false	false	false	false	false	false	true
|5	false	true	false	false	true	false	false
|6	false	false	false	false	false	false	false
|7	true	false	false	false	false	false	true
select '１' rlike '\\d', 'é' rlike '\\w', 'É' rlike '(?i)é', 'a\n' rlike 'a$', 'a\nb' rlike 'a$', 'a\nb' rlike '(?m)a$', 'a\rb' rlike 'a.b', 'a\nb' rlike '(?s)a.b', 'a.b' rlike '^\\Qa.b\\E$';
|false	false	false	true	false	true	false	true	true
select 'a-' rlike '^[\\w-]+$', ']' rlike '[]]', 'b' rlike '[a-c&&[^b]]', '&' rlike '[&~]', 'a}' rlike 'a}', 'ab' rlike 'a(?!b)', 'aab' rlike 'a++b', '<' rlike '\\<', '-' rlike '[\\w-.]', '13812345678' rlike '^1[3-9]\\d{9}$';
|true	true	false	true	true	false	true	true	true	true
select 'a' rlike '(';
! PatternSyntaxException Unclosed group near index 1
select 'a' rlike '*a';
! PatternSyntaxException Dangling meta character '*' near index 0
select 'a' rlike '{';
! PatternSyntaxException Illegal repetition
select 1 rlike '1';
! SemanticException [Error 10016]: Line 1:7 Argument type mismatch '1': regexp only takes STRING_GROUP types as 1st argument, got INT
-- refused: (?x)
select 'a' rlike '(?x) a';
|true
select id, regexp_replace(s,'[aeiou]','*'), regexp_replace(s,'\\s+',''), regexp_replace(s,p,'<$0>'), regexp_replace(s,'(\\w)(\\w)','$2$1'), regexp_replace(s,'a',null) from t;
|1	H*ll* W*rld	HelloWorld	Hell<o> W<o>rld	eHllo oWlrd	NULL
|2			<>		NULL
|3	NULL	NULL	NULL	NULL	NULL
|4	  *,b,,c,  	a,b,,c,	  a<,>b<,><,>c<,>  	  a,b,,c,  	NULL
|5	北京市*bc	北京市abc	北京<市>abc	北京市bac	NULL
|6	*😀b	a😀b	a😀<b>	a😀b	NULL
|7	***	aaa	<aa>a	aaa	NULL
select regexp_replace('aaa','a','b'), regexp_replace('baaac','a*','X'), regexp_replace('abc','','-'), regexp_replace('a.b','\\.','\\$'), regexp_replace('ab','(a)','$11'), regexp_replace('ab','(x)?b','[$1]'), regexp_replace(20200131,'(\\d{4})(\\d\\d)(\\d\\d)','$1-$2-$3'), regexp_replace('[{},{}]','\\[|\\]','');
|bbb	XbXXcX	-a-b-c-	a$b	a1b	a[]	2020-01-31	{},{}
select regexp_replace('a','a','$');
! SemanticException [Error 10014]: Line 1:7 Wrong arguments ''$'': HiveException: Unable to execute method public Text UDFRegExpReplace.evaluate(Text,Text,Text) w
select regexp_replace('a','a','$1');
! SemanticException [Error 10014]: Line 1:7 Wrong arguments ''$1'': HiveException: Unable to execute method public Text UDFRegExpReplace.evaluate(Text,Text,Text)
select id, regexp_extract(s,'(\\w+) (\\w+)',2), regexp_extract(s,'([a-z]+)'), regexp_extract(s,'[a-z]+',0), regexp_extract(s,'(x)?a',1), regexp_extract(s,'(.*?)b',1) from t;
|1	World	ello	ello		
|2					
|3	NULL	NULL	NULL	NULL	NULL
|4		a	a	NULL	  a,
|5		abc	abc	NULL	北京市a
|6		a	a	NULL	a😀
|7		aaa	aaa	NULL	
select regexp_extract('a','a',1);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1': HiveException: Unable to execute method public String UDFRegExpExtract.evaluate(String,String,Int
select id, split(s,','), split(s,' '), split(s,'l+')[0],  size(split(s,'a')) from t;
|1	["Hello World"]	["Hello","World"]	He	1
|2	[""]	[""]		1
|3	NULL	NULL	NULL	-1
|4	["  a","b","","c","  "]	["","","a,b,,c,","",""]	  a,b,,c,  	2
|5	["北京市abc"]	["北京市abc"]	北京市abc	2
|6	["a😀b"]	["a😀b"]	a😀b	2
|7	["aaa"]	["aaa"]	aaa	4
select split('a|b','|'), split('a|b','\\|'), split('abc',''), split('a.b','.'), split(',a,',','), split('{a},{b}','(?<=\\}),(?=\\{)'), split(123,2), split('a1b22c','\\d+');
|["a","|","b",""]	["a","b"]	["a","b","c",""]	["","","",""]	["","a",""]	["{a}","{b}"]	["1","3"]	["a","b","c"]
select id, str_to_map(s), str_to_map(s,' ','o') from t;
|1	{"Hello World":null}	{"Hell":"","W":"rld"}
|2	{"":null}	{"":null}
|3	{}	{}
|4	{"  a":null,"b":null,"":null,"c":null,"  ":null}	{"":null,"a,b,,c,":null}
|5	{"北京市abc":null}	{"北京市abc":null}
|6	{"a😀b":null}	{"a😀b":null}
|7	{"aaa":null}	{"aaa":null}
select str_to_map('b:1,a:2,b:3'), str_to_map('a=1&b=&c&d=x=y&&','&','='), str_to_map('a:1')['a'], str_to_map('a:1')['z'];
|{"b":"3","a":"2"}	{"a":"1","b":"","c":null,"d":"x=y"}	1	NULL
-- refused: cuts an emoji in two
select split('a😀','');
|["a","?","?",""]
create table j (id int, s string) stored as parquet;
insert into j values
  (1, '{"a":1,"b":{"c":"x","d":[1,2.50,{"e":null}]},"f":true,"g":1e3,"名":"值"}'),
  (2, '[{"a":1,"b":[1,2]},{"a":"two","b":[3]},5]'), (3, null), (4, ''), (5, '{"a":1'), (6, '{a:1}'),
  (7, ' {"a":"q\\"\\u4e2d\\x\\/","a b":2,"a":"last"} trailing'), (8, '{"a":12345678901234567890123,"b":[[1,2],[3]],"g":-0.0}'),
  (9, '"text"'), (10, '{"a":null,"b":{"c":"q\\"\\u4e2d\\u001f\\/"}}'), (11, '{"a":01}'), (12, '{"a":1,}');
select id, get_json_object(s,'$') from j;
|1	{"a":1,"b":{"c":"x","d":[1,2.5,{"e":null}]},"f":true,"g":1000.0,"名":"值"}
|2	[{"a":1,"b":[1,2]},{"a":"two","b":[3]},5]
|3	NULL
|4	NULL
|5	NULL
|6	NULL
|7	{"a":"last","a b":2}
|8	{"a":12345678901234567890123,"b":[[1,2],[3]],"g":-0.0}
|9	NULL
|10	{"a":null,"b":{"c":"q\"中\u001F/"}}
|11	NULL
|12	NULL
select id, get_json_object(s,'$.a'), get_json_object(s,'$.b'), get_json_object(s,'$.f'), get_json_object(s,'$.g') from j;
|1	1	{"c":"x","d":[1,2.5,{"e":null}]}	true	1000.0
|2	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL
|7	last	NULL	NULL	NULL
|8	12345678901234567890123	[[1,2],[3]]	NULL	-0.0
|9	NULL	NULL	NULL	NULL
|10	NULL	{"c":"q\"中\u001F/"}	NULL	NULL
|11	NULL	NULL	NULL	NULL
|12	NULL	NULL	NULL	NULL
select id, get_json_object(s,'$.b.d[1]'), get_json_object(s,'$.b.d[2].e'), get_json_object(s,'$.b.d[9]'), get_json_object(s,'$.b.d[*]'), get_json_object(s,'$.b[0][1]'), get_json_object(s,'$.b[*][0]') from j;
|1	2.5	NULL	NULL	[1,2.5,{"e":null}]	NULL	NULL
|2	NULL	NULL	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL	NULL	NULL
|7	NULL	NULL	NULL	NULL	NULL	NULL
|8	NULL	NULL	NULL	NULL	2	[1,3]
|9	NULL	NULL	NULL	NULL	NULL	NULL
|10	NULL	NULL	NULL	NULL	NULL	NULL
|11	NULL	NULL	NULL	NULL	NULL	NULL
|12	NULL	NULL	NULL	NULL	NULL	NULL
select id, get_json_object(s,'$[0]'), get_json_object(s,'$[1].a'), get_json_object(s,'$.[0].a'), get_json_object(s,'$[*].a'), get_json_object(s,'$[*].b') from j;
|1	NULL	NULL	NULL	NULL	NULL
|2	{"a":1,"b":[1,2]}	two	1	[1,"two"]	[1,2,3]
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL	NULL
|7	NULL	NULL	NULL	NULL	NULL
|8	NULL	NULL	NULL	NULL	NULL
|9	NULL	NULL	NULL	NULL	NULL
|10	NULL	NULL	NULL	NULL	NULL
|11	NULL	NULL	NULL	NULL	NULL
|12	NULL	NULL	NULL	NULL	NULL
select id, get_json_object(s,'a'), get_json_object(s,''), get_json_object(s,null), get_json_object(s,'$.A'), get_json_object(s,'$.名'), get_json_object(s,'$.a b'), get_json_object(s,'$..a'), get_json_object(s,'$.*') from j;
|1	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|2	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|7	NULL	NULL	NULL	NULL	NULL	2	NULL	NULL
|8	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|9	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|10	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|11	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|12	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
select id, get_json_object(s,concat('$.',if(id=1,'f','a'))), get_json_object(get_json_object(s,'$.b'),'$.d[0]') from j;
|1	true	1
|2	NULL	NULL
|3	NULL	NULL
|4	NULL	NULL
|5	NULL	NULL
|6	NULL	NULL
|7	last	NULL
|8	12345678901234567890123	NULL
|9	NULL	NULL
|10	NULL	NULL
|11	NULL	NULL
|12	NULL	NULL
create table u (id int, s string) stored as parquet;
insert into u values
  (1, 'http://user:pw@Example.com:8080/a/../b c?id=1&x=%20&id=2#top'), (2, 'https://example.com'), (3, null), (4, ''), (5, '-'),
  (6, 'example.com/a'), (7, ' HTTP://example.com?uid=7&id= '), (8, 'android-app://com.example/'), (9, 'http://example.com:port/'),
  (10, 'http://[::1]:80/#a?b'), (11, 'file:/tmp/a'), (12, '"http://example.com/"'), (13, 'http:///a?'), (14, 'mailto:a@example.com?id=1');
select id, parse_url(s,'HOST'), parse_url(s,'PATH'), parse_url(s,'QUERY'), parse_url(s,'REF') from u;
|1	Example.com	/a/../b c	id=1&x=%20&id=2	top
|2	example.com		NULL	NULL
|3	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL
|7	example.com		uid=7&id=	NULL
|8	NULL	NULL	NULL	NULL
|9	NULL	NULL	NULL	NULL
|10	[::1]	/	NULL	a?b
|11		/tmp/a	NULL	NULL
|12	NULL	NULL	NULL	NULL
|13		/a		NULL
|14		a@example.com	id=1	NULL
select id, parse_url(s,'PROTOCOL'), parse_url(s,'FILE'), parse_url(s,'AUTHORITY'), parse_url(s,'USERINFO') from u;
|1	http	/a/../b c?id=1&x=%20&id=2	user:pw@Example.com:8080	user:pw
|2	https		example.com	NULL
|3	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL
|7	http	?uid=7&id=	example.com	NULL
|8	NULL	NULL	NULL	NULL
|9	NULL	NULL	NULL	NULL
|10	http	/	[::1]:80	NULL
|11	file	/tmp/a	NULL	NULL
|12	NULL	NULL	NULL	NULL
|13	http	/a?		NULL
|14	mailto	a@example.com?id=1	NULL	NULL
select id, parse_url(s,'QUERY','id'), parse_url(s,'QUERY','x'), parse_url(s,'HOST','id'), parse_url(s,'host'), parse_url(s,null) from u;
|1	1	%20	NULL	NULL	NULL
|2	NULL	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL
|5	NULL	NULL	NULL	NULL	NULL
|6	NULL	NULL	NULL	NULL	NULL
|7		NULL	NULL	NULL	NULL
|8	NULL	NULL	NULL	NULL	NULL
|9	NULL	NULL	NULL	NULL	NULL
|10	NULL	NULL	NULL	NULL	NULL
|11	NULL	NULL	NULL	NULL	NULL
|12	NULL	NULL	NULL	NULL	NULL
|13	NULL	NULL	NULL	NULL	NULL
|14	1	NULL	NULL	NULL	NULL
select id from u where s like 'http%' and parse_url(s,'HOST') rlike '(?i)^example\\.com$';
|1
|2
select id, regexp_extract(s,'[?&]id=([^&#]*)',1), regexp_replace(s,'^(?<scheme>\\w+)://','$1|') from u;
|1	1	http|user:pw@Example.com:8080/a/../b c?id=1&x=%20&id=2#top
|2		https|example.com
|3	NULL	NULL
|4		
|5		-
|6		example.com/a
|7	 	 HTTP://example.com?uid=7&id= 
|8		android-app://com.example/
|9		http|example.com:port/
|10		http|[::1]:80/#a?b
|11		file:/tmp/a
|12		"http://example.com/"
|13		http|/a?
|14	1	mailto:a@example.com?id=1
select id, cast(get_json_object(s,'$.a') as int) + 1, nvl(get_json_object(s,'$.g'),'0') * 2 from j;
|1	2	2000.0
|2	NULL	0.0
|3	NULL	0.0
|4	NULL	0.0
|5	NULL	0.0
|6	NULL	0.0
|7	NULL	0.0
|8	NULL	-0.0
|9	NULL	0.0
|10	NULL	0.0
|11	NULL	0.0
|12	NULL	0.0
select split(regexp_replace(regexp_replace('[{"a":1},{"a":2}]','^\\[|\\]$',''),'\\},\\{','}#{'),'#');
|["{\"a\":1}","{\"a\":2}"]
select regexp_replace('13812345678','(\\d{3})\\d{4}(\\d{4})','$1****$2'), regexp_replace('a\tb\r\nc','[\t\r\n]',' '), regexp_replace('a\\b','\\\\','/'), regexp_replace('a1，b。','\\pP','');
|138****5678	a b  c	a/b	a1b
select regexp_extract('a.b.c','^(.+?)\\.',1), regexp_extract('ab','(a|ab)(c|b)?',0), regexp_extract('x\001y','\\001(.)',1), regexp_extract('aXb','[^a-z]',0);
|a	ab	y	X
-- refused: cannot use the regular expression
select 'aab' rlike '(?<=a{1,2})b';
|true
