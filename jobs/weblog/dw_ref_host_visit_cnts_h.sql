-- Visits per referring host and hour.
CREATE TABLE IF NOT EXISTS weblog.dw_ref_host_visit_cnts_h (
    ref_host STRING, month STRING, day STRING, hour STRING, ref_host_cnts BIGINT
) PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.dw_ref_host_visit_cnts_h PARTITION (datestr = '${dt}')
SELECT ref_host, month, day, hour, count(*)
FROM weblog.ods_weblog_detail
WHERE datestr = '${dt}' AND ref_host <> ''
GROUP BY ref_host, month, day, hour;
