-- One row per device and week. The whole week is read, so that rerunning Tuesday keeps Friday.
CREATE TABLE IF NOT EXISTS activity.dws_uv_detail_wk (
    mid_id STRING, user_id STRING, version_code STRING, version_name STRING, lang STRING, source STRING,
    os STRING, area STRING, model STRING, brand STRING, sdk_version STRING, gmail STRING, height_width STRING,
    app_time STRING, network STRING, lng STRING, lat STRING
) PARTITIONED BY (wk_dt STRING) STORED AS PARQUET;

INSERT OVERWRITE TABLE activity.dws_uv_detail_wk PARTITION (wk_dt = '${week_start}_${week_end}')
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
WHERE dt BETWEEN '${week_start}' AND '${week_end}'
GROUP BY mid_id;
