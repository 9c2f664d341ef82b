-- Devices that were new more than seven days ago, less those that have had a second day since.
CREATE TABLE IF NOT EXISTS activity.ads_silent_count (silent_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_silent_count PARTITION (dt = '${dt}')
SELECT nvl(sum(devices), 0)
FROM (
    SELECT new_mid_count AS devices FROM activity.ads_new_mid_count WHERE dt < '${dt-7}'
    UNION ALL
    SELECT -count(*) AS devices FROM activity.dws_second_mid_day WHERE dt <= '${dt}' AND create_date < '${dt-7}'
) terms;
