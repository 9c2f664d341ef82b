-- Devices active this week so far that are neither new this week nor were active last week.
CREATE TABLE IF NOT EXISTS activity.ads_back_count (wk_dt STRING, back_count BIGINT)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_back_count PARTITION (dt = '${dt}')
SELECT '${week_start}_${week_end}', count(*)
FROM (
    SELECT mid_id
    FROM activity.dws_uv_detail_day
    WHERE dt BETWEEN '${week_start-7}' AND '${dt}'
    GROUP BY mid_id
    HAVING min(dt) >= '${week_start}'
) active
LEFT JOIN (SELECT mid_id FROM activity.dws_new_mid_day WHERE dt BETWEEN '${week_start}' AND '${dt}') fresh
    ON fresh.mid_id = active.mid_id
WHERE fresh.mid_id IS NULL;
