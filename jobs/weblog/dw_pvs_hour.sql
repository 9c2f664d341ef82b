-- Page views in each of the day's 24 hours. An hour with none reads 0.
CREATE TABLE IF NOT EXISTS weblog.dw_pvs_hour (month STRING, day STRING, hour STRING, pvs BIGINT, valid_pvs BIGINT)
PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.dw_pvs_hour PARTITION (datestr = '${dt}')
SELECT substr('${dt}', 6, 2), substr('${dt}', 9, 2), clock.hour, nvl(counted.pvs, 0), nvl(counted.valid_pvs, 0)
FROM (
    SELECT explode(split('00 01 02 03 04 05 06 07 08 09 10 11 12 13 14 15 16 17 18 19 20 21 22 23', ' ')) AS hour
) clock
LEFT JOIN (
    SELECT hour, count(*) AS pvs, count(if(valid, 1, NULL)) AS valid_pvs
    FROM weblog.ods_weblog_detail
    WHERE datestr = '${dt}'
    GROUP BY hour
) counted ON counted.hour = clock.hour;
