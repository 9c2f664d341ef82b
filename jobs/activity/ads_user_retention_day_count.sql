-- How many of each of the last three days' new devices are active. A cohort with none reads 0.
CREATE TABLE IF NOT EXISTS activity.ads_user_retention_day_count (
    create_date STRING, retention_day INT, retention_count BIGINT
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.ads_user_retention_day_count PARTITION (dt = '${dt}')
SELECT cast(date_sub('${dt}', cohort.retention_day) AS STRING), cohort.retention_day, count(r.mid_id)
FROM (SELECT explode(array(1, 2, 3)) AS retention_day) cohort
LEFT JOIN (SELECT mid_id, retention_day FROM activity.dws_user_retention_day WHERE dt = '${dt}') r
    ON r.retention_day = cohort.retention_day
GROUP BY cohort.retention_day;
