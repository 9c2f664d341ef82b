-- String functions.
create table t (id int, s string, p string, n int) stored as parquet;
insert into t values
  (1, 'Hello World', 'o', 2), (2, '', '', 0), (3, null, null, null), (4, '  a,b,,c,  ', ',', -2),
  (5, '北京市abc', '市', 3), (6, 'a😀b', 'b', 1), (7, 'aaa', 'aa', 100);

select id, length(s), char_length(s), character_length(p), octet_length(s) from t;
|1	11	11	1	11
|2	0	0	0	0
|3	NULL	NULL	NULL	NULL
|4	11	11	1	11
|5	6	6	1	12
|6	3	3	1	6
|7	3	3	2	3
select length(1);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1':  LENGTH() only takes STRING/CHAR/VARCHAR/BINARY types as first argument, got INT
select trim(1);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1': trim takes only STRING/CHAR/VARCHAR types. Found INT
select upper('a', 'b');
! SemanticException [Error 10015]: Line 1:7 Arguments length mismatch ''b'': UPPER requires 1 argument, got 2
select id, upper(s), lower(s), ucase(n), lcase(true), initcap(s) from t;
|1	HELLO WORLD	hello world	2	true	Hello World
|2			0	true	
|3	NULL	NULL	NULL	true	NULL
|4	  A,B,,C,  	  a,b,,c,  	-2	true	  A,b,,c,  
|5	北京市ABC	北京市abc	3	true	北京市abc
|6	A😀B	a😀b	1	true	A😀b
|7	AAA	aaa	100	true	Aaa
select upper('straße'), lower('ÀÉ'), initcap('hello wORLD a-b c_d\te');
|STRASSE	àé	Hello World A-b C_d	E
select id, concat('[', trim(s), ']'), concat('[', ltrim(s), ']'), concat('[', rtrim(s), ']'), length(trim('\ta\t')) from t;
|1	[Hello World]	[Hello World]	[Hello World]	3
|2	[]	[]	[]	3
|3	NULL	NULL	NULL	3
|4	[a,b,,c,]	[a,b,,c,  ]	[  a,b,,c,]	3
|5	[北京市abc]	[北京市abc]	[北京市abc]	3
|6	[a😀b]	[a😀b]	[a😀b]	3
|7	[aaa]	[aaa]	[aaa]	3
select id, reverse(s), reverse(n), repeat(p,2), repeat('ab',n%5), concat(space(n%5),'|') from t;
|1	dlroW olleH	2	oo	abab	  |
|2		0			|
|3	NULL	NULL	NULL	NULL	NULL
|4	  ,c,,b,a  	2-	,,		|
|5	cba市京北	3	市市	ababab	   |
|6	b😀a	1	bb	ab	 |
|7	aaa	001	aaaa		|
select id, concat(s,p), concat(s,n), concat(s,null), s||'-'||p, concat(s) from t;
|1	Hello Worldo	Hello World2	NULL	Hello World-o	Hello World
|2		0	NULL	-	
|3	NULL	NULL	NULL	NULL	NULL
|4	  a,b,,c,  ,	  a,b,,c,  -2	NULL	  a,b,,c,  -,	  a,b,,c,  
|5	北京市abc市	北京市abc3	NULL	北京市abc-市	北京市abc
|6	a😀bb	a😀b1	NULL	a😀b-b	a😀b
|7	aaaaa	aaa100	NULL	aaa-aa	aaa
select concat(1,2.50,1e3,true,date '2020-01-01',timestamp '2020-01-01 00:00:00.10');
|12.51000.0TRUE2020-01-012020-01-01 00:00:00.1
select id, concat_ws('-',s,p), concat_ws(p,'a',s,'b'), concat_ws('-',null,s), concat_ws(null,s) from t;
|1	Hello World-o	aoHello Worldob	Hello World	NULL
|2	-	ab		NULL
|3		NULL		NULL
|4	  a,b,,c,  -,	a,  a,b,,c,  ,b	  a,b,,c,  	NULL
|5	北京市abc-市	a市北京市abc市b	北京市abc	NULL
|6	a😀b-b	aba😀bbb	a😀b	NULL
|7	aaa-aa	aaaaaaaab	aaa	NULL
select id, concat_ws('|',array(s,p)), concat_ws('|','x',array(),split(s,','),'y') from t;
|1	Hello World|o	x||Hello World|y
|2	|	x|||y
|3	null|null	x||y
|4	  a,b,,c,  |,	x||  a|b||c|  |y
|5	北京市abc|市	x||北京市abc|y
|6	a😀b|b	x||a😀b|y
|7	aaa|aa	x||aaa|y
select concat_ws('-',1,2);
! SemanticException [Error 10016]: Line 1:21 Argument type mismatch '1': Argument 2 of function CONCAT_WS must be "string or array<string>", but "int" was found.
select id, substr(s,1,3), substr(s,0,3), substr(s,2), substr(s,-3), substr(s,-3,2), substring(s,3,1) from t;
|1	Hel	Hel	ello World	rld	rl	l
|2						
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	  a	  a	 a,b,,c,  	,  	, 	a
|5	北京市	北京市	京市abc	abc	ab	市
|6	a😀	a😀	😀b	😀b	😀	?
|7	aaa	aaa	aa	aaa	aa	a
select id, substr(s,n), substr(s,n,n), substr(s,1,n), substr(s,100), substr(s,-100), substr(s,2,0), substr(s,null) from t;
|1	ello World	el	He				NULL
|2							NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	  						NULL
|5	市abc	市ab	北京市				NULL
|6	a😀b	a	a				NULL
|7			aaa				NULL
select substr(12345,2,2), substr(1.50,2), substr(date '2020-01-31',1,7), substr(timestamp '2020-01-31 10:00:00',1,10), substr(timestamp '2020-01-31 10:00:00',12,2), substr(cast('abc' as binary),2);
|23	.5	2020-01	2020-01-31	10	bc
select substr('abc',1.5);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments '1.5': No matching method for class UDFSubstr with (string, decimal(2,1)). Possible choices: _FUNC_(bi
select id, substring_index(s,p,1), substring_index(s,p,-1), substring_index(s,p,n), substring_index(s,',',3), substring_index(s,'l',-2) from t;
|1	Hell	rld	Hello W	Hello World	o World
|2					
|3	NULL	NULL	NULL	NULL	NULL
|4	  a	  	c,  	  a,b,	  a,b,,c,  
|5	北京	abc	北京市abc	北京市abc	北京市abc
|6	a😀		a😀	a😀b	a😀b
|7		a	aaa	aaa	aaa
select id, instr(s,p), instr(s,''), instr(s,'z'), locate(p,s), locate(p,s,n), locate('o',s,6), locate('',s,3) from t;
|1	5	1	0	5	5	8	1
|2	1	1	0	1	0	0	0
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	4	1	0	4	0	0	1
|5	3	1	0	3	3	0	1
|6	3	1	0	3	3	0	1
|7	1	1	0	1	0	0	1
select id, lpad(s,5,'*'), rpad(s,5,'*'), lpad(s,13,'xy'), rpad(s,13,p), lpad(n,3,0), lpad(s,2,'*'), lpad(s,0,'*') from t;
|1	Hello	Hello	xyHello World	Hello Worldoo	002	He	
|2	*****	*****	xyxyxyxyxyxyx	NULL	000	**	
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	  a,b	  a,b	xy  a,b,,c,  	  a,b,,c,  ,,	0-2	  	
|5	北京市ab	北京市ab	xyxyxyx北京市abc	北京市abc市市市市市市市	003	北京	
|6	*a😀b	a😀b*	xyxyxyxyxa😀b	a😀bbbbbbbbbb	001	a?	
|7	**aaa	aaa**	xyxyxyxyxyaaa	aaaaaaaaaaaaa	100	aa	
select lpad('a',-1,'*');
! StringIndexOutOfBoundsException String index out of range: -1
select id, replace(s,p,'_'), replace(s,'l',''), replace(s,'a',null), replace(n,0,9) from t;
|1	Hell_ W_rld	Heo Word	NULL	2
|2	_		NULL	9
|3	NULL	NULL	NULL	NULL
|4	  a_b__c_  	  a,b,,c,  	NULL	-2
|5	北京_abc	北京市abc	NULL	3
|6	a😀_	a😀b	NULL	1
|7	_a	aaa	NULL	199
select id, translate(s,'lo','0'), translate(s,'aa市','12X'), translate(s,p,'') from t;
|1	He00 Wr0d	Hello World	Hell Wrld
|2			
|3	NULL	NULL	NULL
|4	  a,b,,c,  	  1,b,,c,  	  abc  
|5	北京市abc	北京X1bc	北京abc
|6	a😀b	1😀b	a😀
|7	aaa	111	
select id, find_in_set('b',s), find_in_set(p,s), find_in_set('',s), find_in_set(n,'0,1,2') from t;
|1	0	0	0	3
|2	0	1	1	1
|3	NULL	NULL	NULL	NULL
|4	2	0	3	0
|5	0	0	0	0
|6	0	0	0	2
|7	0	0	0	0
select id, ascii(s), chr(n+64), chr(n*100+65), hex(chr(n)) from t;
|1	72	B			02
|2	0	@	A	00
|3	NULL	NULL	NULL	NULL
|4	32	>		
|5	-27	C	m	03
|6	97	A	¥	01
|7	97	¤	Q	64
select id, levenshtein(s,p), levenshtein(s,'Hello'), soundex(s) from t;
|1	10	6	H464
|2	0	5	
|3	NULL	NULL	NULL
|4	10	11	A120
|5	5	6	NULL
|6	3	5	A100
|7	1	5	A000
select soundex('Robert'), soundex('Ashcraft'), soundex('Tymczak'), soundex('Pfister'), soundex('12');
|R163	A261	T522	P236	
select id, elt(n,s,p,'c'), elt('1',n), field(p,'o',',','b'), field(n,0,'2',3) from t;
|1	o	2	1	0
|2	NULL	0	0	1
|3	NULL	NULL	0	0
|4	NULL	-2	2	0
|5	c	3	0	3
|6	a😀b	1	3	0
|7	NULL	100	0	0
select id, md5(s), sha1(s), crc32(s) from t;
|1	b10a8db164e0754105b7a99be72e3fe5	0a4d55a8d778e5022fab701977c5d840bbc486d0	1243066710
|2	d41d8cd98f00b204e9800998ecf8427e	da39a3ee5e6b4b0d3255bfef95601890afd80709	0
|3	NULL	NULL	NULL
|4	676661fa5b8ab3d746ab2d8efc450768	0441317dac838b2f6b5963d53b042735bd92b16e	2581554834
|5	74c7b89bb9a8fdfb40a4765270ec100c	e330fa0d5b4015a9e6aa2374e47153b71c6c8e2e	3196258889
|6	186ca4f1a2d2ac0d5381177c6719713b	d8f2abf43e7fb847e1ea01b8422ea7e47baf2dbe	3024268676
|7	47bce5c74f589f4867dbd57e9ca9f808	7e240de74fb1ed08fa08d38063f6a6a91462a815	4027020077
select id, sha2(s,256), sha2(p,224), sha2(s,1) from t;
|1	a591a6d40bf420404a011733cfb7b190d62c65bf0bcda32b57b277d9ad9f146e	cbb625b441474e8dd944e43632d9112c7e4213cce5410b5b3ce59f56	0a4d55a8d778e5022fab701977c5d840bbc486d0
|2	e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855	d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f	da39a3ee5e6b4b0d3255bfef95601890afd80709
|3	NULL	NULL	NULL
|4	049e3511334b5510893d66bf8d6c0b371e5f56b3526592113677aba1fbc085d1	73e77d45274fa2d5ede2da6bb586bb92ac040ce685f2ecb392ee7da9	0441317dac838b2f6b5963d53b042735bd92b16e
|5	6f7175645f701718a903303050c389abcce56a6544ffa48a5d62bd9b6491cf05	f0a4bcdea5b6b11f008ad553572802d683bb5a4fda50864963a4c381	e330fa0d5b4015a9e6aa2374e47153b71c6c8e2e
|6	6fba5b2ea783ded096fc2444d540ffbdf49168df30993b155b7efb683313f110	c681e18b81edaf2b66dd22376734dba5992e362bc3f91ab225854c17	d8f2abf43e7fb847e1ea01b8422ea7e47baf2dbe
|7	9834876dcfb05cb167a5c24953eba58c4ac89b1adf57f28f2f9d09af107ee8f0	2ef29e646f6de95de993a59eb1a94cbf52986892949a0abc015a01f7	7e240de74fb1ed08fa08d38063f6a6a91462a815
select sha('a'), sha2('a',0), sha2('a',384), sha2('a',512);
|86f7e437faa5a7fce15d1ddcb9eaeaea377667b8	ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb	54a59b9f22b0b80880d8427e548b7c23abd873486e1f035dce9cd697e85175033caa88e6d57bc35efae0b5afd3145f31	1f40fc92da241694750979ee6cf582f2d5d7d28e18335de05abc54d0560e0f5302860c652bf08d560252aa5e74210546f369fbbbce8c12cfc7957b2652fe9a75
select id, hex(s), unhex(hex(s)), base64(cast(s as binary)), unbase64(base64(cast(s as binary))) from t;
|1	48656C6C6F20576F726C64	Hello World	SGVsbG8gV29ybGQ=	Hello World
|2				
|3	NULL	NULL	NULL	NULL
|4	2020612C622C2C632C2020	  a,b,,c,  	ICBhLGIsLGMsICA=	  a,b,,c,  
|5	E58C97E4BAACE5B882616263	北京市abc	5YyX5Lqs5biCYWJj	北京市abc
|6	61F09F988062	a😀b	YfCfmIBi	a😀b
|7	616161	aaa	YWFh	aaa
select unhex('zz'), hex(unhex('F')), unbase64('YW Jj!'), unbase64('YQ'), base64(cast(repeat('a',100) as binary));
|NULL	0F	abc	a	YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYQ==
select id, hex(encode(s,'UTF-8')), hex(encode(p,'UTF-16')), hex(encode(p,'UTF-16LE')), decode(encode(s,'UTF-16BE'),'UTF-16BE'), decode(cast(s as binary),'utf-8') from t;
|1	48656C6C6F20576F726C64	FEFF006F	6F00	Hello World	Hello World
|2					
|3	NULL	NULL	NULL	NULL	NULL
|4	2020612C622C2C632C2020	FEFF002C	2C00	  a,b,,c,  	  a,b,,c,  
|5	E58C97E4BAACE5B882616263	FEFF5E02	025E	北京市abc	北京市abc
|6	61F09F988062	FEFF0062	6200	a😀b	a😀b
|7	616161	FEFF00610061	61006100	aaa	aaa
-- refused: encode takes
select hex(encode('中','GBK'));
|D6D0
-- refused: calls Java
select reflect('java.lang.Math','abs',-1);
|1
-- refused: mask is not supported
select mask('Ab1');
|Xxn
-- refused: xpath_string is not supported
select xpath_string('<a>b</a>','a');
|b
select id, length(concat_ws(',',s,p)), upper(substr(s,1,1)), lpad(hex(n),4,'0'), md5(concat(s,n)) from t;
|1	13	H	0002	750641b58f584064443cad128212cd75
|2	1		0000	cfcd208495d565ef66e7dff9f98764da
|3	0	NULL	NULL	NULL
|4	13	 	FFFF	0335462a328afeacf5171903ac23a9e7
|5	8	北	0003	a9d8380c9fef758ceb262da1d9b2289b
|6	5	A	0001	992e2b7243fdf469d297c234f7702083
|7	6	A	0064	626bda0dfca5d6d5046eaefc2e8eb9fc
select id from t where trim(s) = '' or instr(s,'市') > 0 or lower(s) like 'hello%';
|1
|2
|5
select s from t where s is not null order by s;
|
|  a,b,,c,  
|Hello World
|aaa
|a😀b
|北京市abc
select min(s), max(s), max(length(s)) from t;
|	北京市abc	11
-- refused: over the limit
select length(repeat('ab',40000000));
|80000000
