-- Retention as a percentage of each cohort. Dividing by an empty cohort gives NULL.
CREATE TABLE IF NOT EXISTS activity.ads_user_retention_day_rate (
    stat_date STRING, create_date STRING, retention_day INT, retention_count BIGINT, new_mid_count BIGINT,
    retention_ratio DECIMAL(10, 2)
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_user_retention_day_rate PARTITION (dt = '${dt}')
SELECT r.dt, r.create_date, r.retention_day, r.retention_count, nvl(n.new_mid_count, 0),
    cast(cast(r.retention_count * 100 AS DECIMAL(18, 0)) / n.new_mid_count AS DECIMAL(10, 2))
FROM activity.ads_user_retention_day_count r
LEFT JOIN (
    SELECT create_date, new_mid_count FROM activity.ads_new_mid_count WHERE dt BETWEEN '${dt-3}' AND '${dt-1}'
) n ON n.create_date = r.create_date
WHERE r.dt = '${dt}';
