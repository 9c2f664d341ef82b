-- Devices active this week so far, and in each of the two weeks before.
CREATE TABLE IF NOT EXISTS activity.ads_continuity_wk_count (wk_dt STRING, continuity_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_continuity_wk_count PARTITION (dt = '${dt}')
SELECT '${week_start-14}_${week_end}', count(*)
FROM (
    SELECT mid_id
    FROM activity.dws_uv_detail_day
    WHERE dt BETWEEN '${week_start-14}' AND '${dt}'
    GROUP BY mid_id
    HAVING min(dt) < '${week_start-7}'
        AND max(dt) >= '${week_start}'
        AND count(if(dt BETWEEN '${week_start-7}' AND '${week_end-7}', 1, NULL)) > 0
) devices;
