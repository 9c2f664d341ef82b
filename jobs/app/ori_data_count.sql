-- How many raw rows the day has, and how many of them the other tables leave out.
CREATE TABLE IF NOT EXISTS app.ori_data_count (row_count BIGINT, empty_uid_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE app.ori_data_count PARTITION (dt = '${dt}')
SELECT count(*), count(if(trim(nvl(uid, '')) = '', 1, NULL))
FROM app.ori_data
WHERE dt = '${dt}';
