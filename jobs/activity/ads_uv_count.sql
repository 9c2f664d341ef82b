-- Active devices of the day, and of its week and month so far.
CREATE TABLE IF NOT EXISTS activity.ads_uv_count (
    day_count BIGINT, wk_count BIGINT, mn_count BIGINT, is_weekend STRING, is_monthend STRING
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_uv_count PARTITION (dt = '${dt}')
SELECT
    count(if(last_active = '${dt}', 1, NULL)),
    count(if(last_active >= '${week_start}', 1, NULL)),
    count(if(last_active >= '${month_start}', 1, NULL)),
    if('${dt}' = '${week_end}', 'Y', 'N'),
    if('${dt}' = '${month_end}', 'Y', 'N')
FROM (
    SELECT max(dt) AS last_active
    FROM activity.dws_uv_detail_day
    WHERE (dt >= '${week_start}' OR dt >= '${month_start}') AND dt <= '${dt}'
    GROUP BY mid_id
) devices;
