-- Devices last active seven or more days ago: all of them, less those active since.
CREATE TABLE IF NOT EXISTS activity.ads_wastage_count (wastage_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_wastage_count PARTITION (dt = '${dt}')
SELECT nvl(sum(devices), 0)
FROM (
    SELECT new_mid_count AS devices FROM activity.ads_new_mid_count WHERE dt <= '${dt}'
    UNION ALL
    SELECT -count(DISTINCT mid_id) AS devices FROM activity.dws_uv_detail_day WHERE dt BETWEEN '${dt-6}' AND '${dt}'
) terms;
