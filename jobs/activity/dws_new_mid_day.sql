-- Each device once, under its first active day. Only earlier days are read, so a rerun gives the same.
CREATE TABLE IF NOT EXISTS activity.dws_new_mid_day (
    mid_id STRING, user_id STRING, version_code STRING, version_name STRING, lang STRING, source STRING,
    os STRING, area STRING, model STRING, brand STRING, sdk_version STRING, gmail STRING, height_width STRING,
    app_time STRING, network STRING, lng STRING, lat STRING, create_date STRING
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.dws_new_mid_day PARTITION (dt = '${dt}')
SELECT
    d.mid_id, d.user_id, d.version_code, d.version_name, d.lang, d.source, d.os, d.area, d.model, d.brand,
    d.sdk_version, d.gmail, d.height_width, d.app_time, d.network, d.lng, d.lat, d.dt
FROM activity.dws_uv_detail_day d
LEFT JOIN (SELECT mid_id FROM activity.dws_new_mid_day WHERE dt < '${dt}') known ON known.mid_id = d.mid_id
WHERE d.dt = '${dt}' AND known.mid_id IS NULL;
