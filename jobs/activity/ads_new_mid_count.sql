-- The day's new devices.
CREATE TABLE IF NOT EXISTS activity.ads_new_mid_count (create_date STRING, new_mid_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_new_mid_count PARTITION (dt = '${dt}')
SELECT '${dt}', count(*) FROM activity.dws_new_mid_day WHERE dt = '${dt}';
