-- One row per device and month. The whole month is read, so that rerunning a day keeps the later ones.
CREATE TABLE IF NOT EXISTS activity.dws_uv_detail_mn (
    mid_id STRING, user_id STRING, version_code STRING, version_name STRING, lang STRING, source STRING,
    os STRING, area STRING, model STRING, brand STRING, sdk_version STRING, gmail STRING, height_width STRING,
    app_time STRING, network STRING, lng STRING, lat STRING
) PARTITIONED BY (mn STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.dws_uv_detail_mn PARTITION (mn = '${month}')
SELECT
    mid_id,
    concat_ws('|', sort_array(collect_set(user_id))),
    concat_ws('|', sort_array(collect_set(version_code))),
    concat_ws('|', sort_array(collect_set(version_name))),
    concat_ws('|', sort_array(collect_set(lang))),
    concat_ws('|', sort_array(collect_set(source))),
    concat_ws('|', sort_array(collect_set(os))),
    concat_ws('|', sort_array(collect_set(area))),
    concat_ws('|', sort_array(collect_set(model))),
    concat_ws('|', sort_array(collect_set(brand))),
    concat_ws('|', sort_array(collect_set(sdk_version))),
    concat_ws('|', sort_array(collect_set(gmail))),
    concat_ws('|', sort_array(collect_set(height_width))),
    concat_ws('|', sort_array(collect_set(app_time))),
    concat_ws('|', sort_array(collect_set(network))),
    concat_ws('|', sort_array(collect_set(lng))),
    concat_ws('|', sort_array(collect_set(lat)))
FROM activity.dwd_start_log
WHERE dt BETWEEN '${month_start}' AND '${month_end}'
GROUP BY mid_id;
