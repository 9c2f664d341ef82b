-- Each device that came back, once, under its second active day. It spares ads_silent_count a scan of all days.
CREATE TABLE IF NOT EXISTS activity.dws_second_mid_day (mid_id STRING, create_date STRING)
PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.dws_second_mid_day PARTITION (dt = '${dt}')
SELECT d.mid_id, known.create_date
FROM activity.dws_uv_detail_day d
JOIN (SELECT mid_id, create_date FROM activity.dws_new_mid_day WHERE dt < '${dt}') known ON known.mid_id = d.mid_id
LEFT JOIN (SELECT mid_id FROM activity.dws_second_mid_day WHERE dt < '${dt}') back ON back.mid_id = d.mid_id
WHERE d.dt = '${dt}' AND back.mid_id IS NULL;
