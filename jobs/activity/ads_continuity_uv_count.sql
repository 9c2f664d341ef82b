-- Devices active on three days in a row within the last seven.
CREATE TABLE IF NOT EXISTS activity.ads_continuity_uv_count (wk_dt STRING, continuity_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_continuity_uv_count PARTITION (dt = '${dt}')
SELECT '${dt-6}_${dt}', count(DISTINCT mid_id)
FROM (
    SELECT mid_id, dt, lead(dt, 2) OVER (PARTITION BY mid_id ORDER BY dt) AS third_day
    FROM activity.dws_uv_detail_day
    WHERE dt BETWEEN '${dt-6}' AND '${dt}'
) visits
WHERE datediff(third_day, dt) = 2;
