-- Rounding and mathematical functions.
create table n (id int, t tinyint, h smallint, i int, b bigint, f float, d double, m decimal(10,2), w decimal(38,10), s string, o boolean) stored as parquet;
insert into n values
  (1, '1', '2', '7', '10', '1.1', '2.675', '12.50', '1.0000000001', '1.5', true),
  (2, '0', '0', '0', '0', '0', '0', '0', '0', '', false),
  (3, null, null, null, null, null, null, null, null, null, null),
  (4, '-3', '-25', '-7', '-15', '-2.5', '-0.5', '-2.15', '-123456789.987654321', 'x', true),
  (5, '127', '32767', '2147483647', '9223372036854775807', '3.4e38', '1e300', '99999999.99', '9999999999999999999999999999.9999999999', ' 7 ', false),
  (6, '-128', '-32768', '-2147483648', '-9223372036854775808', '1e-5', '1234567.891', '0.05', '0.5', '-1e2', true);

select round(2.5), round(-2.5), round(2.5D), round(2.675D,2), round(1.005D,2), round(1234.5,-2), round(1250,-2), round('1.55',1), round('x'), round(null), round(1.5,null);
|3	-3	3.0	2.68	1.01	1200	1300	1.6	NULL	NULL	NULL
select bround(2.5), bround(3.5), bround(2.5D), bround(2.665D,2), bround(1250,-2), bround(1350,-2);
|2	4	2.0	2.66	1200	1400
select round(1/3*100,2), round(100.0*1/3,2), cast(1/3*100 as decimal(10,2)), round(-0.4D), round(1e300,2), round(5e-324,400);
|33.33	33.33	33.33	0.0	1.0E300	4.9E-324
select id, round(t,-1), round(h,-2), round(i,-1), round(b,-1), round(i,2) from n;
|1	0	0	10	10	7
|2	0	0	0	0	0
|3	NULL	NULL	NULL	NULL	NULL
|4	0	0	-10	-20	-7
|5	-126	-32736	-2147483646	-9223372036854775806	2147483647
|6	126	32736	2147483646	9223372036854775806	-2147483648
select id, round(f), round(f,1), round(d), round(d,2), round(d,-3), round(d,t), round(s,1) from n;
|1	1.0	1.1	3.0	2.68	0.0	2.7	1.5
|2	0.0	0.0	0.0	0.0	0.0	0.0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	-3.0	-2.5	-1.0	-0.5	0.0	0.0	NULL
|5	3.4E38	3.4E38	1.0E300	1.0E300	1.0E300	1.0E300	7.0
|6	0.0	0.0	1234568.0	1234567.89	1235000.0	0.0	-100.0
select id, round(m), round(m,1), round(m,4), round(m,-1), round(w,5), round(w) from n;
|1	13	12.5	12.5000	10	1.00000	1
|2	0	0.0	0.0000	0	0.00000	0
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-2	-2.2	-2.1500	0	-123456789.98765	-123456790
|5	100000000	100000000.0	99999999.9900	100000000	10000000000000000000000000000.00000	10000000000000000000000000000
|6	0	0.1	0.0500	0	0.50000	1
select id, bround(m), bround(m,1), bround(d,2), bround(h,-1), bround(f) from n;
|1	12	12.5	2.68	0	1.0
|2	0	0.0	0.0	0	0.0
|3	NULL	NULL	NULL	NULL	NULL
|4	-2	-2.2	-0.5	-20	-2.0
|5	100000000	100000000.0	1.0E300	-32766	3.4E38
|6	0	0.0	1234567.89	32766	0.0
select id, round(m,t) from n;
! SemanticException [Error 10016]: Line 1:19 Argument type mismatch 't': ROUND scale argument for decimal must be constant
select id, floor(i), floor(b), floor(f), floor(d), floor(m), floor(w), floor(s) from n;
|1	7	10	1	2	12	1	1
|2	0	0	0	0	0	0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL	NULL
|4	-7	-15	-3	-1	-3	-123456790	NULL
|5	2147483647	9223372036854775807	9223372036854775807	9223372036854775807	99999999	9999999999999999999999999999	7
|6	-2147483648	-9223372036854775808	0	1234567	0	0	-100
select id, ceil(i), ceiling(f), ceil(d), ceil(m), ceil(w), ceil(s) from n;
|1	7	2	3	13	2	2
|2	0	0	0	0	0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-7	-2	0	-2	-123456789	NULL
|5	2147483647	9223372036854775807	9223372036854775807	100000000	10000000000000000000000000000	7
|6	-2147483648	1	1234568	1	1	-100
select id, trunc(d,2), trunc(m,1), trunc(m), trunc(h,-1), trunc(f,1), trunc(0.3D,1) from n where id <> 5;
|1	2.67	12.500000000000000000	12.000000000000000000	0	1.1	0.2
|2	0.0	0.000000000000000000	0.000000000000000000	0	0.0	0.2
|3	NULL	NULL	NULL	NULL	NULL	0.2
|4	-0.5	-2.100000000000000000	-2.000000000000000000	-20	-2.5	0.2
|6	1234567.89	0.000000000000000000	0.000000000000000000	-32760	0.0	0.2
select id, sign(i), sign(d), sign(m), sign(s) from n;
|1	1.0	1.0	1	1.0
|2	0.0	0.0	0	NULL
|3	NULL	NULL	NULL	NULL
|4	-1.0	-1.0	-1	NULL
|5	1.0	1.0	1	1.0
|6	-1.0	1.0	1	-1.0
select id, sqrt(i), sqrt(d), sqrt(m), sqrt(s), cbrt(i) from n;
|1	2.6457513110645907	1.6355427233796125	3.5355339059327378	1.224744871391589	1.9129311827723892
|2	0.0	0.0	0.0	NULL	0.0
|3	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	-1.9129311827723892
|5	46340.950001051984	1.0E150	9999.9999995	2.6457513110645907	1290.159154892091
|6	NULL	1111.1111065055557	0.22360679774997896	NULL	-1290.1591550923501
select id, ln(i), log(m), log10(i), log2(h), log(2,h), log(t,8) from n;
|1	1.9459101490553132	2.5257286443082556	0.8450980400142568	1.0	1.0	NULL
|2	NULL	NULL	NULL	NULL	NULL	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	NULL	NULL	NULL	NULL	NULL	NULL
|5	21.487562596892644	18.420680743852365	9.331929865381182	14.999955971769559	14.999955971769559	0.4292653245149621
|6	NULL	-2.995732273553991	NULL	NULL	NULL	NULL
select id, exp(t), exp(m), pow(t,2), power(2,t), pow(i,0.5), pow(s,-1) from n;
|1	2.718281828459045	268337.2865208745	1.0	2.0	2.6457513110645907	0.6666666666666666
|2	1.0	1.0	0.0	1.0	0.0	NULL
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	0.049787068367863944	0.11648415777349697	9.0	0.125	NaN	NULL
|5	1.4302079958348105E55	Infinity	16129.0	1.7014118346046923E38	46340.950001051984	0.14285714285714285
|6	2.572209372642415E-56	1.0512710963760241	16384.0	2.9387358770557188E-39	NaN	-0.01
select id, round(sin(m),12), round(cos(m),12), round(tan(m),12), asin(d), acos(d), atan(m) from n;
|1	-0.066321897351	0.997798279179	-0.066468241863	NULL	NULL	1.4909663410826592
|2	0.0	1.0	0.0	0.0	1.5707963267948966	0.0
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-0.836898790798	-0.54735766548	1.528979757805	-0.5235987755982989	2.0943951023931957	-1.1354430516425942
|5	0.935226237776	-0.354050680237	-2.641503858006	NULL	NULL	1.5707963167948966
|6	0.049979169271	0.998750260395	0.050041708376	NULL	NULL	0.049958395721942765
select id, degrees(m), radians(i), factorial(t), negative(i), positive(m) from n;
|1	716.1972439135291	0.12217304763960307	1	-7	12.50
|2	0.0	0.0	1	0	0.00
|3	NULL	NULL	NULL	NULL	NULL
|4	-123.185925953127	-0.12217304763960307	NULL	7	-2.15
|5	5.729577950735274E9	3.748066027288565E7	NULL	-2147483647	99999999.99
|6	2.864788975654116	-3.748066029033894E7	NULL	-2147483648	0.05
select pi(), e(), factorial(20), factorial(21), pow(0,0), pow(10,15), log10(1000), log2(8), exp(1), ln(e()), sqrt(null);
|3.141592653589793	2.718281828459045	2432902008176640000	NULL	1.0	1.0E15	3.0	3.0	2.718281828459045	1.0	NULL
select sqrt(true);
! SemanticException [Error 10014]: Line 1:7 Wrong arguments 'true': No matching method for class UDFSqrt with (boolean). Possible choices: _FUNC_(decimal(38,18))
select id, width_bucket(h,0,10,5), width_bucket(d,-1,3,4), width_bucket(m,0,20,3) from n where id < 5;
|1	2	4	2
|2	1	2	1
|3	NULL	NULL	NULL
|4	0	1	0
select rand() >= 0 and rand() < 1, length(uuid());
|true	36
-- refused: rand(seed)
select rand(1);
|0.7308781907032909
select id, bin(t), bin(i), hex(i), hex(b), hex(s) from n;
|1	1	111	7	A	312E35
|2	0	0	0	0	
|3	NULL	NULL	NULL	NULL	NULL
|4	1111111111111111111111111111111111111111111111111111111111111101	1111111111111111111111111111111111111111111111111111111111111001	FFFFFFFFFFFFFFF9	FFFFFFFFFFFFFFF1	78
|5	1111111	1111111111111111111111111111111	7FFFFFFF	7FFFFFFFFFFFFFFF	203720
|6	1111111111111111111111111111111111111111111111111111111110000000	1111111111111111111111111111111110000000000000000000000000000000	FFFFFFFF80000000	8000000000000000	2D316532
select id, conv(i,10,2), conv(i,10,-16), conv(b,10,36), conv(h,8,10) from n;
|1	111	7	A	2
|2	0	0	0	0
|3	NULL	NULL	NULL	NULL
|4	1111111111111111111111111111111111111111111111111111111111111001	-7	3W5E11264SGS1	18446744073709551595
|5	1111111111111111111111111111111	7FFFFFFF	1Y2P0IJ32E8E7	13815
|6	1111111111111111111111111111111110000000000000000000000000000000	-80000000	3W5E11264SGSF	18446744073709549890
select conv('ff',16,10), conv('FFz',16,10), conv('z',10,2), conv('1',1,10), conv('1',10,37), conv('99999999999999999999',10,16), conv(null,2,10);
|255	255	0	NULL	NULL	6BC75E2D630FFFFF	NULL
select id, format_number(i,0), format_number(b,2), format_number(d,2), format_number(m,1), format_number(w,3), format_number(f,3) from n where id <> 5;
|1	7	10.00	2.67	12.5	1.000	1.100
|2	0	0.00	0.00	0.0	0.000	0.000
|3	NULL	NULL	NULL	NULL	NULL	NULL
|4	-7	-15.00	-0.50	-2.2	-123,456,789.988	-2.500
|6	-2,147,483,648	-9,223,372,036,854,775,808.00	1,234,567.89	0.0	0.500	0.000
select format_number(2.5,0), format_number(3.5,0), format_number(0.125D,2), format_number(-0.001,2), format_number(1234.5,'#,##0.00'), format_number(0.5,'#.##'), format_number(0.5,'#.00'), format_number(12,'0000'), format_number(null,2);
|2	4	0.12	-0.00	1,234.50	0.5	.50	0012	NULL
-- refused: format_number takes
select format_number(0.5,'#%');
|50%
select id, printf('%d|%5d|%-5d|%05d|%,d|%x', i, t, t, t, b, t), printf('%s %s %s', s, o, d) from n;
|1	7|    1|1    |00001|10|1	1.5 true 2.675
|2	0|    0|0    |00000|0|0	 false 0.0
|3	null| null|null | null|null|null	null null null
|4	-7|   -3|-3   |-0003|-15|fd	x true -0.5
|5	2147483647|  127|127  |00127|9,223,372,036,854,775,807|7f	 7  false 1.0E300
|6	-2147483648| -128|-128 |-0128|-9,223,372,036,854,775,808|80	-1e2 true 1234567.891
select id, printf('%.2f|%10.3f|%+.0f|%,.1f|%f', d, m, d, w, d), printf('%2$s%%%1$3.1s', s, i) from n where id <> 5;
|1	2.68|    12.500|+3|1.0|2.675000	7%  1
|2	0.00|     0.000|+0|0.0|0.000000	0%   
|3	nu|       nul||n|null	null%  n
|4	-0.50|    -2.150|-1|-123,456,790.0|-0.500000	-7%  x
|6	1234567.89|     0.050|+1234568|0.5|1234567.891000	-2147483648%  -
select printf('%d', 'a');
! IllegalFormatConversionException d != String
select printf('%s %s', 'a');
! MissingFormatArgumentException Format specifier '%s'
-- refused: printf supports
select printf('%e', 1.5D);
|1.500000e+00
select id, concat(round(m*100/7,2),'%'), concat(round(i/3,2),'%'), cast(d/3 as decimal(16,4)) from n;
|1	178.57%	2.33%	0.8917
|2	0%	0.0%	0.0000
|3	NULL	NULL	NULL
|4	-30.71%	-2.33%	-0.1667
|5	1428571428.43%	7.1582788233E8%	NULL
|6	0.71%	-7.1582788267E8%	411522.6303
select id, floor(i/10)*10, ceil(m/0.5)*0.5, round(f*100)/100 from n;
|1	0	12.5	1.1
|2	0	0.0	0.0
|3	NULL	NULL	NULL
|4	-10	-2.0	-2.5
|5	2147483640	100000000.0	Infinity
|6	-2147483650	0.5	0.0
-- refused: width_bucket needs
select width_bucket(3,10,0,5);
|4
