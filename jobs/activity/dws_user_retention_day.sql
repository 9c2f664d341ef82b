-- The day's devices that were new one, two or three days before.
CREATE TABLE IF NOT EXISTS activity.dws_user_retention_day (
    mid_id STRING, user_id STRING, version_code STRING, version_name STRING, lang STRING, source STRING,
    os STRING, area STRING, model STRING, brand STRING, sdk_version STRING, gmail STRING, height_width STRING,
    app_time STRING, network STRING, lng STRING, lat STRING, create_date STRING, retention_day INT
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.dws_user_retention_day PARTITION (dt = '${dt}')
SELECT
    d.mid_id, d.user_id, d.version_code, d.version_name, d.lang, d.source, d.os, d.area, d.model, d.brand,
    d.sdk_version, d.gmail, d.height_width, d.app_time, d.network, d.lng, d.lat, n.create_date, datediff(d.dt, n.create_date)
FROM activity.dws_uv_detail_day d
JOIN activity.dws_new_mid_day n ON n.mid_id = d.mid_id
WHERE d.dt = '${dt}' AND n.dt BETWEEN '${dt-3}' AND '${dt-1}';
