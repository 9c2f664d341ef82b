-- The three hosts that sent the most visits in each hour.
CREATE TABLE IF NOT EXISTS weblog.dw_pvs_refhost_topn (hour STRING, od INT, ref_host STRING, ref_host_cnts BIGINT)
PARTITIONED BY (datestr STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE weblog.dw_pvs_refhost_topn PARTITION (datestr = '${dt}')
SELECT hour, od, ref_host, ref_host_cnts
FROM (
    SELECT hour, ref_host, ref_host_cnts,
        row_number() OVER (PARTITION BY hour ORDER BY ref_host_cnts DESC, ref_host) AS od
    FROM weblog.dw_ref_host_visit_cnts_h
    WHERE datestr = '${dt}'
) ranked
WHERE od <= 3;
