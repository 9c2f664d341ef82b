-- The day's page views, and the running total through it.
CREATE TABLE IF NOT EXISTS weblog.dw_pvs_total (pvs BIGINT, total_pvs BIGINT)
PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.dw_pvs_total PARTITION (datestr = '${dt}')
SELECT sum(if(datestr = '${dt}', pvs, 0)), sum(pvs)
FROM weblog.dw_pvs_hour
WHERE datestr <= '${dt}';
