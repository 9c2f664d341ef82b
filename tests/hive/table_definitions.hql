create table staff (id int, name string, team int, pay decimal(7,2), hired date) row format delimited fields terminated by ',';
load data local inpath '${data}/staff.csv' into table staff;
create table teams (team int, title string) row format delimited fields terminated by ',';
load data local inpath '${data}/teams.csv' into table teams;
create database shop comment 'a shop';
create database shop;
! Execution Error, return code 1 from DDLTask. Database shop already exists
create database if not exists shop;
create schema Shop2;
show databases;
|default
|shop
|shop2
show databases like 'shop*';
|shop
|shop2
use nowhere;
! SemanticException [Error 10072]: Database does not exist: nowhere
create table nowhere.t (a int);
! SemanticException [Error 10072]: Database does not exist: nowhere
use shop;
create table Items (Id int comment 'the key', price decimal, tags array<varchar(5)>, s struct<a:int,b:double>) comment '商品'
partitioned by (dt string comment 'day', hr int) clustered by (id) into 4 buckets stored as parquet tblproperties ('owner'='me');
create table items (a int);
! Execution Error, return code 1 from DDLTask. AlreadyExistsException(message:Table hive.shop.items already exists)
create table if not exists items (a int);
describe items;
|id                  	int                 	the key             
|price               	decimal(10,0)       	                    
|tags                	array<varchar(5)>   	                    
|s                   	struct<a:int,b:double>	                    
|dt                  	string              	day                 
|hr                  	int                 	                    
|	 	 
|# Partition Information	 	 
|# col_name            	data_type           	comment             
|dt                  	string              	day                 
|hr                  	int                 	                    
desc shop.items price;
|price               	decimal(10,0)       	from deserializer   
show columns in items;
|dt                  
|hr                  
|id                  
|price               
|s                   
|tags                
show tblproperties items ('owner');
|me	 
alter table items set tblproperties ('owner'='you');
show tblproperties items ('owner');
|you	 
-- unchecked: the details are those of another storage
describe formatted items;
|# col_name            	data_type           	comment             
|id                  	int                 	the key             
|price               	decimal(10,0)       	                    
|tags                	array<varchar(5)>   	                    
|s                   	struct<a:int,b:double>	                    
|	 	 
|# Partition Information	 	 
|# col_name            	data_type           	comment             
|dt                  	string              	day                 
|hr                  	int                 	                    
|	 	 
|# Detailed Table Information	 	 
|Database:           	shop                	 
|OwnerType:          	USER                	 
|Owner:              	root                	 
|CreateTime:         	Sat Jan 02 10:55:03 UTC 2027	 
|LastAccessTime:     	UNKNOWN             	 
|Retention:          	0                   	 
|Location:           	file:/tmp/tmp.YVbHgPMOvs/warehouse/shop.db/items	 
|Table Type:         	MANAGED_TABLE       	 
|Table Parameters:	 	 
|	COLUMN_STATS_ACCURATE	{\"BASIC_STATS\":\"true\"}
|	bucketing_version   	2                   
|	comment             	商品                  
|	last_modified_by    	root                
|	last_modified_time  	1798887303          
|	numFiles            	0                   
|	numPartitions       	0                   
|	numRows             	0                   
|	owner               	you                 
|	rawDataSize         	0                   
|	totalSize           	0                   
|	transient_lastDdlTime	1798887303          
|	 	 
|# Storage Information	 	 
|SerDe Library:      	org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe	 
|InputFormat:        	org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat	 
|OutputFormat:       	org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat	 
|Compressed:         	No                  	 
|Num Buckets:        	4                   	 
|Bucket Columns:     	[id]                	 
|Sort Columns:       	[]                  	 
|Storage Desc Params:	 	 
|	serialization.format	1                   
-- unchecked: the statement is equivalent, and spelt differently
show create table items;
|CREATE TABLE `items`(
|  `id` int COMMENT 'the key', 
|  `price` decimal(10,0), 
|  `tags` array<varchar(5)>, 
|  `s` struct<a:int,b:double>)
|COMMENT '商品'
|PARTITIONED BY ( 
|  `dt` string COMMENT 'day', 
|  `hr` int)
|CLUSTERED BY ( 
|  id) 
|INTO 4 BUCKETS
|ROW FORMAT SERDE 
|  'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe' 
|STORED AS INPUTFORMAT 
|  'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat' 
|OUTPUTFORMAT 
|  'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat'
|LOCATION
|  'file:/tmp/tmp.YVbHgPMOvs/warehouse/shop.db/items'
|TBLPROPERTIES (
|  'bucketing_version'='2', 
|  'last_modified_by'='root', 
|  'last_modified_time'='1798887303', 
|  'owner'='you', 
|  'transient_lastDdlTime'='1798887303')
-- unchecked: the plan is DataFusion's
explain select count(*) from items where dt = 'x';
|STAGE DEPENDENCIES:
|  Stage-1 is a root stage
|  Stage-0 depends on stages: Stage-1
|
|STAGE PLANS:
|  Stage: Stage-1
|    Map Reduce
|      Map Operator Tree:
|          TableScan
|            alias: items
|            Statistics: Num rows: 1 Data size: 0 Basic stats: PARTIAL Column stats: NONE
|            Filter Operator
|              predicate: (dt = 'x') (type: boolean)
|              Statistics: Num rows: 1 Data size: 0 Basic stats: PARTIAL Column stats: NONE
|              Select Operator
|                Statistics: Num rows: 1 Data size: 0 Basic stats: PARTIAL Column stats: NONE
|                Group By Operator
|                  aggregations: count()
|                  mode: hash
|                  outputColumnNames: _col0
|                  Statistics: Num rows: 1 Data size: 8 Basic stats: PARTIAL Column stats: NONE
|                  Reduce Output Operator
|                    sort order: 
|                    Statistics: Num rows: 1 Data size: 8 Basic stats: PARTIAL Column stats: NONE
|                    value expressions: _col0 (type: bigint)
|      Reduce Operator Tree:
|        Group By Operator
|          aggregations: count(VALUE._col0)
|          mode: mergepartial
|          outputColumnNames: _col0
|          Statistics: Num rows: 1 Data size: 8 Basic stats: PARTIAL Column stats: NONE
|          File Output Operator
|            compressed: false
|            Statistics: Num rows: 1 Data size: 8 Basic stats: PARTIAL Column stats: NONE
|            table:
|                input format: org.apache.hadoop.mapred.SequenceFileInputFormat
|                output format: org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat
|                serde: org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe
|
|  Stage: Stage-0
|    Fetch Operator
|      limit: -1
|      Processor Tree:
|        ListSink
|
create table twice (a int, A string);
! SemanticException [Error 10036]: Duplicate column name: a
create table twice (a int) partitioned by (a string);
! SemanticException [Error 10035]: Column repeated in partitioning columns
create table odd (a datetime);
! SemanticException [Error 10099]: DATETIME type isn't supported yet. Please use DATE or TIMESTAMP instead
create table copy like items;
describe copy;
|id                  	int                 	the key             
|price               	decimal(10,0)       	                    
|tags                	array<varchar(5)>   	                    
|s                   	struct<a:int,b:double>	                    
|dt                  	string              	day                 
|hr                  	int                 	                    
|	 	 
|# Partition Information	 	 
|# col_name            	data_type           	comment             
|dt                  	string              	day                 
|hr                  	int                 	                    
alter table copy add partition (dt='a', hr=1) partition (dt='a', hr=2) partition (dt='b', hr=10);
alter table copy add partition (dt='a', hr=1);
! Execution Error, return code 1 from DDLTask. AlreadyExistsException(message:Partition already exists: Partition(values:[a, 1], dbName:shop, tableName:copy, crea
alter table copy add if not exists partition (dt='a', hr=1) partition (dt='c', hr=9);
alter table copy add partition (dt='d');
! ValidationFailureSemanticException shop.copy: partition spec {dt=d} doesn't contain all (2) partition columns
show partitions copy;
|dt=a/hr=1
|dt=a/hr=2
|dt=b/hr=10
|dt=c/hr=9
show partitions copy partition (dt='a');
|dt=a/hr=1
|dt=a/hr=2
alter table copy drop partition (hr > 9);
alter table copy drop if exists partition (dt='zz'), partition (dt='a');
alter table copy drop partition (dt='zz');
show partitions copy;
|dt=c/hr=9
show partitions default.staff;
! Execution Error, return code 1 from DDLTask. Table default.staff is not a partitioned table
create table made as select id, name, pay * 2 as twice, id / 2, array(hired) as days from default.staff where id < 3;
describe made;
|id                  	int                 	                    
|name                	string              	                    
|twice               	decimal(9,2)        	                    
|_c3                 	double              	                    
|days                	array<date>         	                    
select * from made;
|1	ann	201.00	0.5	["2020-01-05"]
|2	bob	400.00	1.0	["2020-02-10"]
create table made as select 1;
! SemanticException SemanticException: Table already exists: shop.made
create table if not exists made as select 1;
create table void as select null as a;
! SemanticException [Error 10305]: CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type, near field:  a
create table repeated as select id, id from default.staff;
! SemanticException [Error 10036]: Duplicate column name: id
create table nothing stored as orc as select * from default.teams where false;
select count(*) from nothing;
|0
alter table made add columns (extra string comment 'new', other int);
alter table made add columns (id int);
! Execution Error, return code 1 from DDLTask. Duplicate column name: id
insert into made (id, extra) values (9, 'e');
select id, extra, other from made;
|1	NULL	NULL
|2	NULL	NULL
|9	e	NULL
alter table made rename to renamed;
select count(*) from made;
! SemanticException [Error 10001]: Line 1:21 Table not found 'made'
select id, name from renamed;
|1	ann
|2	bob
|9	NULL
alter table renamed rename to copy;
! Execution Error, return code 1 from DDLTask. Unable to alter table. new table shop.copy already exists
alter table renamed rename to shop2.moved;
select count(*) from shop2.moved;
|3
truncate table shop2.moved;
select count(*) from shop2.moved;
|0
create table parts (a int) partitioned by (dt string);
insert into parts partition (dt='1') values (1);
insert into parts partition (dt='2') values (2);
truncate table parts partition (dt='1');
select * from parts;
|2	2
show partitions parts;
|dt=1
|dt=2
create view paid (who, amount comment 'gross') as select name, pay from default.staff where pay > 100;
describe paid;
|who                 	string              	                    
|amount              	decimal(7,2)        	gross               
create view rich as select * from paid where amount >= 200;
create view everything as select * from parts;
alter table parts add columns (b int);
select * from everything;
|2	2
use default;
select * from shop.rich;
|bob	200.00
|cy	200.00
|李雷	300.00
create or replace view shop.paid as select name as who, pay * 2 as amount from staff;
select * from shop.rich;
|ann	201.00
|bob	400.00
|cy	400.00
|李雷	600.00
create or replace view shop.paid as select * from shop.rich;
! SemanticException Recursive view shop.paid detected (cycle: shop.paid -> shop.rich -> shop.paid).
insert into shop.rich values ('x', 1);
! SemanticException [Error 10090]: A view cannot be used as target table for LOAD or INSERT
drop table shop.rich;
! Execution Error, return code 1 from DDLTask. Cannot drop a view with DROP TABLE
show views in shop;
|everything
|paid
|rich
drop view shop.paid;
select * from shop.rich;
! SemanticException Line 1:42 Table not found 'paid' in definition of VIEW rich [
show tables in shop;
|copy
|everything
|items
|nothing
|parts
|rich
show tables like 's*|te.ms';
|staff
|teams
create temporary table teams as select 99 as team;
insert into teams values (98);
select * from teams;
|99
|98
drop table teams;
select count(*) from teams;
|5
drop table never_there;
drop table if exists never_there;
analyze table staff compute statistics;
drop database shop;
! Execution Error, return code 1 from DDLTask. InvalidOperationException(message:Database shop is not empty. One or more tables exist.)
drop database shop2 cascade;
drop database if exists shop2;
drop database shop2;
! SemanticException [Error 10072]: Database does not exist: shop2
show databases;
|default
|shop
-- refused: Java UDF shout
create temporary function shout as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
-- refused: avro
create table a (a int) stored as avro;
-- refused: OpenCSVSerde
create table c (a string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
